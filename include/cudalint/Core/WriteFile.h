// Writing a file that is cudalint's own output.

#ifndef CUDALINT_CORE_WRITEFILE_H
#define CUDALINT_CORE_WRITEFILE_H

#include "cudalint/Core/LLVM.h"

namespace cudalint {

/// Makes or replaces \p Path in one step, so that a failure leaves what was
/// there. A link is replaced, and not followed. `-` is standard output.
Error writeFile(StringRef Path, StringRef Contents, bool IsProgram = false);

} // namespace cudalint

#endif
