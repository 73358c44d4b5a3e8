#include "Porting.h"
#include "Selection.h"
#include "cudalint/Core/Wording.h"

namespace cudalint {

static bool compilesCuda(const Build &Project) {
  return Project.Judged != Build::Scope::None && Project.principal() &&
         Project.principal()->compilesCuda();
}

void narrowToThisMachine(BuildModel &Model) {
  using enum BuildSystem;
  auto Leave = [](Build &Project) {
    Project.Judged = Build::Scope::None;
    Project.Sightings.clear();
    Project.Gaps.clear();
  };
  for (Build &Project : Model.Builds) {
    Project.Judged = Build::Scope::Principal;
    const Configuration *Variant = Project.principal();
    if (Project.StartedAt ||
        llvm::is_contained({Dockerfile, Workflow, VisualStudio},
                           Project.System) ||
        (Variant && llvm::any_of(Variant->Assumptions,
                                 std::mem_fn(&Assumption::IsPlatform))))
      Leave(Project);
  }
  // Beside a real build, a script is for some experiment or some cluster.
  if (llvm::any_of(Model.Builds, [](const Build &Each) {
        return Each.System != Script && compilesCuda(Each);
      }))
    for (Build &Project : Model.Builds)
      if (Project.System == Script)
        Leave(Project);
}

std::vector<std::string> withoutIdleSources(ArrayRef<std::string> Paths,
                                            const BuildModel &Model) {
  std::vector<std::string> Kept = Paths;
  for (const Build &Project : Model.Builds)
    for (TargetInBuild In : Project.distinctTargets())
      for (const Compile &Step : In.Output.Compiles)
        if (Step.Lang == Language::Cuda && Step.Sources.empty())
          return Kept;
  if (llvm::any_of(Model.Builds, compilesCuda))
    llvm::erase_if(Kept, isCodeFile);
  return Kept;
}

std::string aimAt(const PortMachine &Machine, const Settings &Chosen,
                  const BuildModel &Model, RuleOptions &Options) {
  auto Has = [&](BuildSystem System) {
    return llvm::any_of(Model.Builds, [&](const Build &Each) {
      return Each.System == System && compilesCuda(Each);
    });
  };
  auto Whence = [](bool IsGiven, bool IsFound) {
    return IsGiven ? "" : IsFound ? " (this machine's)" : " (the newest)";
  };
  Options.IsPorting = true;
  if (!Chosen.Toolkits && !Machine.ToolkitRoot.empty())
    Options.ToolkitRoot = Machine.ToolkitRoot;
  std::vector<std::string> Aims = {
      describeToolkits(Options.Toolkits) +
      Whence(Chosen.Toolkits.has_value(), Machine.Toolkits.has_value())};
  if (!Chosen.Gpus)
    Options.Gpus = Machine.FindGpus().value_or(std::vector<Arch>());
  for (Arch Gpu : Options.Gpus)
    Aims.push_back("sm_" + Gpu.str() + Whence(Chosen.Gpus.has_value(), true));
  if (Has(BuildSystem::Python)) {
    std::optional<unsigned> Found =
        Chosen.Torch ? Chosen.Torch : Machine.FindTorch();
    Options.Tools.Torch = Found.value_or(Options.Tools.Torch);
    Aims.push_back("PyTorch " + spellRelease(Options.Tools.Torch) +
                   Whence(Chosen.Torch.has_value(), Found.has_value()));
  }
  if (Has(BuildSystem::CMake)) {
    std::optional<unsigned> Found = Machine.FindCMake();
    Options.Tools.CMake = Found.value_or(Options.Tools.CMake);
    Aims.push_back("CMake " + spellRelease(Options.Tools.CMake) +
                   Whence(false, Found.has_value()));
  }
  Options.Tools.Gcc = Machine.FindGcc().value_or(Options.Tools.Gcc);
  return "Judged the default build, for " + listOf(Aims) +
         (Options.Gpus.empty() ? "; no GPU was found, and --gpu names one."
                               : ".");
}

} // namespace cudalint
