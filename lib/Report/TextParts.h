// What the formats for people have in common.

#ifndef CUDALINT_LIB_REPORT_TEXTPARTS_H
#define CUDALINT_LIB_REPORT_TEXTPARTS_H

#include "cudalint/Report/Report.h"

namespace cudalint {

/// Prints users' text safely, and in colour if the stream has colours.
void printColored(raw_ostream &Out, raw_ostream::Colors Color, bool IsBold,
                  const Twine &Words);

/// `path:line:column`
std::string describePlace(Span Where, StringRef Directory);

/// `path:line:column: error: message [rule]`
void printHeadline(const Finding &Found, const PrintOptions &Options,
                   raw_ostream &Out);
void printHeadline(const Note &Remark, const PrintOptions &Options,
                   raw_ostream &Out);

/// "1 error and 2 warnings"; empty for none.
std::string countBySeverity(ArrayRef<const Finding *> Findings);

/// How much was found, and in how much. None of it is users' text.
void printCounts(const Report &Result, raw_ostream &Out);

/// What was not analysed, the counts, and the remarks.
void printSummary(const Report &Result, const PrintOptions &Options,
                  raw_ostream &Out);

void printGaps(const Report &Result, const PrintOptions &Options,
               raw_ostream &Out);

} // namespace cudalint

#endif
