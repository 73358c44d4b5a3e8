// The rules: functions from the build model and the facts to findings.

#ifndef CUDALINT_RULES_RULE_H
#define CUDALINT_RULES_RULE_H

#include "cudalint/Build/BuildModel.h"
#include "cudalint/Core/IgnoreRules.h"
#include "cudalint/Cuda/Releases.h"
#include "cudalint/Source/SourceAnalyzer.h"
#include "cudalint/Source/SourceModel.h"

namespace cudalint {

class Focus;
class RuleContext;

/// What the driver must know of a rule.
enum RuleTrait : unsigned {
  /// Its findings may be right for only some toolkits.
  DependsOnToolkit = 1 << 0,
  /// It says nothing unless GPUs are named.
  NeedsGpus = 1 << 1,
  /// A finding belongs to the file of its first note too.
  IsCausedAtNote = 1 << 2,
  /// Its findings may be right for only some releases of PyTorch.
  DependsOnTorch = 1 << 3,
  /// The code is right as its author runs it, and would fail for others.
  IsPrecaution = 1 << 4,
};

/// What a rule's file gives.
struct RuleSteps {
  /// Runs on the project's builds, and on the units that have been read.
  void (*Judge)(RuleContext &) = nullptr;
  /// Runs before that, in a worker, on each unit.
  FactReader Reader;
  unsigned Traits = 0;
};

struct Rule {
  llvm::StringLiteral Name;
  Severity DefaultLevel;
  bool IsOnByDefault;
  /// `port` runs the rules that stop something.
  Stage Stops;
  const RuleSteps *Steps;

  bool has(RuleTrait Trait) const { return Steps->Traits & Trait; }
  /// Its page in Markdown.
  StringRef page() const;
  /// The page's first sentence.
  std::string summary() const;
};

/// Sorted by name.
ArrayRef<Rule> allRules();
/// Those of all rules, in the order of RuleFacts.
ArrayRef<FactReader> allReaders();
/// The error suggests the nearest name.
Expected<const Rule &> findRule(StringRef Name);

/// An entry of the setting `banned`.
struct Ban {
  WatchedName Of;
  std::string Message;
  /// Where it is allowed.
  std::vector<PathPattern> Except;
};

struct RuleOptions {
  /// The toolkits that must build the project.
  ArrayRef<Toolkit> Toolkits = allToolkits().take_back();
  /// The GPUs that must run it.
  std::vector<Arch> Gpus;
  /// Macros and functions that check a launch, from headers that are absent.
  std::vector<std::string> LaunchCheckers;
  /// The statement that fixes put after a launch; empty for the project's own.
  std::string LaunchCheckStatement;
  /// Toolkits is the user's or the machine's, and no default.
  bool AreToolkitsChosen = false;
  Releases Tools;
  /// Where a fix may send a build for its toolkit.
  std::string ToolkitRoot = "/usr/local/cuda";
  /// The user wants it to run here, whatever other machines it was meant for.
  bool IsPorting = false;
  std::vector<Ban> Bans;
  /// The PyTorch of Tools is the user's, and no default.
  bool IsTorchChosen = false;
};

/// Each rule reports a place once. The findings have their rule's name and its
/// default severity. \p Subjects gets what the rules account for. \p Files
/// gives the project's style to the fixes. Findings outside \p Wanted may be
/// left out, or be wrong.
std::vector<Finding> runRules(ArrayRef<const Rule *> Rules,
                              const BuildModel &Builds,
                              const SourceModel &Sources,
                              const RuleOptions &Options, FileStore &Files,
                              std::vector<Subject> &Subjects, Focus &Wanted);

} // namespace cudalint

#endif
