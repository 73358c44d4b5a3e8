#include "cudalint/Report/Utf16.h"
#include "llvm/Support/ConvertUTF.h"

namespace cudalint {

/// Drops one character from \p Rest, and gives the units that it takes.
static unsigned consumeCharacter(StringRef &Rest) {
  bool IsValid =
      llvm::isLegalUTF8Sequence(Rest.bytes_begin(), Rest.bytes_end());
  unsigned Bytes = IsValid ? llvm::getNumBytesForUTF8(Rest.front()) : 1;
  Rest = Rest.drop_front(Bytes);
  return Bytes == 4 ? 2 : 1;
}

unsigned utf16UnitsBefore(const SourceFile &File, uint32_t Offset) {
  StringRef Rest = File.contents().slice(
      std::max(File.lineStart(File.lineOf(Offset)), File.textStart()), Offset);
  unsigned Units = 0;
  while (!Rest.empty())
    Units += consumeCharacter(Rest);
  return Units;
}

uint32_t offsetOfUtf16(const SourceFile &File, unsigned Line, unsigned Units) {
  if (Line < 1 || Line > File.lineCount())
    return File.contents().size();
  StringRef Rest = File.line(Line).substr(Line == 1 ? File.textStart() : 0);
  for (unsigned Passed = 0; Passed < Units && !Rest.empty();)
    Passed += consumeCharacter(Rest);
  return Rest.data() - File.contents().data();
}

} // namespace cudalint
