// Preprocessor directives as plain text.

#ifndef CUDALINT_SOURCE_DIRECTIVETEXT_H
#define CUDALINT_SOURCE_DIRECTIVETEXT_H

#include "cudalint/Core/LLVM.h"

namespace cudalint {

/// The first line of \p Text, with the lines that continue it.
inline StringRef continuedLine(StringRef Text) {
  size_t End = Text.find('\n');
  while (End != StringRef::npos &&
         Text.take_front(End).rtrim('\r').ends_with("\\"))
    End = Text.find('\n', End + 1);
  return Text.take_front(End);
}

} // namespace cudalint

#endif
