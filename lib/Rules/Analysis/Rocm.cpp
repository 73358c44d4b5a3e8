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
  if (IsForNvcc)
    return false;
  // Projects that began with CUDA keep its file names.
  StringRef Path = In.job().Path;
  if (Path.ends_with(".cu") && !In.job().HasUnknownFlags)
    return false;
  return IncludesOnlyHip(true) || IncludesOnlyHip(false) ||
         (Path.contains("/rocm/") &&
          In.facts().Files.front()->contents().contains("rocm/"));
}

} // namespace cudalint
