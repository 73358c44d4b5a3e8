// Puts a barrier between the two accesses of a race.

#ifndef CUDALINT_LIB_RULES_KERNELS_RACEFIXES_H
#define CUDALINT_LIB_RULES_KERNELS_RACEFIXES_H

#include "Kernels/Races.h"
#include "cudalint/Source/Code.h"

namespace cudalint::kernels {

/// Nothing unless there is a place between them that all the threads reach.
std::optional<Fix> separate(const Race &Found, Trace &In, const Code &Device);

} // namespace cudalint::kernels

#endif
