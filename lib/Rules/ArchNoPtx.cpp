#include "Analysis/CudaCompiles.h"
#include "Fixes/ArchFixes.h"
#include "cudalint/Core/Strings.h"
#include "llvm/Support/Path.h"

namespace cudalint {

/// Whether a job starts the build with an older toolkit, for which the project
/// cuts its list short. The list is judged with the newer one.
static bool isCutForOldToolkit(RuleContext &Context, const CudaCompile &Each,
                               Span Literal) {
  return Each.In.Project.StartedAt &&
         llvm::any_of(
             Context.get<CudaCompiles>().all(), [&](const CudaCompile &Own) {
               return !Own.In.Project.StartedAt && Own.hasLiteral(Literal) &&
                      Own.toolkits().back().versionMacro() >
                          Each.toolkits().back().versionMacro();
             });
}

/// A CI job builds for its runner if it names one architecture, and for nobody
/// if nothing leaves it.
static bool staysInJob(Span Literal, size_t Images) {
  if (Literal && Images == 1 &&
      llvm::sys::path::filename(
          llvm::sys::path::parent_path(Literal.File->path()))
          .ltrim('.')
          .equals_insensitive("ci"))
    return true;
  return Literal &&
         (Literal.File->path().ends_with(".yml") ||
          Literal.File->path().ends_with(".yaml")) &&
         (Images == 1 ||
          !containsAnyInsensitive(Literal.File->contents(),
                                  {"upload", "publish", "release", "deploy",
                                   "artifact", "wheel", "docker", "package"}));
}

/// Whether there is PTX, or no GPU that is known could use it.
static bool servesNewGpus(ArrayRef<GpuCode> Images) {
  return !Images.empty() &&
         (llvm::any_of(Images, std::mem_fn(&GpuCode::isPortable)) ||
          Images.back().Target.major() >=
              allToolkits().back().Archs.back().major());
}

/// Whether it only stands in where the build cannot ask for the machine's GPU,
/// or a test that was not understood may well choose a better list.
static bool isFallback(RuleContext &Context, const CudaCompile &Each,
                       Span Literal, ArrayRef<GpuCode> Images) {
  auto IsGuess = [](const Assumption &Assumed) {
    return Assumed.Type == Assumption::Kind::Condition && !Assumed.IsPlatform;
  };
  const Toolkit &Nvcc = Each.toolkits().back();
  bool FollowsGuess = llvm::any_of(Each.In.Variant.Assumptions, IsGuess);
  if (FollowsGuess && !Nvcc.accepts(Images.back().Target))
    return true;
  bool IsGuessed =
      FollowsGuess || Each.dependsOn(Assumption::Kind::Condition, Literal);
  return (IsGuessed ||
          Each.dependsOn(Assumption::Kind::GpuCondition, Literal)) &&
         llvm::any_of(Context.get<CudaCompiles>().alternatives(Each),
                      [&](const CudaCompile *Other) {
                        if (!Other->archs().isKnown())
                          return Images.size() == 1 ||
                                 (FollowsGuess && !Other->In.Variant.Parent);
                        return IsGuessed &&
                               llvm::all_of(Other->In.Variant.Assumptions,
                                            IsGuess) &&
                               servesNewGpus(Other->archs().images(Nvcc));
                      });
}

static void judge(RuleContext &Context) {
  for (const CudaCompile &Each : Context.get<CudaCompiles>().all()) {
    const ArchSet &Archs = Each.archs();
    std::vector<GpuCode> Images = Archs.images(Each.toolkits().back());
    if (!Each.buildsKernels() || !Archs.isKnown() || Each.Step.IsDeviceOnly ||
        Images.empty() || servesNewGpus(Images) || Each.isSpecialized() ||
        Each.isEmbeddedOnly())
      continue;
    Arch Highest = Images.back().Target;
    std::vector<const ArchName *> Names = Archs.names();
    // `arch=compute_100f,code=sm_103` gives an image that no name spells.
    Span Where =
        (*std::ranges::find(Names, Highest.Number, [](const ArchName *Name) {
          return Name->Value.value_or(Arch()).Number;
        }))->where();
    if (Context.hasReported(Where) || staysInJob(Where, Images.size()) ||
        Each.isPickedFromMenu(Where) || Each.servesPartOfTarget() ||
        isCutForOldToolkit(Context, Each, Where) ||
        isFallback(Context, Each, Where, Images))
      continue;
    // `arch=compute_60,code=sm_80` is only known to compile for compute_60.
    const ArchFlag *Flag = flagToGetPtx(Archs);
    Arch Virtual = Flag ? *Flag->Names.front().Value : Highest;
    Finding Found{
        Where,
        "the build holds no portable PTX, so GPU generations "
        "after sm_" +
            Highest.str() +
            " get \"no kernel image is available\"; add PTX for compute_" +
            (Virtual.Suffix ? Highest : Virtual).str()};
    Found.Cause = "The build holds no PTX";
    noteConfiguration(Each.In.Variant, Found);
    Found.Remedy = addPtx(Each);
    Context.report(std::move(Found));
  }
}

const RuleSteps ArchNoPtx = {.Judge = judge, .Traits = IsPrecaution};

} // namespace cudalint
