// Judges every launch: is its error used here, by the callers, or not at all?

#ifndef CUDALINT_LIB_RULES_ANALYSIS_LAUNCHVERDICTS_H
#define CUDALINT_LIB_RULES_ANALYSIS_LAUNCHVERDICTS_H

#include "Analysis/CallGraph.h"

namespace cudalint {

/// One launch in the text, however many units and macro uses expand it.
struct LaunchVerdict {
  /// From the best to the worst.
  enum class Kind { Checked, CheckedByCallers, Unchecked };

  struct Expansion {
    Instance In;
    const Launch *Facts = nullptr;
    /// The launch's flow node.
    uint32_t Node = 0;
  };

  /// The worst among its expansions.
  Kind Result = Kind::Checked;
  /// The path that shows it.
  std::vector<Note> Notes;
  std::vector<Expansion> Expansions;
  /// One in which the statement after it is proven to check.
  std::optional<Expansion> Example;
  /// The program clears the error, and so may expect one.
  bool IsCleared = false;
  /// It is unchecked, but its function or some caller goes on to read the
  /// error. Only a run on the whole project tells.
  bool MayBeReadLater = false;
  /// Its function is called only from branches of `#if` that were not taken.
  bool LacksCallers = false;
  /// It is unchecked, but some direct caller reads the error.
  bool HasReadingCaller = false;
  /// It is unchecked, and some direct caller has C linkage.
  bool HasCallerForC = false;

  const Launch &launch() const { return *Expansions.front().Facts; }
};

class LaunchVerdicts {
public:
  explicit LaunchVerdicts(RuleContext &Context);

  /// By the launch's place.
  const std::map<Span, LaunchVerdict> &all() const { return Verdicts; }

private:
  std::map<Span, LaunchVerdict> Verdicts;
};

/// Those of the \p Unchecked launches that would be checked if the call at
/// \p Supposed gave the last error too.
std::vector<const LaunchVerdict *>
checkedSupposing(RuleContext &Context, Span Supposed,
                 ArrayRef<const LaunchVerdict *> Unchecked);

} // namespace cudalint

#endif
