// Keeps the kernel rules out of a large library, which each of a thousand
// sources may include. Its kernels cannot be judged without their template
// arguments, and take seconds each. Also keeps them out of headers whose
// findings a run does not report.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_KERNELBUDGET_H
#define CUDALINT_LIB_SOURCE_DEVICE_KERNELBUDGET_H

#include "Device/NeededFiles.h"

namespace cudalint {

class KernelBudget {
public:
  /// \p In is a host pass.
  explicit KernelBudget(Code &In);

  /// \p Function is a kernel or a device function of \p Pass.
  static bool allows(Code &Pass, const syntax::Routine &Function);

  /// As Code::hasKernelsToJudge.
  bool hasWork();
  /// As Code::mayServeKernels.
  bool mayNeed(const SourceFile *File);
  /// Whether a kernel that is to be judged may lead to the word.
  bool mayNeed(StringRef Word);

private:
  bool isNarrow() const { return SparesHeaders || In.HasLargeLibrary; }
  const Needs &needs();

  Code &In;
  /// No header's device code can give a finding that is wanted.
  bool SparesHeaders;
  std::optional<bool> HasWork;
  std::optional<Needs> Needed;
};

} // namespace cudalint

#endif
