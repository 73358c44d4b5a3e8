// Some programs check no single step, and read the last error now and then, as
// once in each round of their main loop.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_CHECKPOINTS_H
#define CUDALINT_LIB_RULES_ANALYSIS_CHECKPOINTS_H

#include "Analysis/ErrorFlow.h"

namespace cudalint {

class Checkpoints {
public:
  /// What becomes of an error that a function leaves to its callers.
  enum class Outcome {
    /// The function is in a program that never runs it.
    Unreached,
    /// Every chain of callers that runs goes on to a checkpoint.
    Read,
    Lost,
  };

  explicit Checkpoints(RuleContext &Context);

  Outcome above(const Function &Body);

private:
  /// What a function's direct callers do.
  struct Callers {
    Outcome Worst = Outcome::Unreached;
    /// Those that return with the error, and pass no checkpoint.
    std::vector<const Function *> HandingOn;
  };

  const Callers &callersOf(const Function &Callee);
  bool isOnlyInPrograms(const Function &Body) const;

  const CallGraph &Calls;
  ErrorFlow Flow;
  llvm::DenseMap<const Unit *, bool> IsOnlyInPrograms;
  std::map<const Function *, Callers> KnownCallers;
  llvm::DenseMap<const Function *, Outcome> KnownOutcomes;
};

} // namespace cudalint

#endif
