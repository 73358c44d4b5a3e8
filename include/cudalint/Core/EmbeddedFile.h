// Text files that the build compiles into the program (see cudalint_embed).

#ifndef CUDALINT_CORE_EMBEDDEDFILE_H
#define CUDALINT_CORE_EMBEDDEDFILE_H

#include "cudalint/Core/LLVM.h"
#include <vector>

namespace cudalint {

struct EmbeddedFile {
  llvm::StringLiteral Name;
  llvm::StringLiteral Contents;
};

/// The contents of the file called \p Name; empty if there is none.
StringRef findEmbedded(ArrayRef<EmbeddedFile> Files, StringRef Name);

/// Splits a table into rows of cells. Cells are separated by `|` and trimmed;
/// blank lines and lines that start with `#` are skipped.
std::vector<SmallVector<StringRef>> parseTable(StringRef Contents);

} // namespace cudalint

#endif
