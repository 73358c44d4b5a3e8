#include "Analysis/CompiledUnits.h"

namespace cudalint {

CompiledUnits::CompiledUnits(RuleContext &Context) {
  for (const Build &Project : Context.Builds.Builds) {
    llvm::DenseMap<const SourceFile *, const Configuration *> FirstOfFile;
    llvm::DenseSet<const Target *> Seen;
    auto Add = [&](TargetInBuild In, const Compile &Step) {
      for (const Unit *Facts : Context.Sources.unitsOf(Step))
        if (FirstOfFile.try_emplace(Facts->Files.front(), &In.Variant)
                .first->second == &In.Variant)
          Units.push_back({In, Step, *Facts});
    };
    for (const Configuration &Variant : Project.Configurations)
      for (const auto &Output : Variant.Targets)
        if (Seen.insert(Output.get()).second)
          for (const Compile &Step : Output->Compiles)
            Add({Project, Variant, *Output}, Step);
  }
}

} // namespace cudalint
