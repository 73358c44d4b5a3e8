#include "Decompression.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"

namespace cudalint {

/// A damaged header must not make us ask for all memory.
static constexpr uint64_t MaxUnpackedSize = 1 << 30;

/// A length of 15 goes on in the following bytes, up to one that is not 255.
static uint64_t takeLz4Length(unsigned Nibble, StringRef &Packed) {
  uint64_t Length = Nibble;
  for (bool GoesOn = Nibble == 15; GoesOn && !Packed.empty();) {
    uint8_t More = Packed.front();
    Packed = Packed.drop_front();
    Length += More;
    GoesOn = More == 255;
  }
  return Length;
}

std::optional<std::string> unpackLz4Block(StringRef Packed, uint64_t Size) {
  constexpr unsigned ShortestMatch = 4;
  if (Size > MaxUnpackedSize)
    return std::nullopt;
  std::string Result;
  while (!Packed.empty()) {
    uint8_t Token = Packed.front();
    Packed = Packed.drop_front();
    uint64_t Literals = takeLz4Length(Token >> 4, Packed);
    if (Literals > Packed.size())
      return std::nullopt;
    Result += Packed.take_front(Literals);
    Packed = Packed.drop_front(Literals);
    if (Result.size() >= Size || Packed.size() < sizeof(uint16_t))
      break;

    size_t Distance = llvm::support::endian::read16le(Packed.data());
    Packed = Packed.drop_front(sizeof(uint16_t));
    uint64_t Match = takeLz4Length(Token & 15, Packed) + ShortestMatch;
    if (Distance == 0 || Distance > Result.size() ||
        Match > Size - Result.size())
      return std::nullopt;
    // A match may overlap what it produces.
    for (; Match > 0; --Match)
      Result.push_back(Result[Result.size() - Distance]);
  }
  if (Result.size() != Size)
    return std::nullopt;
  return Result;
}

std::optional<std::string> unpackZstd(StringRef Packed, uint64_t Size) {
  if (Size > MaxUnpackedSize)
    return std::nullopt;
  // Pages that a false size asks for are never touched.
  auto Buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(Size);
  size_t Written = Size;
  if (!Buffer ||
      llvm::errorToBool(llvm::compression::zstd::decompress(
          llvm::arrayRefFromStringRef(Packed),
          reinterpret_cast<uint8_t *>(Buffer->getBufferStart()), Written)) ||
      Written != Size)
    return std::nullopt;
  return std::string(Buffer->getBufferStart(), Size);
}

} // namespace cudalint
