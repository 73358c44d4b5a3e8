#include "Analysis/DistinctLinks.h"

namespace cudalint {

static std::vector<const Unit *> unitsOf(const Target &Output,
                                         const SourceModel &Sources) {
  std::vector<const Unit *> Units;
  for (const Compile &Step : Output.Compiles) {
    llvm::append_range(Units, Sources.unitsOf(Step));
    llvm::append_range(Units, Sources.SupposedOfCompile.lookup(&Step));
  }
  return Units;
}

DistinctLinks::DistinctLinks(RuleContext &Context) {
  llvm::DenseMap<const Target *, std::vector<const Unit *>> OfTarget;
  auto UnitsOf = [&](const Target &Part) -> ArrayRef<const Unit *> {
    auto [Known, IsNew] = OfTarget.try_emplace(&Part);
    return IsNew ? Known->second = unitsOf(Part, Context.Sources)
                 : Known->second;
  };
  // In a run on a few sources, only their links can matter.
  auto Matters = [&](const Configuration &Variant) {
    return Context.Wanted.isWhole() ||
           llvm::any_of(Variant.Targets, [&](const auto &Output) {
             return !UnitsOf(*Output).empty();
           });
  };
  // The keys of both sets point into vectors, whose elements do not move.
  llvm::DenseSet<ArrayRef<const Target *>> Seen;
  for (const Build &Project : Context.Builds.Builds)
    for (const Configuration &Variant :
         llvm::make_filter_range(Project.Configurations, Matters))
      for (const auto &Output : Variant.Targets)
        if (Output->Type != Target::Kind::Objects)
          if (std::vector<const Target *> Parts = Variant.linkedParts(*Output);
              Seen.insert(Parts).second)
            All.push_back({{Project, Variant, *Output}, std::move(Parts)});

  llvm::DenseSet<ArrayRef<const Unit *>> SeenUnits;
  for (const Link &Each : All) {
    std::vector<const Unit *> Units;
    for (const Target *Part : Each.Parts)
      llvm::append_range(Units, UnitsOf(*Part));
    if (SeenUnits.insert(Units).second)
      UnitLists.push_back(std::move(Units));
  }
}

} // namespace cudalint
