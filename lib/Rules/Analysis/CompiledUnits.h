// Pairs each compile with the units that were analysed with just its flags.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_COMPILEDUNITS_H
#define CUDALINT_LIB_RULES_ANALYSIS_COMPILEDUNITS_H

#include "RuleContext.h"
#include "cudalint/Build/BuildEditor.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint {

struct CompiledUnit {
  TargetInBuild In;
  const Compile &Step;
  const Unit &Facts;
};

class CompiledUnits {
public:
  explicit CompiledUnits(RuleContext &Context);

  /// Each file as the first configuration of each build has it. Under later
  /// switches, a compile may only have been given a unit like its own.
  ArrayRef<CompiledUnit> all() const { return Units; }

private:
  std::vector<CompiledUnit> Units;
};

/// The units that are compiled only if an open condition of a setup.py goes
/// the unlikely way, in files that are also compiled without that.
llvm::DenseSet<const Unit *> unitsOfGuesses(const RuleContext &Context);

} // namespace cudalint

#endif
