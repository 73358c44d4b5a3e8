#include "Formats.h"
#include "TextParts.h"

namespace cudalint {

void printConcise(const Report &Result, const PrintOptions &Options,
                  raw_ostream &Out) {
  for (const Finding &Found : Result.Findings)
    printHeadline(Found, Options, Out);
  printSummary(Result, Options, Out);
}

} // namespace cudalint
