#include "Analysis/Links.h"

namespace cudalint {

std::vector<TargetInBuild> allLinks(const BuildModel &Builds) {
  std::vector<TargetInBuild> Links;
  std::set<std::vector<const Target *>> Seen;
  for (const Build &Project : Builds.Builds)
    for (const Configuration &Variant : Project.Configurations)
      for (const auto &Output : Variant.Targets)
        if ((Output->Type == Target::Kind::Executable ||
             Output->Type == Target::Kind::SharedLibrary) &&
            !Project.StartedAt &&
            Seen.insert(Variant.linkedParts(*Output)).second)
          Links.push_back({Project, Variant, *Output});
  return Links;
}

} // namespace cudalint
