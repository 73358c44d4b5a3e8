// The rules: functions from the build model and the facts to findings.

#ifndef CUDALINT_RULES_RULE_H
#define CUDALINT_RULES_RULE_H

#include "cudalint/Build/BuildModel.h"
#include "cudalint/Source/SourceModel.h"

namespace cudalint {

class RuleContext;

struct Rule {
  llvm::StringLiteral Name;
  Severity DefaultLevel;
  bool IsOnByDefault;
  void (*Check)(RuleContext &);

  /// Its page in Markdown.
  StringRef page() const;
  /// The page's first sentence.
  std::string summary() const;
};

/// Sorted by name.
ArrayRef<Rule> allRules();
/// The error suggests the nearest name.
Expected<const Rule &> findRule(StringRef Name);

struct RuleOptions {
  /// The toolkits that must build the project.
  ArrayRef<Toolkit> Toolkits = allToolkits().take_back();
  /// The GPUs that must run it.
  std::vector<Arch> Gpus;
  /// Macros and functions that check a launch, from headers that are absent.
  std::vector<std::string> LaunchCheckers;
  /// The statement that fixes put after a launch; empty for the project's own.
  std::string LaunchCheckStatement;
};

/// Each rule reports a place once. The findings have their rule's name and its
/// default severity.
std::vector<Finding> runRules(ArrayRef<const Rule *> Rules,
                              const BuildModel &Builds,
                              const SourceModel &Sources,
                              const RuleOptions &Options);

} // namespace cudalint

#endif
