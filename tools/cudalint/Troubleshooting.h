// Finds an error message in docs/troubleshooting.md.

#ifndef CUDALINT_TOOLS_CUDALINT_TROUBLESHOOTING_H
#define CUDALINT_TOOLS_CUDALINT_TROUBLESHOOTING_H

#include "cudalint/Core/LLVM.h"
#include <vector>

namespace cudalint {

/// The sections about the errors that \p Pasted holds. A section lists its
/// errors in the code block that opens it, one a line, with `...` for any text.
std::vector<StringRef> sectionsAbout(StringRef Pasted);

/// The titles of all such sections.
std::vector<StringRef> knownErrors();

} // namespace cudalint

#endif
