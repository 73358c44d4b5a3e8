// The documents that tell users how to build a project.

#ifndef CUDALINT_CORE_GUIDES_H
#define CUDALINT_CORE_GUIDES_H

#include "cudalint/Core/FileStore.h"

namespace cudalint {

/// The README and the instructions for installing that lie in \p Folder.
SmallVector<const SourceFile *, 1> guidesIn(FileStore &Files, StringRef Folder);

} // namespace cudalint

#endif
