#include "Fixes/ApiFixes.h"
#include "RuleContext.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

using Kind = RemovedApi::Kind;

static std::string explain(const RemovedUse &Use, const RemovedApi &Row) {
  if (Row.isWarpOperation())
    return llvm::formatv("'{0}' without a mask does not exist on 7.0 and later "
                         "GPUs, so the build for sm_{1} stops; {2}",
                         Use.Name, Use.Target, Row.Advice);
  StringRef Failure = Row.Type == Kind::Header ? "No such file or directory"
                      : !Row.Scope.empty()     ? "has no member"
                      : Row.Type == Kind::Signature ? "too few arguments"
                      : Row.Type == Kind::Template  ? "is not a template"
                                                    : "is undefined";
  if (Row.Arguments.contains('i'))
    Failure = "no suitable constructor exists";
  return llvm::formatv(
      "'{0}{1}' {2} in CUDA {3}.{4}, so the build stops with \"{5}\"; {6}",
      Row.Scope.empty() ? "" : Row.Scope.str() + "::", Use.Name,
      Row.Type == Kind::Signature ? "changed its arguments" : "was removed",
      Row.Since / 1000, Row.Since % 1000 / 10, Failure, Row.Advice);
}

/// With NVTX 3's folder on the include path, the old names find its headers.
static bool searchesNvtx3(const BuildModel &Builds) {
  for (const Build &Project : Builds.Builds)
    for (const Configuration &Variant : Project.Configurations)
      for (const auto &Output : Variant.Targets)
        if (Output->Where && Output->Where.File->contents().contains("/nvtx3"))
          return true;
  return false;
}

void checkApiRemoved(RuleContext &Context) {
  unsigned Oldest = Context.Options.Toolkits.front().versionMacro();
  for (const Unit &Each : Context.Sources.Units) {
    for (const RemovedUse &Use : Each.Uses.Removed) {
      const RemovedApi &Row = removedApis()[Use.Row];
      if ((Each.Uses.NewestCuda < Row.Since && !Row.isWarpOperation()) ||
          Context.hasReported(Use.Where) ||
          (Use.Name.starts_with("nvToolsExt") && searchesNvtx3(Context.Builds)))
        continue;
      Context.report(
          {Use.Where, explain(Use, Row), {}, replaceRemoved(Use, Oldest)});
    }
  }
}

} // namespace cudalint
