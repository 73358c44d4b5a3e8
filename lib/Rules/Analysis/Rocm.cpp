#include "Analysis/Rocm.h"
#include "SourceRule.h"

namespace cudalint {

bool isForRocm(Code &In) {
  auto Includes = [&](StringRef Start) {
    return llvm::any_of(
        In.directives().Includes, [&](const ForeignInclude &Each) {
          return Each.Where.File->path() == In.job().Path &&
                 Each.Where.text().starts_with(Start) && !In.isDoubtful(Each);
        });
  };
  return !StringRef(In.job().Path).ends_with(".cu") &&
         Includes("hip/hip_runtime") && !Includes("cuda");
}

} // namespace cudalint
