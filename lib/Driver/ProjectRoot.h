// Decides which project a path belongs to.

#ifndef CUDALINT_LIB_DRIVER_PROJECTROOT_H
#define CUDALINT_LIB_DRIVER_PROJECTROOT_H

#include "cudalint/Core/LLVM.h"
#include <string>

namespace cudalint {

/// The root of the git checkout that \p Folder is a part of. Without one, the
/// highest folder above it with a build file; see docs/settings.md. Both paths
/// are absolute.
std::string findProjectRoot(StringRef Folder, StringRef WorkingDirectory);

} // namespace cudalint

#endif
