#include "Analysis/DistinctLinks.h"

namespace cudalint {

DistinctLinks::DistinctLinks(RuleContext &Context) {
  std::set<std::vector<const Target *>> Seen;
  for (const Build &Project : Context.Builds.Builds)
    for (const Configuration &Variant : Project.Configurations)
      for (const auto &Output : Variant.Targets)
        if (Output->Type != Target::Kind::Objects)
          if (auto [Parts, IsNew] = Seen.insert(Variant.linkedParts(*Output));
              IsNew)
            All.push_back({{Project, Variant, *Output}, *Parts});
}

} // namespace cudalint
