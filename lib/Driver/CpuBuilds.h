// A large project with CUDA off by default has each source once without CUDA
// and once with it. The first way is then read only as a switch would be.

#ifndef CUDALINT_LIB_DRIVER_CPUBUILDS_H
#define CUDALINT_LIB_DRIVER_CPUBUILDS_H

#include "CudaMentions.h"
#include "SourcePlan.h"

namespace cudalint {

/// Marks the default uses without CUDA of the sources that have one with it,
/// and whose own text says nothing of CUDA, but for the first to include a
/// header that does.
void deferCpuBuilds(SourcePlan &Plan, FileStore &Files, MentionIndex &Index);

/// Takes that back for a build that has turned out to call a CUDA library all
/// the same, since any of its sources may be what draws that call into a link.
void wantCpuBuildsWithCalls(SourcePlan &Plan, MentionIndex &Index);

} // namespace cudalint

#endif
