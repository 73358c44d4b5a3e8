// A thin source includes a large library, and has no CUDA code of its own. It
// is read with just the directives of its headers, and borrows their functions
// from sources that were read whole.

#ifndef CUDALINT_LIB_DRIVER_THINSOURCES_H
#define CUDALINT_LIB_DRIVER_THINSOURCES_H

#include "CudaMentions.h"
#include "SourcePlan.h"

namespace cudalint {

/// Marks those that look thin.
void findThinSources(SourcePlan &Plan, FileStore &Files, MentionIndex &Index);

/// Wants a thin source read whole if it has a header that no other lends, or
/// may give a launch its arguments. Says whether there is any.
bool wantLenders(SourcePlan &Plan);

/// Gives the thin sources their headers' functions.
void lendHeaders(SourcePlan &Plan);

} // namespace cudalint

#endif
