// JSON from users' files.

#ifndef CUDALINT_CORE_JSON_H
#define CUDALINT_CORE_JSON_H

#include "cudalint/Core/SourceFile.h"
#include "llvm/Support/JSON.h"

namespace cudalint {

/// Skips a byte-order mark, and refuses nesting that would overflow the stack.
Expected<llvm::json::Value> parseJson(const SourceFile &File);

} // namespace cudalint

#endif
