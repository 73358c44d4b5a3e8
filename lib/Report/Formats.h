#ifndef CUDALINT_LIB_REPORT_FORMATS_H
#define CUDALINT_LIB_REPORT_FORMATS_H

#include "cudalint/Report/Report.h"

namespace cudalint {

void printText(const Report &Result, const PrintOptions &Options,
               raw_ostream &Out);
void printConcise(const Report &Result, const PrintOptions &Options,
                  raw_ostream &Out);
void printJson(const Report &Result, const PrintOptions &Options,
               raw_ostream &Out);
void printSarif(const Report &Result, const PrintOptions &Options,
                raw_ostream &Out);
void printGitHub(const Report &Result, const PrintOptions &Options,
                 raw_ostream &Out);
void printGitLab(const Report &Result, const PrintOptions &Options,
                 raw_ostream &Out);

} // namespace cudalint

#endif
