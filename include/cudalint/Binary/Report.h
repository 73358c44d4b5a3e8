// The output of `cudalint inspect`.

#ifndef CUDALINT_BINARY_REPORT_H
#define CUDALINT_BINARY_REPORT_H

#include "cudalint/Binary/BinaryFile.h"

namespace cudalint {

struct InspectedFile {
  std::string Path;
  BinaryFile Contents;
  /// Each names a cause, its consequence and the way out.
  std::vector<std::string> Errors;
  std::vector<std::string> Warnings;
};

/// With no \p RequiredGpus, the modules are compared with one another.
InspectedFile inspect(StringRef Path, BinaryFile Contents,
                      ArrayRef<Arch> RequiredGpus);

void printInspectionText(ArrayRef<InspectedFile> Files,
                         ArrayRef<Arch> RequiredGpus, raw_ostream &OS);
void printInspectionJson(ArrayRef<InspectedFile> Files,
                         ArrayRef<Arch> RequiredGpus, raw_ostream &OS);

} // namespace cudalint

#endif
