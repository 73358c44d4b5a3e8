// Evaluates variants of one build, in this process or in several.

#ifndef CUDALINT_LIB_BUILD_VARIANTRUNS_H
#define CUDALINT_LIB_BUILD_VARIANTRUNS_H

#include "cudalint/Build/Explorer.h"

namespace cudalint {

struct VariantRequest {
  ArrayRef<Assumption> Assumptions;
  /// Null for the default build.
  const Configuration *Parent = nullptr;
};

/// What one run of a reader has given, as plain data.
struct VariantOutcome {
  struct Output {
    /// Null if it is the parent's target at that index.
    std::shared_ptr<const Target> Own;
    size_t InParent = 0;
  };

  std::vector<Output> Targets;
  /// What the run adds to the build, beside its configuration.
  Build Seen;
  Scenario::Record Met;
};

class VariantRuns {
public:
  VariantRuns(const BuildOptions &Options, const Toolkit &Nvcc, StringRef Path,
              Evaluator Evaluate)
      : Options(Options), Nvcc(Nvcc), Path(Path), Evaluate(Evaluate) {}

  VariantOutcome run(const VariantRequest &Asked) const;
  /// Runs them in workers. One that gives nothing is to be run here.
  std::vector<std::optional<VariantOutcome>>
  runApart(ArrayRef<VariantRequest> All, FileStore &Files) const;

private:
  const BuildOptions &Options;
  const Toolkit &Nvcc;
  StringRef Path;
  Evaluator Evaluate;
};

} // namespace cudalint

#endif
