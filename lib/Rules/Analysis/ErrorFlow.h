// Follows a pending launch error through a function and its callees.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_ERRORFLOW_H
#define CUDALINT_LIB_RULES_ANALYSIS_ERRORFLOW_H

#include "Analysis/CallGraph.h"
#include <deque>

namespace cudalint {

/// From PyTorch, Caffe, MXNet, RAPIDS and NVIDIA's samples, whose headers are
/// seldom part of a checkout.
inline constexpr llvm::StringLiteral WellKnownCheckers[] = {
    "C10_CUDA_KERNEL_LAUNCH_CHECK",
    "C10_HIP_KERNEL_LAUNCH_CHECK",
    "STD_CUDA_KERNEL_LAUNCH_CHECK",
    "CUDA_POST_KERNEL_CHECK",
    "MSHADOW_CUDA_POST_KERNEL_CHECK",
    "RAFT_CHECK_CUDA",
    "CUDF_CHECK_CUDA",
    "getLastCudaError",
    "printLastCudaError",
    "cutilCheckMsg",
    "CUT_CHECK_ERROR"};

/// What becomes of the error over all paths from some point. A path on which
/// another error is already being handled does not count.
struct Fate {
  /// Some path uses it.
  bool IsUsed = false;
  /// Some path hands it to the caller as the function's result.
  bool IsReturned = false;
  /// Some path clears it, and drops the result.
  bool IsCleared = false;
  /// Some path reads it, also in a callee, unless that checks its own launches.
  bool MeetsCheckpoint = false;
  /// Some path reads it, in whichever callee and for whichever launch.
  bool MayBeRead = false;
  /// Some path runs an algorithm of Thrust's in this very function.
  bool MeetsThrust = false;
  /// A path has a launch, or a call of CUDA's.
  bool UsesCuda = false;
  /// The nearest return that a path reaches with the error still unread.
  const FlowNode *Return = nullptr;
  /// Where a path clears it without using it, or ends the program.
  std::optional<Note> Loss;
  /// A call on the way that looks like a check, and is none.
  std::optional<Note> FalseCheck;

  bool isSeen() const { return IsUsed || IsReturned; }
  bool isAlwaysSeen() const { return isSeen() && !Return && !Loss; }
};

/// Whether a macro or function that the project does not define is known to
/// check the last error.
bool isKnownChecker(StringRef Name, const RuleOptions &Options);

class ErrorFlow {
public:
  /// A call at \p Supposed is taken to give the last error too.
  ErrorFlow(const CallGraph &Calls, const RuleOptions &Options,
            Span Supposed = {})
      : Calls(Calls), Options(Options), Supposed(Supposed) {}

  /// For an error that is pending once the flow node \p Start is done.
  Fate follow(Instance In, uint32_t Start);
  /// Whether the statement after the launch at \p Start uses the error on every
  /// path through it.
  bool isCheck(Instance In, uint32_t Start, const Follower &Next);

private:
  class Walk;
  using Key = std::pair<const void *, const void *>;
  /// A function, or all of many that a call may mean.
  struct Summarized {
    Instance One;
    const CallGraph::Callees *Many = nullptr;

    Key key() const { return Many ? Key(Many, nullptr) : Key(One.key()); }
    Instance first() const { return Many ? Many->Targets.front() : One; }
  };
  struct Dependents {
    SmallVector<Summarized, 2> Readers;
    unsigned Changes = 0;
    bool IsStale = false;
  };

  /// For an error that is pending when the function is called. It is valid
  /// until the next summary is asked for.
  const Fate &summary(Summarized Callee);
  /// What a call does that may mean any of them.
  Fate combine(const CallGraph::Callees &Found);
  /// Makes the summary anew. If it changes, those that lean on it are stale.
  void summarize(Summarized Callee);

  const CallGraph &Calls;
  const RuleOptions &Options;
  Span Supposed;
  llvm::DenseMap<Key, Fate> Summaries;
  /// The functions that are being summarised, the innermost last.
  std::vector<Summarized> Stack;
  /// These two last only for the outermost call. With them, it does not matter
  /// at which function a cycle of calls is entered.
  llvm::DenseMap<Key, Dependents> OfSummary;
  std::deque<Summarized> Stale;
};

} // namespace cudalint

#endif
