// Columns in UTF-16 code units, as editors and SARIF count them.

#ifndef CUDALINT_REPORT_UTF16_H
#define CUDALINT_REPORT_UTF16_H

#include "cudalint/Core/SourceFile.h"

namespace cudalint {

/// How many units stand before \p Offset in its line. A byte-order mark is no
/// part of the line, and a byte that is not UTF-8 is one unit.
unsigned utf16UnitsBefore(const SourceFile &File, uint32_t Offset);

/// The reverse. \p Line starts at 1, and a place past an end is that end.
uint32_t offsetOfUtf16(const SourceFile &File, unsigned Line, unsigned Units);

} // namespace cudalint

#endif
