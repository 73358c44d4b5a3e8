#include "Audience.h"
#include "Product.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/SetOperations.h"

namespace cudalint {

/// A library of headers has no target that compiles anything.
static bool mayOfferHeaders(const Build &Project) {
  return llvm::any_of(Project.Scripts, [](const SourceFile *Script) {
    return Script->contents().contains("INTERFACE") ||
           Script->contents().contains_insensitive("install");
  });
}

Audience::Audience(const SourceModel &Sources, const BuildModel &Builds,
                   StringRef Root)
    : Root(Root) {
  llvm::DenseSet<const SourceFile *> Offered;
  bool HasOwnProgram = false;
  for (const Build &Project : Builds.Builds) {
    for (TargetInBuild In : Project.distinctTargets()) {
      SmallVector<const Unit *> Units;
      for (const Compile &Step : In.Output.Compiles)
        llvm::append_range(Units, Sources.unitsOf(Step));
      bool IsPrivate =
          In.Output.Type == Target::Kind::Executable ||
          (In.Output.Type == Target::Kind::SharedLibrary &&
           llvm::any_of(Units, std::mem_fn(&Unit::IncludesPython)));
      for (const Unit *Each : Units) {
        const SourceFile *Source = Each->Files.front();
        (IsPrivate ? Private : Offered).insert(Source);
        HasOwnProgram =
            HasOwnProgram || (IsPrivate && !Each->LaunchPositions.empty() &&
                              trialAround(Root, Source->path()).empty());
      }
    }
  }
  IsOnlyProgram = HasOwnProgram && Offered.empty() &&
                  llvm::none_of(Builds.Builds, mayOfferHeaders);
  llvm::set_subtract(Private, Offered);
}

bool Audience::mayInclude(StringRef Path) const {
  return !IsOnlyProgram && isInIncludeFolder(Root, Path);
}

} // namespace cudalint
