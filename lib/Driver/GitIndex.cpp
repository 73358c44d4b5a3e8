#include "GitIndex.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Path.h"

namespace cudalint {

/// An entry's times, sizes, mode and SHA-1.
static constexpr uint64_t StatusBytes = 60;
static constexpr uint16_t HasMoreFlags = 0x4000;

llvm::StringSet<> parseGitIndex(StringRef Bytes) {
  llvm::StringSet<> Tracked;
  llvm::DataExtractor Data(Bytes, /*IsLittleEndian=*/false, 8);
  llvm::DataExtractor::Cursor At(0);
  bool IsIndex = Data.getBytes(At, 4) == "DIRC";
  uint32_t Version = Data.getU32(At);
  std::string Path;
  for (uint32_t Left = Data.getU32(At); IsIndex && Left && At; --Left) {
    uint64_t Start = At.tell();
    Data.skip(At, StatusBytes);
    if (Data.getU16(At) & HasMoreFlags)
      Data.skip(At, 2);
    // Version 4 says how much of the previous path to drop.
    uint64_t Dropped = Path.size();
    if (Version == 4) {
      uint8_t Byte = Data.getU8(At);
      for (Dropped = Byte & 127; Byte & 128;
           Dropped = (Dropped + 1) << 7 | (Byte & 127))
        Byte = Data.getU8(At);
    }
    Path.resize(Path.size() - std::min<uint64_t>(Dropped, Path.size()));
    Path += Data.getCStrRef(At);
    if (Version != 4)
      Data.skip(At, (Start - At.tell()) % 8);
    StringRef Entry = Path;
    while (!Entry.empty() && Tracked.insert(Entry).second)
      Entry = llvm::sys::path::parent_path(Entry);
  }
  llvm::consumeError(At.takeError());
  return Tracked;
}

} // namespace cudalint
