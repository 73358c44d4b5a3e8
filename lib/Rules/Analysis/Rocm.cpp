#include "Analysis/Rocm.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

/// Its headers may hide HIP's behind a macro of the build.
static bool callsOnlyHip(const SourceFile &Source) {
  auto Names = [&](StringRef Prefix, bool MustCall) {
    return llvm::any_of(
        llvm::drop_begin(llvm::split(Source.contents(), Prefix)),
        [&](StringRef Rest) {
          return !Rest.empty() && llvm::isUpper(Rest.front()) &&
                 (!MustCall || Rest.drop_while(isNameChar).starts_with("("));
        });
  };
  return (Names("(hip", true) || Names(" hip", true)) && !Names("cuda", false);
}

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
  if (Path.ends_with(".cu") && !Path.ends_with(".hip.cu") &&
      In.flags().Lang == Language::Cuda && !In.job().HasUnknownFlags)
    return false;
  return IncludesOnlyHip(true) || IncludesOnlyHip(false) ||
         callsOnlyHip(*In.facts().Files.front()) ||
         (Path.contains("/rocm/") &&
          In.facts().Files.front()->contents().contains("rocm/"));
}

} // namespace cudalint
