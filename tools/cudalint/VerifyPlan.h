// Chooses the probes for a project.

#ifndef CUDALINT_TOOLS_CUDALINT_VERIFYPLAN_H
#define CUDALINT_TOOLS_CUDALINT_VERIFYPLAN_H

#include "cudalint/Driver/Lint.h"
#include "cudalint/Verify/Probe.h"

namespace cudalint {

struct PlanOptions {
  /// The plan points into these.
  ArrayRef<InstalledNvcc> Compilers;
  ArrayRef<Arch> AttachedGpus;
  /// Also tries the flags that no finding is about.
  bool TriesAll = false;
};

/// Lints for each compiler and the attached GPUs. Plans a probe for each
/// flagged set of architectures and each missing library, and beside it one for
/// what the fixes make of it. Sets \p NamedGpus to those that the flags or the
/// settings name.
Expected<ProbePlan> planProject(LintRequest Request, const PlanOptions &Options,
                                std::vector<Arch> &NamedGpus);

} // namespace cudalint

#endif
