#include "cudalint/Core/Encoding.h"
#include "cudalint/Core/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/JSON.h"

namespace cudalint {

namespace endian = llvm::support::endian;

static constexpr char MaskedBackslash = '\xFF';

static llvm::endianness orderOf(Encoding Stored) {
  return Stored == Encoding::Utf16Big ? llvm::endianness::big
                                      : llvm::endianness::little;
}

/// UTF-16 starts with a byte-order mark, or else with an ASCII character.
static bool decodeUtf16(std::string &Bytes, Encoding Stored) {
  if (Bytes.empty() || Bytes.size() % 2)
    return false;
  if (uint16_t First = endian::read16(Bytes.data(), orderOf(Stored));
      First != 0xFEFF && (First == 0 || First > 0x7F))
    return false;
  std::vector<llvm::UTF16> Units(Bytes.size() / 2);
  for (auto [Index, Unit] : llvm::enumerate(Units))
    Unit = endian::read16(&Bytes[2 * Index], orderOf(Stored));
  // LLVM's string functions would drop the mark.
  std::vector<llvm::UTF8> Text(3 * Units.size());
  const llvm::UTF16 *From = Units.data();
  llvm::UTF8 *To = Text.data();
  if (llvm::is_contained(Units, 0) ||
      llvm::ConvertUTF16toUTF8(&From, From + Units.size(), &To,
                               To + Text.size(), llvm::strictConversion))
    return false;
  Bytes.assign(Text.data(), To);
  return true;
}

static bool isHigh(char Byte) { return !llvm::isASCII(Byte); }

static bool hasBackslashAfterHighByte(StringRef Bytes) {
  for (size_t At = 0; (At = Bytes.find('\\', At + 1)) != StringRef::npos;)
    if (isHigh(Bytes[At - 1]))
      return true;
  return false;
}

/// The second bytes that look like backslashes; none unless all of \p Bytes can
/// be double-byte text. In Shift-JIS some katakana take one byte.
static std::optional<std::vector<size_t>>
findFalseBackslashes(StringRef Bytes, bool IsShiftJis) {
  std::vector<size_t> Found;
  bool HasWord = false;
  for (size_t At = 0, PreviousEnd = StringRef::npos; At < Bytes.size(); ++At) {
    uint8_t Lead = Bytes[At];
    if (Lead <= 0x80 || (IsShiftJis && Lead >= 0xA1 && Lead <= 0xDF))
      continue;
    HasWord |= At == PreviousEnd;
    ++At;
    if (At == Bytes.size() || uint8_t(Bytes[At]) < 0x40)
      return std::nullopt;
    PreviousEnd = At + 1;
    if (Bytes[At] == '\\')
      Found.push_back(At);
  }
  // A lone "é\" is Latin-1.
  return HasWord ? std::optional(Found) : std::nullopt;
}

static bool maskFalseBackslashes(std::string &Bytes) {
  if (!hasBackslashAfterHighByte(Bytes) || llvm::json::isUTF8(Bytes) ||
      StringRef(Bytes).contains(MaskedBackslash))
    return false;
  auto Found = findFalseBackslashes(Bytes, /*IsShiftJis=*/false);
  if (!Found)
    Found = findFalseBackslashes(Bytes, /*IsShiftJis=*/true);
  if (!Found || Found->empty())
    return false;
  for (size_t At : *Found)
    Bytes[At] = MaskedBackslash;
  return true;
}

Encoding decode(std::string &Bytes) {
  for (Encoding Stored : {Encoding::Utf16Little, Encoding::Utf16Big})
    if (decodeUtf16(Bytes, Stored))
      return Stored;
  return maskFalseBackslashes(Bytes) ? Encoding::DoubleByte : Encoding::Plain;
}

std::string encode(StringRef Text, Encoding Stored) {
  std::string Bytes;
  if (!isUtf16(Stored)) {
    Bytes = Text;
    if (Stored == Encoding::DoubleByte)
      llvm::replace(Bytes, MaskedBackslash, '\\');
    return Bytes;
  }
  SmallVector<llvm::UTF16> Units;
  llvm::convertUTF8ToUTF16String(toValidUtf8(Text), Units);
  llvm::raw_string_ostream Out(Bytes);
  endian::write_array<llvm::UTF16>(Out, Units, orderOf(Stored));
  return Bytes;
}

} // namespace cudalint
