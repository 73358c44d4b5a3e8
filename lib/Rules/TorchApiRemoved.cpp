#include "Analysis/CompiledUnits.h"
#include "Removed/RemovedUses.h"
#include "SourceRule.h"

namespace cudalint {

using RowKind = RemovedApi::Kind;

namespace {

struct Facts {
  std::vector<RemovedUse> Uses;
  /// Lua's Torch has TH and THC too, and keeps them.
  bool IncludesATen = false;
  bool IncludesGlog = false;
};

} // namespace

static Facts read(Code &In) {
  Facts Found;
  bool IncludesTH = false;
  for (const ForeignInclude &Each : In.directives().Includes) {
    Found.IncludesATen |= isTorchHeader(Each.Where.text());
    Found.IncludesGlog |= Each.Where.text().starts_with("glog/");
    IncludesTH |= Each.Where.text().starts_with("TH/") ||
                  Each.Where.text().starts_with("THC/");
  }
  if (Found.IncludesATen || IncludesTH)
    Found.Uses = findRemovedUses(In, /*OfTorch=*/true);
  // PyTorch had these from glog, which an absent header may include.
  if (In.facts().MissesUnknownHeader)
    llvm::erase_if(Found.Uses, [](const RemovedUse &Each) {
      return Each.Name.starts_with("CHECK_");
    });
  return Found;
}

static Finding describe(const RemovedUse &Use) {
  const RemovedApi &Row = Use.row();
  Finding Found{Use.Where};
  if (Row.Type == RowKind::Dispatch) {
    Found.Cause = "PyTorch no longer dispatches on type()";
    Found.Message = llvm::formatv(
        "since {0} a dispatch takes no type(), so the build stops with \"no "
        "suitable "
        "conversion function from const at::DeprecatedTypeProperties\"; {1}",
        Row.describeRelease(), Row.Advice);
    return Found;
  }
  Found.Cause = Use.Name.starts_with("TH")
                    ? "PyTorch no longer has TH and THC"
                    : "PyTorch has dropped what the code uses";
  Found.Message = llvm::formatv(
      "'{0}' was removed by {1}, so the build stops with \"{2}\"; {3}",
      Use.Name, Row.describeRelease(),
      Row.Type == RowKind::Header   ? "No such file or directory"
      : Row.Type == RowKind::Method ? "has no member"
                                    : "is undefined",
      Row.Advice);
  return Found;
}

static void judge(RuleContext &Context) {
  llvm::DenseSet<const Unit *> OfExtensions;
  for (const CompiledUnit &Each : Context.get<CompiledUnits>().all())
    if (Each.Step.IsByTorch)
      OfExtensions.insert(&Each.Facts);
  // PyTorch's headers bring glog's macros where the project is built with it.
  auto IsFromGlog = [&](const RemovedUse &Use) {
    if (!Use.Name.starts_with("CHECK_"))
      return false;
    Context.Wanted.askForMentions("glog");
    return llvm::any_of(Context.Sources.Units, [&](const Unit &Each) {
      return Context.factsOf<read>(Each).IncludesGlog;
    });
  };
  std::vector<const RemovedUse *> Uses;
  for (const Unit &Each : Context.Sources.Units)
    if (const Facts &Own = Context.factsOf<read>(Each);
        !Each.IsFallbackHeader &&
        (Own.IncludesATen || OfExtensions.contains(&Each)))
      for (const RemovedUse &Use : Own.Uses)
        if (Use.row().Since <= Context.Options.Tools.Torch &&
            !Use.isBesideSuccessor() && !IsFromGlog(Use))
          Uses.push_back(&Use);
  reportRemoved(Context, Uses, describe);
}

const RuleSteps TorchApiRemoved = {judge, Reading<read>, DependsOnTorch};

} // namespace cudalint
