// Lists a project's files as git would.

#ifndef CUDALINT_LIB_DRIVER_FINDFILES_H
#define CUDALINT_LIB_DRIVER_FINDFILES_H

#include "cudalint/Core/FileStore.h"

namespace cudalint {

/// The files below the store's root, sorted. Leaves out what git ignores and
/// does not track, links, submodules, build trees and Python environments,
/// unless it is among the \p Named paths or on the way to one.
std::vector<std::string> findFiles(FileStore &Files,
                                   ArrayRef<std::string> Named);

/// Whether a walk from the store's root leaves out \p Directory.
bool isLeftOut(FileStore &Files, StringRef Directory);

} // namespace cudalint

#endif
