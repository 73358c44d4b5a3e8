// A file's text, and ranges within it.

#ifndef CUDALINT_CORE_SOURCEFILE_H
#define CUDALINT_CORE_SOURCEFILE_H

#include "cudalint/Core/Encoding.h"
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace cudalint {

struct Span;

/// A file's decoded text: offsets count its bytes, a byte-order mark and
/// carriage returns included. Only in UTF-16 are they not the stored file's.
class SourceFile {
public:
  SourceFile(std::string Path, std::string Bytes);

  /// Absolute, with no `.` or `..`.
  StringRef path() const { return Path; }
  StringRef contents() const { return Contents; }
  Encoding encoding() const { return Stored; }
  /// Of its path and its text; never one of DenseMap's reserved keys.
  uint64_t fingerprint() const;
  /// The offset of the first byte after any byte-order mark.
  uint32_t textStart() const;
  /// From there to the end.
  Span all() const;
  /// The line ending that the file uses.
  StringRef newline() const;

  /// Lines and columns start at 1.
  unsigned lineOf(uint32_t Offset) const;
  unsigned columnOf(uint32_t Offset) const;
  unsigned lineCount() const { return lineStarts().size(); }
  uint32_t lineStart(unsigned Line) const { return lineStarts()[Line - 1]; }
  /// A line without its ending.
  StringRef line(unsigned Line) const;
  /// The blanks that open the line holding \p Offset.
  StringRef indentAt(uint32_t Offset) const;

private:
  /// Found when first asked for, since most files have no finding.
  ArrayRef<uint32_t> lineStarts() const;

  std::string Path;
  std::string Contents;
  Encoding Stored;
  mutable std::vector<uint32_t> LineStarts;
  mutable uint64_t Fingerprint = 0;
};

/// The bytes [Begin, End) of a file. A span with no file points nowhere.
struct Span {
  const SourceFile *File = nullptr;
  uint32_t Begin = 0;
  uint32_t End = 0;

  explicit operator bool() const { return File; }
  uint32_t size() const { return End - Begin; }
  StringRef text() const {
    return File ? File->contents().slice(Begin, End) : StringRef();
  }
  unsigned line() const { return File->lineOf(Begin); }
  bool contains(const Span &Other) const {
    return File == Other.File && Begin <= Other.Begin && Other.End <= End;
  }
  /// The empty spans at either end, for insertions.
  Span atBegin() const { return {File, Begin, Begin}; }
  Span atEnd() const { return {File, End, End}; }

  bool operator==(const Span &) const = default;
  /// Orders by path, then position, so that output is the same in every run.
  std::strong_ordering operator<=>(const Span &Other) const;
};

inline Span SourceFile::all() const {
  return {this, textStart(), uint32_t(Contents.size())};
}

} // namespace cudalint

#endif
