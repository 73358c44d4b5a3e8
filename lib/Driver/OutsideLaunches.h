// Lets a kernel be judged with the block that other files launch it with.

#ifndef CUDALINT_LIB_DRIVER_OUTSIDELAUNCHES_H
#define CUDALINT_LIB_DRIVER_OUTSIDELAUNCHES_H

#include "SourcePlan.h"

namespace cudalint {

/// Has each file read again that has a finding under a supposed block, if all
/// launches of that kernel agree on another.
void wantWithOutsideLaunches(SourcePlan &Plan);

} // namespace cudalint

#endif
