#include "cudalint/Core/EmbeddedFile.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

StringRef findEmbedded(ArrayRef<EmbeddedFile> Files, StringRef Name) {
  for (const EmbeddedFile &File : Files)
    if (File.Name == Name)
      return File.Contents;
  return {};
}

std::vector<SmallVector<StringRef>> parseTable(StringRef Contents) {
  std::vector<SmallVector<StringRef>> Rows;
  for (StringRef Line : llvm::split(Contents, '\n')) {
    if (Line.trim().empty() || Line.starts_with("#"))
      continue;
    SmallVector<StringRef> &Row = Rows.emplace_back();
    Line.split(Row, '|');
    for (StringRef &Cell : Row)
      Cell = Cell.trim();
  }
  return Rows;
}

} // namespace cudalint
