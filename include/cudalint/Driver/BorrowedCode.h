// Code that is in a project, but is not its maintainers' to edit.

#ifndef CUDALINT_DRIVER_BORROWEDCODE_H
#define CUDALINT_DRIVER_BORROWEDCODE_H

#include "cudalint/Core/FileStore.h"

namespace cudalint {

/// The outermost folder on the way from \p Root to \p Path whose name says that
/// it holds other people's code; empty if there is none.
StringRef vendoredFolderOf(StringRef Root, StringRef Path);

/// The outermost folder on that way with a licence other than that of \p Root,
/// and a README of its own; empty if there is none.
StringRef copiedFolderOf(FileStore &Files, StringRef Root, StringRef Path);

/// Whether its first comments say that a program wrote it.
bool isGenerated(const SourceFile &File);

} // namespace cudalint

#endif
