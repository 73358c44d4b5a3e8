// Rewrites uses of what a toolkit has dropped.

#ifndef CUDALINT_LIB_RULES_FIXES_APIFIXES_H
#define CUDALINT_LIB_RULES_FIXES_APIFIXES_H

#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Source/Facts.h"

namespace cudalint {

/// Gives no fix that the toolkit with the version \p OldestCuda would reject.
std::optional<Fix> replaceRemoved(const RemovedUse &Use, unsigned OldestCuda);

} // namespace cudalint

#endif
