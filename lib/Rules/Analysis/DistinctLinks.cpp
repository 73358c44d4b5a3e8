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
  // The keys of both sets point into vectors, whose elements do not move.
  llvm::DenseSet<ArrayRef<const Target *>> Seen;
  for (const Build &Project : Context.Builds.Builds)
    for (const Configuration &Variant : Project.Configurations)
      for (const auto &Output : Variant.Targets)
        if (Output->Type != Target::Kind::Objects)
          if (std::vector<const Target *> Parts = Variant.linkedParts(*Output);
              Seen.insert(Parts).second)
            All.push_back({{Project, Variant, *Output}, std::move(Parts)});

  llvm::DenseMap<const Target *, std::vector<const Unit *>> OfTarget;
  llvm::DenseSet<ArrayRef<const Unit *>> SeenUnits;
  for (const Link &Each : All) {
    std::vector<const Unit *> Units;
    for (const Target *Part : Each.Parts) {
      auto [Known, IsNew] = OfTarget.try_emplace(Part);
      if (IsNew)
        Known->second = unitsOf(*Part, Context.Sources);
      llvm::append_range(Units, Known->second);
    }
    if (SeenUnits.insert(Units).second)
      UnitLists.push_back(std::move(Units));
  }
}

} // namespace cudalint
