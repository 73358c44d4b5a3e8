// Small helpers for messages.

#ifndef CUDALINT_CORE_WORDING_H
#define CUDALINT_CORE_WORDING_H

#include "cudalint/Core/LLVM.h"
#include <string>

namespace cudalint {

/// "1 file", "2 files". \p Plural defaults to the noun with an s.
std::string countOf(size_t Count, StringRef Noun, StringRef Plural = {});

/// "a", "a and b", "a, b and c".
std::string listOf(ArrayRef<std::string> Items, StringRef Conjunction = "and");

/// "; did you mean 'x'?" for the closest of \p Valid, or else the valid names
/// if they are few.
std::string suggestName(StringRef Given, ArrayRef<std::string> Valid);

/// \p Bytes with whatever is not UTF-8 replaced by U+FFFD.
std::string toValidUtf8(StringRef Bytes);

/// toValidUtf8, with control characters replaced too, so that users' text
/// cannot steer a terminal or start a new line of output.
std::string toPrintable(StringRef Bytes);

} // namespace cudalint

#endif
