#include "Analysis/CompiledUnits.h"
#include "llvm/ADT/SetOperations.h"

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

llvm::DenseSet<const Unit *> unitsOfGuesses(const RuleContext &Context) {
  llvm::DenseSet<const Unit *> Guessed, Offered;
  Offered.insert_range(Context.Sources.DefaultUnits);
  for (const Build &Project : Context.Builds.Builds)
    for (TargetInBuild In : Project.distinctTargets()) {
      // Either answer to a configure script's probe is as likely.
      bool IsGuess =
          Project.System == BuildSystem::Python &&
          llvm::any_of(In.Variant.Assumptions, [](const Assumption &Each) {
            return Each.Type == Assumption::Kind::Condition;
          });
      for (const Compile &Step : In.Output.Compiles)
        (IsGuess ? Guessed : Offered)
            .insert_range(Context.Sources.unitsOf(Step));
    }
  llvm::set_subtract(Guessed, Offered);
  return Guessed;
}

} // namespace cudalint
