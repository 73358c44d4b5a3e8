// Finds the folders of a checkout that are projects by themselves.

#ifndef CUDALINT_LIB_DRIVER_INDEPENDENCE_H
#define CUDALINT_LIB_DRIVER_INDEPENDENCE_H

#include "cudalint/Core/FileStore.h"
#include "llvm/ADT/StringSet.h"

namespace cudalint {

/// \p Paths are sorted.
ArrayRef<std::string> filesIn(StringRef Folder, ArrayRef<std::string> Paths);

/// Those of the folders that have a build file of their own and none above
/// them, that never name `..`, and whose name no file outside has.
llvm::StringSet<> findIndependent(FileStore &Files, ArrayRef<std::string> Paths,
                                  ArrayRef<StringRef> Folders);

} // namespace cudalint

#endif
