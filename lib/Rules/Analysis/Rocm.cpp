#include "Analysis/Rocm.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"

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
  StringRef Path = In.job().Path;
  if (IsForNvcc)
    return false;
  // Projects that began with CUDA keep its file names.
  if (Path.ends_with(".cu"))
    return In.job().HasUnknownFlags && Path.contains("/rocm/") &&
           containsAny(In.facts().Files.front()->contents(),
                       {"rocm/", "hip/hip_"});
  return IncludesOnlyHip(true) || IncludesOnlyHip(false);
}

} // namespace cudalint
