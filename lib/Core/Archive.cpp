#include "cudalint/Core/Archive.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/LEB128.h"

namespace cudalint {

namespace {
/// How a value says which file it is in. Another file's path follows as a hash.
enum FileMark : uint8_t { NoFile, SameFile, OtherFile };
} // namespace

void ArchiveWriter::writeNumber(uint64_t Number) {
  if (Number < 0x80)
    return Bytes.push_back(char(Number));
  uint8_t Buffer[10];
  Bytes.append(reinterpret_cast<char *>(Buffer),
               llvm::encodeULEB128(Number, Buffer));
}

void ArchiveWriter::writeHash(uint64_t Hash) {
  char Buffer[sizeof Hash];
  llvm::support::endian::write64le(Buffer, Hash);
  Bytes.append(Buffer, sizeof Buffer);
}

void ArchiveWriter::write(const std::string &Value) {
  writeNumber(Value.size());
  Bytes += Value;
}

void ArchiveWriter::write(const SourceFile *const &File) {
  write(!File ? NoFile : File == LastFile ? SameFile : OtherFile);
  if (File && std::exchange(LastFile, File) != File) {
    auto [Known, IsNew] = HashOfFile.try_emplace(File);
    if (IsNew)
      Known->second = Common->add(File->path());
    writeHash(Known->second);
  }
}

void ArchiveWriter::write(const Span &Where) {
  write(Where.File);
  if (Where)
    (*this)(Where.Begin, Where.size());
}

void ArchiveWriter::write(const Text &Value) {
  (*this)(Value.Chars, Value.Pieces);
}

ArchiveReader::ArchiveReader(ArchiveContext &Context, StringRef Bytes)
    : Context(Context), Rest(Own.unpack(Bytes)) {}

uint64_t ArchiveReader::readHash() {
  Failed |= Rest.size() < sizeof(uint64_t);
  if (Failed)
    return 0;
  uint64_t Hash = llvm::support::endian::read64le(Rest.data());
  Rest = Rest.drop_front(sizeof Hash);
  // Damaged bytes must not give one of DenseMap's reserved keys.
  return Hash & (~0ULL >> 1);
}

StringRef ArchiveReader::itemOf(uint64_t Hash) {
  std::optional<StringRef> Item = Own.find(Hash);
  if (!Item)
    Item = Context.Common.find(Hash);
  Failed |= !Item;
  return Item.value_or("");
}

uint64_t ArchiveReader::readLongNumber() {
  unsigned Length = 0;
  const char *Problem = nullptr;
  uint64_t Number = llvm::decodeULEB128(Rest.bytes_begin(), &Length,
                                        Rest.bytes_end(), &Problem);
  Failed |= Problem != nullptr;
  Rest = Rest.substr(Length);
  return Failed ? 0 : Number;
}

size_t ArchiveReader::readCount() {
  uint64_t Count = readNumber();
  Failed |= Count > Rest.size();
  return Failed ? 0 : Count;
}

StringRef ArchiveReader::readBytes() {
  size_t Count = readCount();
  return std::exchange(Rest, Rest.drop_front(Count)).take_front(Count);
}

void ArchiveReader::read(const SourceFile *&File) {
  FileMark Mark = readAs<FileMark>();
  if (Mark == OtherFile) {
    uint64_t Hash = readHash();
    const SourceFile *&Known = Context.FileOfHash[Hash];
    if (StringRef Path = Known ? "" : itemOf(Hash); !Path.empty())
      Known = Context.Store.read(Path);
    LastFile = Known;
  }
  File = Mark == NoFile ? nullptr : LastFile;
  Failed |= Mark != NoFile && !File;
}

void ArchiveReader::read(Span &Where) {
  read(Where.File);
  if (!Where)
    return;
  (*this)(Where.Begin, Where.End);
  Where.End += Where.Begin;
  Failed |= Where.End > Where.File->contents().size();
}

void ArchiveReader::read(Text &Value) { (*this)(Value.Chars, Value.Pieces); }

} // namespace cudalint
