#include "cudalint/Core/SourceFile.h"
#include "llvm/ADT/StableHashing.h"

namespace cudalint {

SourceFile::SourceFile(std::string Path, std::string Bytes)
    : Path(std::move(Path)), Contents(std::move(Bytes)),
      Stored(decode(Contents)) {}

uint64_t SourceFile::fingerprint() const {
  if (!Fingerprint)
    Fingerprint =
        llvm::stable_hash_combine(llvm::xxh3_64bits(Contents),
                                  llvm::xxh3_64bits(Path), uint64_t(Stored)) >>
        1;
  return Fingerprint;
}

ArrayRef<uint32_t> SourceFile::lineStarts() const {
  if (!LineStarts.empty())
    return LineStarts;
  LineStarts.push_back(0);
  for (size_t At = Contents.find('\n'); At != std::string::npos;
       At = Contents.find('\n', At + 1))
    LineStarts.push_back(At + 1);
  return LineStarts;
}

uint32_t SourceFile::textStart() const {
  return contents().starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

StringRef SourceFile::newline() const {
  return contents().split('\n').first.ends_with("\r") ? "\r\n" : "\n";
}

unsigned SourceFile::lineOf(uint32_t Offset) const {
  ArrayRef<uint32_t> Starts = lineStarts();
  return llvm::upper_bound(Starts, Offset) - Starts.begin();
}

unsigned SourceFile::columnOf(uint32_t Offset) const {
  return Offset - lineStart(lineOf(Offset)) + 1;
}

StringRef SourceFile::line(unsigned Line) const {
  StringRef Chars = contents().substr(lineStart(Line)).split('\n').first;
  Chars.consume_back("\r");
  return Chars;
}

StringRef SourceFile::indentAt(uint32_t Offset) const {
  StringRef Chars = line(lineOf(Offset));
  return Chars.take_front(Chars.size() - Chars.ltrim(" \t").size());
}

std::strong_ordering Span::operator<=>(const Span &Other) const {
  if (File == Other.File)
    return std::tie(Begin, End) <=> std::tie(Other.Begin, Other.End);
  if (!File || !Other.File)
    return bool(File) <=> bool(Other.File);
  return File->path().compare(Other.File->path()) <=> 0;
}

} // namespace cudalint
