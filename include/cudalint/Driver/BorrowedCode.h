// Code that is in a project, but is not its maintainers' to edit.

#ifndef CUDALINT_DRIVER_BORROWEDCODE_H
#define CUDALINT_DRIVER_BORROWEDCODE_H

#include "cudalint/Driver/Lint.h"

namespace cudalint {

/// The outermost folder on the way from \p Root to \p Path whose name says that
/// it holds other people's code; empty if there is none.
StringRef vendoredFolderOf(StringRef Root, StringRef Path);

/// Whether it is a source or a header whose first comments say that a program
/// wrote it.
bool isGenerated(const SourceFile &File);

/// For PrintOptions::Folded. What the request names is not among them.
std::map<const SourceFile *, std::string>
findBorrowedFiles(const LintRequest &Request, const LintResult &Linted);

} // namespace cudalint

#endif
