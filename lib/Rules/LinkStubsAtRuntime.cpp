#include "Analysis/CudaCompiles.h"
#include "Analysis/Links.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

static Finding onLoadPath(Span Where, StringRef Path) {
  return {Where, ("the toolkit's stubs are in " + Path +
                  ", so the program may load the stub in place of the driver "
                  "and fail with \"CUDA driver is a stub library\"; use that "
                  "folder only to link")
                     .str()};
}

void checkLinkStubsAtRuntime(RuleContext &Context) {
  for (TargetInBuild In : allLinks(Context.Builds)) {
    for (const Text &Folder : In.Output.RuntimePaths) {
      Finding Found = onLoadPath(stubsIn(Folder), "the run-time search path");
      noteConfiguration(In.Variant, Found);
      Context.report(std::move(Found));
    }
  }
  for (const Build &Project : Context.Builds.Builds)
    for (const Sighting &Seen : Project.Sightings)
      if (Seen.Type == Sighting::Kind::StubsOnLoadPath)
        Context.report(onLoadPath(Seen.Where, "the image's LD_LIBRARY_PATH"));

  for (const Unit &Each : Context.Sources.Units) {
    for (const auto &[Name, Where] : Each.OpenedStubs) {
      Finding Found{
          Where,
          llvm::formatv(
              "{0} is the name for linking, which may be missing or be the "
              "toolkit's stub; open {0}.1, which the driver installs",
              Name)};
      if (Where.text() == "\"" + Name + "\"")
        Found.Remedy = Fix{/*IsSafe=*/true,
                           "open the driver's own file",
                           {{Where, "\"" + Name + ".1\""}}};
      Context.report(std::move(Found));
    }
  }
}

} // namespace cudalint
