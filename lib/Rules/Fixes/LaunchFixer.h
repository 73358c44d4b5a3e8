// Chooses the check to put after a launch.

#ifndef CUDALINT_LIB_RULES_FIXES_LAUNCHFIXER_H
#define CUDALINT_LIB_RULES_FIXES_LAUNCHFIXER_H

#include "Analysis/LaunchVerdicts.h"

namespace cudalint {

class LaunchFixer {
public:
  explicit LaunchFixer(RuleContext &Context);

  std::optional<Fix> addCheck(const LaunchVerdict &Unchecked) const;

private:
  /// A statement that the project puts after its launches.
  struct Habit {
    const Follower *Check = nullptr;
    /// The launch that Check follows.
    const Launch *Example = nullptr;
    unsigned Count = 0;
  };

  bool fits(const Habit &Own, const LaunchVerdict &Unchecked) const;
  bool isInPythonExtension(const LaunchVerdict &Unchecked) const;
  std::optional<Fix> selfContainedCheck(const LaunchVerdict &Unchecked,
                                        const LaunchStatement &Place) const;

  const RuleContext &Context;
  /// The most frequent first.
  std::vector<Habit> Habits;
  /// The packages that have a source which includes Python's headers.
  std::vector<StringRef> ExtensionFolders;
  /// Some launch may be recorded into a graph, where waiting is an error.
  bool CapturesStreams = false;
};

} // namespace cudalint

#endif
