#include "RuleContext.h"
#include "cudalint/Build/Readers.h"

namespace cudalint {

static StringRef consequence(ArchFlag::Syntax Form) {
  switch (Form) {
  case ArchFlag::Syntax::CMakeList:
    return "CMake stops with \"no GPU was detected\", or builds for nvcc's "
           "default; pass -DCMAKE_CUDA_ARCHITECTURES or set CUDAARCHS";
  case ArchFlag::Syntax::TorchList:
    return "PyTorch stops with \"IndexError: list index out of range\"; set "
           "TORCH_CUDA_ARCH_LIST";
  default:
    return "the compiler falls back on its default architecture; name the "
           "architectures, or use all-major";
  }
}

/// Whether the build may have asked if there is a GPU, and have another way.
static bool mayFallBack(const Build &Project, const ArchFlag &Flag) {
  if (Flag.Form == ArchFlag::Syntax::TorchList)
    return Project.HasGuesses;
  // FindCUDA's own detection, which nobody spells `native`, has a fallback.
  Span Typed = Flag.Value.spelling();
  auto Mentions = [&](StringRef Word) {
    return Typed.File->contents().contains(Word);
  };
  auto AsksDriver = [](const SourceFile *File) {
    return File->contents().contains("nvidia-smi");
  };
  // One folder may ask for those below it.
  return !Typed || (Project.HasGuesses &&
                    (AsksDriver(Typed.File) || Mentions("try_run") ||
                     Mentions("device_query") || Mentions("is_available") ||
                     llvm::any_of(Project.Scripts, AsksDriver)));
}

static StringRef machineOf(Span Command) {
  return isWorkflow(Command.File->path()) ? "a hosted runner"
                                          : "an image build";
}

static void checkCompile(RuleContext &Context, const Build &Project,
                         const Compile &Step) {
  for (const ArchFlag &Flag : Step.Archs.Flags) {
    if (Flag.Kind != ArchFlag::Meaning::Native ||
        (Step.Lang != Language::Cuda && !Step.Sources.empty()) ||
        Step.Archs.MayHaveMore || mayFallBack(Project, Flag))
      continue;
    Span Command = Project.StartedAt ? Project.StartedAt : Step.Where;
    Finding Found{Command, ("this builds for the machine's own GPU, but " +
                            machineOf(Command) + " has none, so " +
                            consequence(Flag.Form))
                               .str()};
    if (Span Asked = Flag.Value.origin(); Asked && !Found.Where.contains(Asked))
      Found.Notes.push_back({Asked, "the GPU is detected here"});
    Context.report(std::move(Found));
  }
}

static void judge(RuleContext &Context) {
  for (const Build &Project : Context.Builds.Builds) {
    if (!Project.IsInImage)
      continue;
    for (const Configuration &Variant : Project.Configurations)
      for (const auto &Output : Variant.Targets)
        for (const Compile &Step : Output->Compiles)
          checkCompile(Context, Project, Step);
    for (const Sighting &Seen : Project.Sightings)
      if (Seen.Type == Sighting::Kind::GpuQuery &&
          Project.System == BuildSystem::Dockerfile)
        Context.report({Seen.Where,
                        "this asks for the GPU, but an image build has none, "
                        "so there is no answer; pass the architectures with an "
                        "ARG"});
  }
}

const RuleSteps ArchNativeInContainer = {judge};

} // namespace cudalint
