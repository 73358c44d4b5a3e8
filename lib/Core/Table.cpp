#include "cudalint/Core/Table.h"
#include "cudalint/Core/Wording.h"
#include "llvm/Support/Unicode.h"

namespace cudalint {

static size_t widthOf(StringRef Cell) {
  int Width = llvm::sys::unicode::columnWidthUTF8(Cell);
  return Width < 0 ? Cell.size() : Width;
}

void Table::addRow(ArrayRef<std::string> Cells, StringRef Remark) {
  Row &Added = Rows.emplace_back(Row{{}, toPrintable(Remark)});
  Widths.resize(std::max(Widths.size(), Cells.size()));
  for (auto [Cell, Width] : llvm::zip(Cells, Widths)) {
    Added.Cells.push_back(toPrintable(Cell));
    Width = std::max(Width, widthOf(Added.Cells.back()));
  }
}

void Table::print(raw_ostream &OS, unsigned Indent) const {
  constexpr unsigned Gutter = 2;
  for (const Row &Each : Rows) {
    size_t Padding = Indent;
    for (auto [Cell, Width] : llvm::zip(Each.Cells, Widths)) {
      OS.indent(Padding) << Cell;
      Padding = Width - widthOf(Cell) + Gutter;
    }
    OS << '\n';
    if (!Each.Remark.empty())
      OS.indent(Indent + 2 * Gutter) << Each.Remark << '\n';
  }
}

} // namespace cudalint
