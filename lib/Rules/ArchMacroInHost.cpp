#include "RuleContext.h"

namespace cudalint {

void checkArchMacroInHost(RuleContext &Context) {
  for (const Unit &Each : Context.Sources.Units)
    for (Span Test : Each.Uses.ArchTestsInHost)
      Context.report(
          {Test, "__CUDA_ARCH__ is never defined when host code is compiled, "
                 "so this goes the same way on every GPU; ask "
                 "cudaDeviceGetAttribute for the compute capability instead"});
}

} // namespace cudalint
