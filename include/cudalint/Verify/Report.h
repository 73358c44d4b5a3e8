// The output of `cudalint verify`.

#ifndef CUDALINT_VERIFY_REPORT_H
#define CUDALINT_VERIFY_REPORT_H

#include "cudalint/Verify/Runner.h"

namespace cudalint {

struct Verification {
  const ProbeSet &Set;
  ArrayRef<ProbeResult> Results;
  ArrayRef<AttachedGpu> Gpus;
  /// Why nothing was run, if Gpus is empty.
  StringRef WhyNoGpu;
  /// GPUs that the user named and that are not attached.
  ArrayRef<Arch> AbsentGpus;
};

void printVerificationText(const Verification &Whole, raw_ostream &OS);
void printVerificationJson(const Verification &Whole, raw_ostream &OS);

} // namespace cudalint

#endif
