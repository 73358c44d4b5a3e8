// A library is often built several times, as for each kind of processor. For a
// source that says nothing of CUDA, one of those ways is enough.

#ifndef CUDALINT_LIB_DRIVER_PLAINSOURCES_H
#define CUDALINT_LIB_DRIVER_PLAINSOURCES_H

#include "CudaMentions.h"
#include "SourcePlan.h"

namespace cudalint {

/// Marks those sources, and wants only their first use in each build.
void deferPlainSources(SourcePlan &Plan, FileStore &Files, MentionIndex &Index);

/// Takes that back for those that name, under an `#if` or in a flag, what may
/// lead to CUDA code. False if there is none.
bool wantCallersOfCuda(SourcePlan &Plan, FileStore &Files, MentionIndex &Index);

/// Takes out the vendored sources that reach no CUDA code, and are in no build
/// but a vendored one without CUDA. They can neither have a finding nor check a
/// launch.
void dropIdleCopies(SourcePlan &Plan, FileStore &Files, MentionIndex &Index);

} // namespace cudalint

#endif
