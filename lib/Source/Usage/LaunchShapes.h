// The sizes and the stream of launches.

#ifndef CUDALINT_LIB_SOURCE_USAGE_LAUNCHSHAPES_H
#define CUDALINT_LIB_SOURCE_USAGE_LAUNCHSHAPES_H

#include "Constants.h"

namespace cudalint {

struct Code;
struct UnitContext;

/// \p Kernel is the expression before the chevrons.
void addLaunchShape(UnitContext &Context, Range Kernel, Span Where,
                    ConstantLookup Lookup);

/// Adds what the rest of the unit says of the launched kernels.
void describeKernels(const Code &Host, Usage &Uses);

} // namespace cudalint

#endif
