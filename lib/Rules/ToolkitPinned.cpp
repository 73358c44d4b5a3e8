#include "Analysis/CudaCompiles.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Cuda/ToolkitPaths.h"

namespace cudalint {

using Kind = FragileWord::Kind;

static bool isLintedFor(const VersionedPath &Path, TargetInBuild In,
                        const RuleOptions &Options) {
  // With no toolkit chosen, any release of the newest series is as good.
  bool IsExact = Options.AreToolkitsChosen || In.Project.IsInImage;
  return llvm::any_of(In.Variant.Toolkits, [&](const Toolkit &Nvcc) {
    if (Nvcc.IsBeyondTables)
      return Path.Major >= Nvcc.Major;
    return Path.Major == Nvcc.Major &&
           (!IsExact || Path.Minor.value_or(Nvcc.Minor) == Nvcc.Minor);
  });
}

static void report(RuleContext &Context, TargetInBuild In,
                   const VersionedPath &Path, Finding Found) {
  Span Whole = Path.Whole.spelling();
  // What the user gives with -D is typed nowhere.
  Found.Where = Whole ? Whole : Path.Version.spelling();
  noteConfiguration(In.Variant, Found);
  Context.report(std::move(Found));
}

static void checkToolkit(RuleContext &Context, TargetInBuild In,
                         const Text &Word, StringRef Failure) {
  std::optional<VersionedPath> Path = versionedToolkitIn(Word);
  if (!Path || isLintedFor(*Path, In, Context.Options))
    return;
  const std::string &Root = Context.Options.ToolkitRoot;
  Finding Found{{},
                llvm::formatv("this is the folder of CUDA {0}, so with {1} the "
                              "build stops with \"{2}\"; use {3}",
                              Path->Version.str(),
                              describeToolkits(In.Variant.Toolkits), Failure,
                              Root)};
  Found.Cause = "The build names another toolkit's folder";
  if (Span Whole = Path->Whole.spelling())
    Found.Remedy = Fix{false, "use " + Root, {{Whole, Root}}};
  else if (const Toolkit &Nvcc = In.Variant.Toolkits.back();
           Context.Options.AreToolkitsChosen && !Nvcc.IsBeyondTables &&
           Path->Version.spelling())
    Found.Remedy = Fix{false,
                       "use CUDA " + Nvcc.version(),
                       {{Path->Version.spelling(), Nvcc.version()}}};
  report(Context, In, *Path, std::move(Found));
}

static bool isSoughtFirst(const Text &Program) {
  Span Typed = Program.spelling();
  std::string Name = Program.str().str();
  return Typed && containsAny(Typed.File->contents(),
                              {"which " + Name, "command -v " + Name});
}

static void checkHostCompiler(RuleContext &Context, TargetInBuild In,
                              const Text &Word) {
  std::optional<VersionedPath> Path = versionedGcc(Word);
  if (!Path || In.Variant.Toolkits.back().acceptsGcc(Path->Major) ||
      isSoughtFirst(Word))
    return;
  Finding Found{
      {},
      llvm::formatv("CUDA {0} does not take GCC {1}, so nvcc stops with \"No "
                    "such file or directory\" or "
                    "\"unsupported GNU version\"; use the system's own",
                    In.Variant.Toolkits.back().version(), Path->Version.str())};
  Found.Cause = "The build names a host compiler that nvcc does not take";
  if (Span Suffix =
          Word.slice(Word.size() - Path->Version.size() - 1).spelling())
    Found.Remedy =
        Fix{false, "use the compiler without a version", {{Suffix, ""}}};
  report(Context, In, *Path, std::move(Found));
}

static bool usesToolkit(const SourceModel &Sources, const Compile &Step) {
  for (const Unit *Each : Sources.unitsOf(Step))
    for (const auto &Body : Each->Functions)
      if (llvm::any_of(Body->Calls, [](const Call &Made) {
            return libraryOfFunction(Made.Name);
          }))
        return true;
  return false;
}

/// nvcc finds its own headers and libraries, so only the host's tools mind a
/// folder that is not there.
static void check(RuleContext &Context, TargetInBuild In) {
  for (const Compile &Step : In.Output.Compiles) {
    for (const FragileWord &Each : Step.Fragile) {
      if (Each.Type > Kind::ToolkitInclude || isOnlyLikely(In, Each))
        continue;
      if (Each.Type == Kind::Toolkit)
        checkToolkit(Context, In, Each.Word, "nvcc: No such file or directory");
      else if (Each.Type == Kind::HostCompiler && Step.Tool == Compiler::Nvcc)
        checkHostCompiler(Context, In, Each.Word);
      else if (Each.Type == Kind::ToolkitInclude &&
               Step.Tool == Compiler::Host && !Step.HasUnknownFlags &&
               std::ranges::count(Step.Fragile, Each.Type,
                                  &FragileWord::Type) == 1 &&
               versionedToolkitIn(Each.Operand) &&
               usesToolkit(Context.Sources, Step))
        checkToolkit(Context, In, Each.Operand,
                     "cuda_runtime.h: No such file or directory");
    }
  }
  const LinkCommand &Link = In.Output.Command;
  auto IsToolkits = [](const Text &Folder) {
    return Folder.str().contains_insensitive("cuda");
  };
  if (!Link.IsByNvcc && !In.Output.HasUnknownInputs && !In.Project.HasGuesses &&
      llvm::count_if(Link.LibraryDirs, IsToolkits) == 1 &&
      llvm::any_of(In.Output.Libraries, [](const LinkedLibrary &Each) {
        return Each.Name == "cudart";
      }))
    checkToolkit(
        Context, In,
        llvm::find_if(Link.LibraryDirs, IsToolkits)->slice(strlen("-L")),
        "cannot find -lcudart");
}

static void judge(RuleContext &Context) {
  // A switch that picks another folder is the user's own choice.
  for (const Build &Project : Context.Builds.Builds) {
    const Configuration *Principal = Project.principal();
    for (TargetInBuild In : Project.distinctTargets())
      if (Project.KnowsToolkit && &In.Variant == Principal)
        check(Context, In);
  }
}

const RuleSteps ToolkitPinned = {.Judge = judge, .Traits = DependsOnToolkit};

} // namespace cudalint
