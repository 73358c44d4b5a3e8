// Source lines as the text format draws them.

#ifndef CUDALINT_LIB_REPORT_SNIPPET_H
#define CUDALINT_LIB_REPORT_SNIPPET_H

#include "cudalint/Core/Finding.h"

namespace cudalint {

/// The first line of \p Where, underlined.
void printSnippet(Span Where, raw_ostream &Out);

/// The lines that \p Edits remove and add. They are all in one file.
void printEdits(std::vector<Edit> Edits, raw_ostream &Out);

} // namespace cudalint

#endif
