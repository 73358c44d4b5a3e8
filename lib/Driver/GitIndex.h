// Reads which files git tracks, without running git: a project's git settings
// can name programs for it to run.

#ifndef CUDALINT_LIB_DRIVER_GITINDEX_H
#define CUDALINT_LIB_DRIVER_GITINDEX_H

#include "cudalint/Core/LLVM.h"
#include "llvm/ADT/StringSet.h"

namespace cudalint {

/// The tracked files, and the folders that hold them, relative to the root.
/// Gives what it could read of an index that is damaged or of an unknown kind.
llvm::StringSet<> parseGitIndex(StringRef Bytes);

} // namespace cudalint

#endif
