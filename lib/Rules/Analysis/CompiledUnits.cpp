#include "Analysis/CompiledUnits.h"

namespace cudalint {

CompiledUnits::CompiledUnits(RuleContext &Context) {
  for (const Build &Project : Context.Builds.Builds) {
    llvm::DenseMap<const SourceFile *, const Configuration *> FirstOfFile;
    for (TargetInBuild In : Project.distinctTargets())
      for (const Compile &Step : In.Output.Compiles)
        for (const Unit *Facts : Context.Sources.unitsOf(Step))
          if (FirstOfFile.try_emplace(Facts->Files.front(), &In.Variant)
                  .first->second == &In.Variant)
            Units.push_back({In, Step, *Facts});
  }
}

} // namespace cudalint
