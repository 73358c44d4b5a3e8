// `cudalint verify --kernels`.

#ifndef CUDALINT_TOOLS_CUDALINT_VERIFYKERNELS_H
#define CUDALINT_TOOLS_CUDALINT_VERIFYKERNELS_H

#include "Command.h"
#include "cudalint/Driver/Lint.h"
#include "cudalint/Verify/Harness.h"

namespace cudalint {

struct KernelTrialOptions {
  const InstalledNvcc &Nvcc;
  std::chrono::seconds TimeLimit;
  bool RequiresGpu = false;
  bool WantsJson = false;
};

/// Runs each flagged kernel on its witness, as it is and with its fixes.
Expected<ExitCode> verifyKernels(LintRequest Request,
                                 const KernelTrialOptions &Options);

} // namespace cudalint

#endif
