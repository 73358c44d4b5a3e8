#include "RuleContext.h"
#include "cudalint/Cuda/ApiTables.h"

namespace cudalint {

void checkNvrtcHostHeader(RuleContext &Context) {
  for (const Unit &Each : Context.Sources.Units) {
    for (const RuntimeInclude &Include : Each.Uses.RuntimeIncludes) {
      std::string Other = deviceHeaderFor(Include.Header).value_or("").str();
      Finding Found{
          Include.Where,
          "NVRTC has no host headers, so at run time it stops with 'cannot "
          "open source file \"" +
              Include.Header + "\"'; " +
              (Other.empty() ? "" : "include <" + Other + ">, or ") +
              "put this under '#ifndef __CUDACC_RTC__'",
          {{Include.Compiler, "the source goes to NVRTC here"}}};
      if (!Other.empty() && Include.Where.text() == Include.Header)
        Found.Remedy =
            Fix{false,
                "include " + Other,
                {{Include.Where, Other}},
                "libcu++'s names are in cuda::std, and NVRTC needs the "
                "toolkit's include folders among its options."};
      Context.report(std::move(Found));
    }
  }
}

} // namespace cudalint
