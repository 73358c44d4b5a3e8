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
        Cuda |= Each.Where.text().starts_with("cu");
      }
    return Hip && !Cuda;
  };
  // HIP also runs on top of CUDA.
  bool IsForNvcc = !In.job().Archs.empty() ||
                   llvm::any_of(In.flags().Defines, [](StringRef Each) {
                     return Each.starts_with("__HIP_PLATFORM_NV");
                   });
  return !IsForNvcc && !StringRef(In.job().Path).ends_with(".cu") &&
         (IncludesOnlyHip(true) || IncludesOnlyHip(false));
}

} // namespace cudalint
