// Makes the fixes for removed names from what all units have prepared.

#include "Analysis/Pins.h"
#include "RemovedUses.h"
#include "cudalint/Source/CodeStyle.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

static constexpr unsigned FirstCudaWithNvtx3 = 10000;
static constexpr llvm::StringLiteral FullMask = "0xffffffff";
static constexpr llvm::StringLiteral MaskAdvice =
    "the new masks name all 32 threads; narrow them where a warp diverges";

static std::optional<Fix> addPtxMask(const RemovedUse &Use, StringRef Sync) {
  const SourceFile *File = Use.Where.File;
  size_t End = File->contents().find_first_of(";\"", Use.Where.End);
  size_t Dot = Use.Name.find('.');
  if (End == StringRef::npos || File->contents()[End] != ';' ||
      Dot == StringRef::npos)
    return std::nullopt;
  auto At = [&](uint32_t Offset) { return Span{File, Offset, Offset}; };
  return Fix{false,
             "add .sync and a mask",
             {{At(Use.Where.Begin + Dot), Sync.str()},
              {At(End), ", " + FullMask.str()}},
             MaskAdvice.str()};
}

/// For the kinds whose fix needs no tree.
static std::optional<Fix> changeCall(const RemovedUse &Use,
                                     const RuleOptions &Options) {
  const RemovedApi &Row = Use.row();
  if (Row.Replacement.empty() || Use.Where.text() != Use.Name)
    return std::nullopt;
  switch (Row.Type) {
  case RemovedApi::Kind::Signature:
    return changeArguments(Use, Options);
  case RemovedApi::Kind::Ptx:
    return addPtxMask(Use, Row.Replacement);
  case RemovedApi::Kind::Warp: {
    Span After = Use.Where.atEnd();
    StringRef Rest = After.File->contents().substr(After.End);
    if (!Rest.ltrim(" \t").starts_with("("))
      return std::nullopt;
    After.End += Rest.find('(') + 1;
    return Fix{
        false,
        "use the _sync form, with a mask",
        {{After, (Row.Replacement + After.text() + FullMask + ", ").str()}},
        MaskAdvice.str()};
  }
  default:
    return std::nullopt;
  }
}

static std::string titleOf(const RemovedApi &Row) {
  if (Row.Type == RemovedApi::Kind::Template)
    return "make it an object, with a shim for the calls that bind it";
  if (Row.Type == RemovedApi::Kind::Field && !Row.Shim.empty())
    return "ask for " + Row.Replacement.str();
  if (!Row.Shim.empty())
    return "add a shim that stands in for it";
  if (Row.Type == RemovedApi::Kind::Base)
    return "drop the base class";
  return Row.Replacement.empty() ? "drop it" : "use " + Row.Replacement.str();
}

namespace {

class FixFinisher {
public:
  explicit FixFinisher(RuleContext &Context)
      : Shims(Context), Style(Context.Files), Options(Context.Options),
        OldestCuda(Context.Options.Toolkits.front().versionMacro()) {}

  /// \p Uses are those of one place.
  std::optional<Fix> finish(ArrayRef<const RemovedUse *> Uses) {
    const RemovedUse &First = *Uses.front();
    const RemovedApi &Row = First.row();
    if (Row.Type == RemovedApi::Kind::Signature || Row.isWarpOperation())
      return changeCall(First, Options);
    if ((Row.Replacement.starts_with("nvtx3/") &&
         OldestCuda < FirstCudaWithNvtx3) ||
        (!Row.IsOfTorch && !Row.Include.empty() && OldestCuda < Row.Since))
      return std::nullopt;
    // Only a new name for the same function is sure to change nothing. Without
    // its suffix, a name means another function to an older toolkit.
    Fix Remedy{!Row.IsOfTorch && Row.Type == RemovedApi::Kind::Name &&
                   Row.Scope.empty() && Row.Shim.empty() &&
                   !StringRef(First.Name).starts_with(Row.Replacement),
               titleOf(Row)};
    Remedy.IsSafe |= Row.Type == RemovedApi::Kind::Dispatch;
    if (Row.Type == RemovedApi::Kind::Template)
      Remedy.Advice = "binding a texture or a surface now waits for the GPU; "
                      "in a hot loop, make the "
                      "objects once and pass them to the kernels";
    auto Add = [&](const Edit &New) {
      if (!llvm::is_contained(Remedy.Edits, New) &&
          (New.Range.size() || !New.Replacement.empty()))
        Remedy.Edits.push_back(New);
    };
    for (const RemovedUse *Each : Uses) {
      if (!Each->Edits)
        return std::nullopt;
      if (Each->ShimAt)
        Add(Shims.write(Each->ShimAt, Row.Shim));
      llvm::for_each(*Each->Edits, Add);
    }
    if (std::optional<Edit> Line =
            Row.Include.empty() ? std::nullopt
                                : Style.include(First.Where, Row.Include))
      Add(*Line);
    return Remedy.Edits.empty() ? std::nullopt : std::optional(Remedy);
  }

  ShimWriter Shims;

private:
  CodeStyle Style;
  const RuleOptions &Options;
  unsigned OldestCuda;
};

} // namespace

void reportRemoved(RuleContext &Context, ArrayRef<const RemovedUse *> Uses,
                   function_ref<Finding(const RemovedUse &)> Describe) {
  FixFinisher Finisher(Context);
  std::map<Span, std::vector<const RemovedUse *>> ByPlace;
  for (const RemovedUse *Each : Uses) {
    if (Each->Where)
      ByPlace[Each->Where].push_back(Each);
    for (StringRef Word : Each->Wants)
      Finisher.Shims.want(Word);
  }
  for (const auto &[Where, Here] : ByPlace) {
    Finding Found = Describe(*Here.front());
    auto Shared = ByPlace.find(Here.front()->MendedWith);
    Found.Remedy =
        Finisher.finish(Shared == ByPlace.end() ? Here : Shared->second);
    const RemovedApi &Row = Here.front()->row();
    if (Row.IsOfTorch)
      Context.get<Pins>().excuse(Found, Pins::Tool::Torch, Row.Since);
    else if (unsigned Major = 0;
             Row.Release.starts_with("cuDNN") &&
             llvm::to_integer(Row.Release.split(' ').second, Major))
      Context.get<Pins>().excuse(Found, Pins::Tool::Cudnn, Major * 100);
    // These go by the GPU.
    else if (!Row.isWarpOperation())
      Context.get<Pins>().excuse(Found, Pins::Tool::Cuda,
                                 releaseOfCuda(Row.Since));
    Context.report(std::move(Found));
  }
}

} // namespace cudalint
