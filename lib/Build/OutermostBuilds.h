// Reads the builds of one language, many at a time.

#ifndef CUDALINT_LIB_BUILD_OUTERMOSTBUILDS_H
#define CUDALINT_LIB_BUILD_OUTERMOSTBUILDS_H

#include "cudalint/Build/Explorer.h"

namespace cudalint {

using ReadOneBuild = function_ref<Build(StringRef Path, const BuildOptions &)>;

/// A build for each of \p Candidates, in order, that no earlier one has read.
std::vector<Build> readOutermost(ArrayRef<StringRef> Candidates,
                                 FileStore &Files, const BuildOptions &Options,
                                 ReadOneBuild Read);

} // namespace cudalint

#endif
