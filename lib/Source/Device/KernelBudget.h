// Keeps the kernel rules out of a large library, which each of a thousand
// sources may include. Its kernels cannot be judged without their template
// arguments, and take seconds each. Also keeps them out of headers whose
// findings a run does not report.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_KERNELBUDGET_H
#define CUDALINT_LIB_SOURCE_DEVICE_KERNELBUDGET_H

#include "cudalint/Source/Code.h"

namespace cudalint {

/// \p Function is a kernel or a device function.
bool isWithinBudget(Code &In, const syntax::Routine &Function);

struct KernelBudget {
  explicit KernelBudget(Code &In);

  /// As Code::hasKernelsToJudge.
  bool HasWork;
};

} // namespace cudalint

#endif
