#include "Analysis/Rocm.h"
#include "SourceRule.h"

namespace cudalint {

bool isForRocm(Code &In) {
  auto IncludesOnlyHip = [&](bool InOwnText) {
    bool Hip = false, Cuda = false;
    for (const ForeignInclude &Each : In.directives().Includes)
      if ((!InOwnText || Each.Where.File->path() == In.job().Path) &&
          !In.isDoubtful(Each)) {
        Hip |= Each.Where.text().starts_with("hip/hip_runtime");
        Cuda |= Each.Where.text().starts_with("cuda");
      }
    return Hip && !Cuda;
  };
  return !StringRef(In.job().Path).ends_with(".cu") &&
         (IncludesOnlyHip(true) || IncludesOnlyHip(false));
}

} // namespace cudalint
