// Text in aligned columns.

#ifndef CUDALINT_CORE_TABLE_H
#define CUDALINT_CORE_TABLE_H

#include "cudalint/Core/LLVM.h"
#include <string>
#include <vector>

namespace cudalint {

/// Cells may hold any bytes: they are made printable.
class Table {
public:
  explicit Table(ArrayRef<std::string> Headings) { addRow(Headings); }

  /// \p Remark, unless it is empty, gets a line of its own below the row.
  void addRow(ArrayRef<std::string> Cells, StringRef Remark = {});
  void print(raw_ostream &OS, unsigned Indent = 0) const;

private:
  struct Row {
    std::vector<std::string> Cells;
    std::string Remark;
  };

  std::vector<Row> Rows;
  std::vector<size_t> Widths;
};

} // namespace cudalint

#endif
