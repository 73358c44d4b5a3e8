// Runs a build reader once for the default build, then once for each switch or
// undecided condition that it meets.

#ifndef CUDALINT_BUILD_EXPLORER_H
#define CUDALINT_BUILD_EXPLORER_H

#include "cudalint/Build/BuildModel.h"
#include "cudalint/Core/FileStore.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringSet.h"
#include <map>

namespace cudalint {

enum class Platform { Linux, Windows, MacOS };

struct BuildOptions {
  ArrayRef<Toolkit> Toolkits = allToolkits().take_back();
  /// The user's `-D NAME=VALUE`. These are never varied.
  std::map<std::string, std::string, std::less<>> Variables;

  /// For a build that a script or a preset starts: where, and with what.
  Span StartedAt;
  std::map<std::string, Text, std::less<>> Arguments;
  std::map<std::string, Text, std::less<>> Environment;
  Platform System = Platform::Linux;

  /// Toolkits is the user's choice, and no default.
  bool AreToolkitsChosen = false;
  /// The project's makefiles. Many that are too large to explore share a
  /// budget.
  size_t Makefiles = 1;
  /// Processes that may read variants at once. It does not change the result.
  unsigned Jobs = 1;
};

/// One run of a reader: what it is to assume, and what it met.
class Scenario {
public:
  /// What decides which other runs there are.
  struct Record {
    bool UsedToolkit = false;
    /// The reader now knows more, which may change all later runs.
    bool HasLearnt = false;
    size_t Cost = 0;
    std::vector<Assumption> Offers;
    /// The variables that are compared with the name of a GPU or a toolkit.
    std::set<std::string> Menus;
    std::set<Span> Failures;
  };

  Scenario(const BuildOptions &Options, const Toolkit &Nvcc,
           ArrayRef<Assumption> Assumptions, Build &Result);

  /// The toolkit that a version test must follow. A build that never asks is
  /// read once for a whole range of toolkits.
  const Toolkit &toolkit();
  /// Nothing unless only some releases have that file.
  std::optional<bool> toolkitHas(StringRef Path);

  /// The variables that the user sets in this run: `-D`, and assumed switches.
  /// A value that is Text::UnknownChar stands for whatever the user likes.
  const std::map<std::string, std::string, std::less<>> &variables() const {
    return Variables;
  }

  const BuildOptions &options() const { return Options; }
  Platform platform() const { return System; }
  /// Whether nothing is assumed.
  bool isDefault() const { return Assumptions.empty(); }

  /// What the user, or the script that starts the build, sets \p Name to.
  std::optional<Text> given(StringRef Name, Span Where) const;
  /// Likewise, and asks for another run in which it is set.
  std::optional<Text> getenv(StringRef Name, Span Where);
  /// Asks for another run on that system.
  void offerPlatform(Platform Other, Span Where);
  /// Asks for a run on each system that the file of \p Where names.
  void offerPlatformsNamedAround(Span Where);

  /// Asks for another run in which the user sets \p Name to \p Value.
  void offerSwitch(StringRef Name, StringRef Value, Span Where,
                   bool IsGoal = false);
  /// Notes that the build compares the variable \p Name with \p Literal.
  void noteChoice(StringRef Name, StringRef Literal);

  /// Answers a condition that cannot be evaluated, and asks for another run
  /// with the other answer. Conditions with one \p Key get one answer.
  /// \p Traits are those of the unknown value, and \p Against is the text that
  /// it is compared with, if any.
  bool decide(StringRef Key, bool Likely, Span Where, uint8_t Traits = 0,
              StringRef Against = {});

  /// The build stops here with an error. The reader goes on regardless: a
  /// configuration is dropped only for an error that its parent does not have.
  void fail(Span Where) { Met.Failures.insert(Where); }

  /// Counts the steps of this run. No more variants of a build are read once
  /// they have cost too much.
  void charge(size_t Steps) { Met.Cost += Steps; }
  /// As Record::HasLearnt.
  void noteLearning() { Met.HasLearnt = true; }

  void addGap(Gap Skipped) { Result.Gaps.insert(std::move(Skipped)); }
  /// With no place, it is listed with the build's first file.
  void addGap(Span Where, const Twine &Reason) {
    addGap(Where ? Gap::at(Where, Reason) : Gap{Result.Path, 1, Reason.str()});
  }
  void addFile(StringRef Path) { Result.Files.insert(Path.str()); }
  /// As Build::Scripts.
  void addScript(const SourceFile &File) {
    if (!llvm::is_contained(Result.Scripts, &File))
      Result.Scripts.push_back(&File);
  }
  void addProgram(const OtherProgram &Started) {
    Result.OtherPrograms.insert(Started);
  }
  void observe(Sighting Seen);

private:
  friend class VariantRuns;

  const BuildOptions &Options;
  const Toolkit &Nvcc;
  ArrayRef<Assumption> Assumptions;
  Build &Result;
  std::map<std::string, std::string, std::less<>> Variables;
  Platform System;
  llvm::SmallPtrSet<const SourceFile *, 2> SearchedForPlatforms;
  llvm::StringMap<bool> Answers;
  Record Met;
};

/// The work that a reader may do on one input, in steps of about a simple
/// command each, so that its results do not depend on the machine.
class StepBudget {
public:
  /// \p Subject is what takes the steps: "this makefile".
  StepBudget(size_t Limit, StringRef Subject)
      : Limit(Limit), Subject(Subject) {}

  /// False once it is spent. The first time, \p Where is listed as incomplete.
  bool spend(size_t Count, Scenario &Run, Span Where) {
    bool WasSpent = isSpent();
    Used += Count;
    if (!WasSpent && isSpent())
      Run.addGap(Where,
                 Subject + " takes too many steps; the rest was not read");
    return !isSpent();
  }
  /// For another limit, which has been listed already.
  void exhaust() { Used += Limit + 1; }
  bool isSpent() const { return Used > Limit; }
  size_t used() const { return Used; }

private:
  size_t Limit;
  StringRef Subject;
  size_t Used = 0;
};

/// Evaluates the build from the start. It must depend on nothing but the
/// project's files and the scenario.
using Evaluator = function_ref<std::vector<Target>(Scenario &)>;

/// With \p Files, variants may be evaluated in other processes, where all is
/// lost that \p Evaluate does not return or tell its scenario.
Build explore(BuildSystem System, StringRef Path, const BuildOptions &Options,
              Evaluator Evaluate, FileStore *Files = nullptr);

} // namespace cudalint

#endif
