// Between a file's stored bytes and the text that is linted.

#ifndef CUDALINT_CORE_ENCODING_H
#define CUDALINT_CORE_ENCODING_H

#include "cudalint/Core/LLVM.h"
#include <string>

namespace cudalint {

enum class Encoding : uint8_t {
  /// UTF-8, Latin-1 and the like. The text is the bytes.
  Plain,
  /// Shift-JIS, GBK or Big5 with a character whose second byte is that of a
  /// backslash. The text has 0xFF there, so that it escapes nothing.
  DoubleByte,
  /// The text is UTF-8, a byte-order mark included.
  Utf16Little,
  Utf16Big,
};

inline bool isUtf16(Encoding Stored) {
  return Stored == Encoding::Utf16Little || Stored == Encoding::Utf16Big;
}

/// Turns stored bytes into text. What encode() could not give back exactly is
/// left as it is.
Encoding decode(std::string &Bytes);
std::string encode(StringRef Text, Encoding Stored);

} // namespace cudalint

#endif
