#include "Analysis/CudaCompiles.h"
#include "cudalint/Source/Tokens.h"

namespace cudalint {

using Kind = Sighting::Kind;

namespace {

struct Explanation {
  Kind Type;
  StringRef Reason;
  StringRef Cause;
};

} // namespace

static constexpr Explanation Explanations[] = {
    {Kind::LateDefault,
     "enabling CUDA has already set CMAKE_CUDA_ARCHITECTURES; put the default "
     "before that",
     "CUDA is enabled here"},
    {Kind::AfterTargets,
     "a target takes CMAKE_CUDA_ARCHITECTURES when it is added; set it before "
     "that",
     "the last target is added here"},
    {Kind::UnreadNvccFlags,
     "only FindCUDA's commands read CUDA_NVCC_FLAGS; set "
     "CMAKE_CUDA_ARCHITECTURES instead",
     "the CUDA language is used instead"},
    {Kind::UnreadTorchList,
     "PyTorch does not read TORCH_CUDA_ARCH_LIST for an extension with flags "
     "of its own; keep one of the two",
     "the extension's own flag"},
};

/// Whether some compile, in any configuration, does build what is typed there.
static bool takesEffect(const CudaCompiles &Compiles, Span Setting) {
  return llvm::any_of(Compiles.all(), [&](const CudaCompile &Each) {
    return llvm::any_of(Each.archs().Flags, [&](const ArchFlag &Flag) {
      return llvm::any_of(Flag.Value.pieces(), [&](const Text::Piece &Piece) {
        return Setting.contains(Piece.Origin);
      });
    });
  });
}

/// Such a default is a leftover, which would stop the build if it took effect.
static bool namesOnlyRemovedArchs(Span Setting, const Toolkit &Nvcc) {
  unsigned Newest = 0;
  forEachWord(Setting.text(), [&](StringRef Word) {
    if (unsigned Number = 0; !Word.consumeInteger(10, Number))
      Newest = std::max(Newest, Number);
  });
  return Newest >= 10 && Newest < Nvcc.Archs.front().Number;
}

/// Whether each target with kernels has architectures of its own, so that no
/// default would count.
static bool targetsChoose(const Build &Project) {
  auto TakesDefault = [](const Compile &Step) {
    return std::ranges::count(Step.Archs.Flags, ArchFlag::Meaning::Default,
                              &ArchFlag::Kind);
  };
  const Configuration *Principal = Project.principal();
  return Principal && Principal->compilesCuda() &&
         llvm::all_of(Principal->Targets, [&](const auto &Output) {
           return !Output->compilesCuda() ||
                  (!Output->CMake.ArchProperties.empty() &&
                   llvm::none_of(Output->Compiles, TakesDefault));
         });
}

static Finding ignored(Span Where, StringRef Reason, Note Cause) {
  Finding Found{Where, ("this setting has no effect, so the build is for other "
                        "GPUs than it says: " +
                        Reason)
                           .str()};
  if (Cause.Where)
    Found.Notes.push_back(std::move(Cause));
  return Found;
}

static void checkOverridden(RuleContext &Context, const CudaCompiles &Compiles,
                            const CudaCompile &Each) {
  const ArchSet &Archs = Each.archs();
  auto Winner = std::ranges::find(Archs.Flags, ArchFlag::Syntax::ArchOption,
                                  &ArchFlag::Form);
  if (Winner == Archs.Flags.end() || !Winner->isLiteral() ||
      Each.In.Project.StartedAt)
    return;
  for (const ArchFlag &Flag : Archs.Overridden) {
    Span Where = Flag.isLiteral() ? Flag.Names.front().where() : Span();
    if (!Where || Flag.Value.str() == Winner->Value.str() ||
        Context.hasReported(Where) || takesEffect(Compiles, Where))
      continue;
    Finding Found =
        ignored(Where,
                "nvcc takes only the last -arch; use -gencode to build for "
                "several",
                {Winner->Names.front().where(), "this one wins"});
    noteConfiguration(Each.In.Variant, Found);
    Context.report(std::move(Found));
  }
}

static void judge(RuleContext &Context) {
  const CudaCompiles &Compiles = Context.get<CudaCompiles>();
  for (const CudaCompile &Each : Compiles.all())
    checkOverridden(Context, Compiles, Each);
  for (const Build &Project : Context.Builds.Builds) {
    for (const Sighting &Seen : Project.Sightings) {
      const auto *Why =
          std::ranges::find(Explanations, Seen.Type, &Explanation::Type);
      if (Why == std::end(Explanations) || takesEffect(Compiles, Seen.Where) ||
          (Seen.Type == Kind::LateDefault &&
           (namesOnlyRemovedArchs(Seen.Where,
                                  Context.Options.Toolkits.front()) ||
            targetsChoose(Project))))
        continue;
      Finding Found =
          ignored(Seen.Where, Why->Reason, {Seen.Cause, Why->Cause.str()});
      Found.Remedy = Seen.Remedy;
      Context.report(std::move(Found));
    }
  }
}

const RuleSteps ArchIgnored = {.Judge = judge, .Traits = IsPrecaution};

} // namespace cudalint
