// The rules of one makefile.

#ifndef CUDALINT_BUILD_MAKE_RULES_H
#define CUDALINT_BUILD_MAKE_RULES_H

#include "Syntax.h"
#include "llvm/ADT/StringSet.h"
#include <deque>

namespace cudalint::make {

/// What one line says of all its targets.
struct Rule {
  /// Order-only prerequisites follow a `|`.
  Text Prerequisites;
  /// For a static pattern rule, the pattern of its targets.
  Text TargetPattern;
  std::vector<const RecipeLine *> Recipe;
  /// Points nowhere for a built-in rule.
  Span Where;
  bool IsDoubleColon = false;
  bool ExpandsAgain = false;
};

struct ExplicitTarget {
  Text Name;
  SmallVector<const Rule *, 2> Rules;
};

struct PatternRule {
  Text Pattern;
  const Rule *Body = nullptr;
};

class RuleBase {
public:
  /// Records `Targets : Rest`. The caller adds the recipe to the result.
  Rule &add(const Text &Targets, Text Rest, Span Where);
  /// Call once everything is read: turns suffix rules into pattern rules, and
  /// drops the pattern rules that later ones replace.
  void finish();

  const ExplicitTarget *find(StringRef Name) const;
  /// In the order of the makefile, without special targets such as `.PHONY`.
  ArrayRef<const ExplicitTarget *> targets() const { return Ordered; }
  /// In the order that make tries them.
  ArrayRef<PatternRule> patterns() const { return Patterns; }
  bool isPhony(StringRef Name) const { return Phony.contains(Name); }
  bool isPrerequisite(StringRef Name) const { return Needed.contains(Name); }
  bool usesOneShell() const { return UsesOneShell; }

private:
  bool readSpecialTarget(StringRef Name, const Rule &Line);
  bool convertSuffixRule(const ExplicitTarget &Target);

  std::deque<Rule> Lines;
  llvm::StringMap<ExplicitTarget> Explicit;
  std::vector<const ExplicitTarget *> Ordered;
  std::vector<PatternRule> Patterns;
  llvm::StringSet<> Phony;
  llvm::StringSet<> Needed;
  llvm::StringSet<> Suffixes;
  bool UsesOneShell = false;
  bool ExpandsAgain = false;
};

/// The words of \p List, without the `./` that make drops from a name.
std::vector<Text> fileNames(const Text &List);

/// The variables and rules that make starts with.
const Program &builtInMakefile();

} // namespace cudalint::make

#endif
