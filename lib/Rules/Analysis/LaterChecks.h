// A launch that no caller is sure to check may still be followed by code that
// reads the last error: another launch's check, or one on some paths.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_LATERCHECKS_H
#define CUDALINT_LIB_RULES_ANALYSIS_LATERCHECKS_H

#include "Analysis/ErrorFlow.h"

namespace cudalint {

/// The units whose callers say nothing of how the product checks.
class TestUnits {
public:
  bool contains(const Unit &In);

private:
  llvm::DenseMap<const Unit *, bool> Known;
};

class LaterChecks {
public:
  LaterChecks(RuleContext &Context, const CallGraph &Calls, ErrorFlow &Flow,
              TestUnits &Tests)
      : Context(Context), Calls(Calls), Flow(Flow), Tests(Tests) {}

  /// Whether some chain of callers may read an error that \p Launcher leaves.
  bool mayReadAfter(const Function &Launcher);

private:
  struct Callers {
    bool MayRead = false;
    std::vector<const Function *> HandingOn;
  };

  const Callers &callersOf(const Function &Callee);
  bool isExported(const Function &Body) const;
  bool exportsLastError();
  bool buildsReadingObject(const Function &Body);

  RuleContext &Context;
  const CallGraph &Calls;
  ErrorFlow &Flow;
  TestUnits &Tests;
  std::map<const Function *, Callers> KnownCallers;
  llvm::DenseMap<const Function *, bool> KnownAnswers;
  std::optional<bool> ExportsLastError;
  llvm::StringMap<std::vector<const Function *>> MethodsOfClass;
};

} // namespace cudalint

#endif
