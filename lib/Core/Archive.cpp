#include "cudalint/Core/Archive.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

namespace cudalint {

namespace {
/// How a value says which file it is in. Another file's path follows as a hash.
enum FileMark : uint8_t { NoFile, SameFile, OtherFile };
} // namespace

uint64_t ArchiveReader::hashOf(StringRef Bytes) {
  return llvm::xxh3_64bits(Bytes) >> 1;
}

std::string ArchiveWriter::finish() const {
  std::string Paths;
  for (const SourceFile *File : Files)
    (Paths += File->path()) += '\0';
  ArchiveWriter Whole;
  Whole(Paths);
  return std::move(Whole.Bytes) + Bytes;
}

void ArchiveWriter::writeNumber(uint64_t Number) {
  if (Number < 0x80)
    return Bytes.push_back(char(Number));
  uint8_t Buffer[10];
  Bytes.append(reinterpret_cast<char *>(Buffer),
               llvm::encodeULEB128(Number, Buffer));
}

void ArchiveWriter::write(const std::string &Value) {
  writeNumber(Value.size());
  Bytes += Value;
}

void ArchiveWriter::write(const SourceFile *const &File) {
  write(!File ? NoFile : File == LastFile ? SameFile : OtherFile);
  if (File && std::exchange(LastFile, File) != File) {
    Files.insert(File);
    writeNumber(ArchiveReader::hashOf(File->path()));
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
    : Context(Context), Rest(Bytes) {
  Paths = readBytes();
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
    uint64_t Hash = readNumber() & (~0ULL >> 1);
    // Paths are listed in the order of their first use.
    while (!(LastFile = Context.FileOfHash.lookup(Hash)) && !Paths.empty()) {
      StringRef Path;
      std::tie(Path, Paths) = Paths.split('\0');
      const SourceFile *&Known = Context.FileOfHash[hashOf(Path)];
      if (!Known)
        Known = Context.Store.read(Path);
    }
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
