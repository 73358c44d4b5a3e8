#include "Analysis/CudaCompiles.h"
#include "Analysis/LibraryUses.h"
#include "Analysis/Links.h"
#include "Fixes/BuildEditors.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace cudalint {

using Kind = Target::Kind;

static bool hasUse(LibraryUses &Uses, const Target &Output,
                   const LibraryUse &Use) {
  return llvm::any_of(Uses.in(Output), [&](const LibraryUse &Other) {
    return Other.Library == Use.Library;
  });
}

/// Whether the library is missing only by the user's choice, or by a guess:
/// another configuration has the same use, and links it.
static bool isLinkedElsewhere(LibraryUses &Uses, TargetInBuild In,
                              const Target &Holder, const LibraryUse &Use) {
  ArrayRef<Configuration> Variants = In.Project.Configurations;
  auto Links = [&](const Configuration &Other) {
    const Target *Same = Other.find(In.Output.Name),
                 *SameHolder = Other.find(Holder.Name);
    return Same && isKnownToLink(*Same, Use) && SameHolder &&
           hasUse(Uses, *SameHolder, Use);
  };
  for (auto Above = In.Variant.Parent; Above; Above = Variants[*Above].Parent)
    if (Links(Variants[*Above]))
      return true;
  return llvm::any_of(Variants, [&](const Configuration &Other) {
    if (!Other.Parent)
      return false;
    const Assumption &Last = Other.Assumptions.back();
    // A switch such as CUDNN=1 is meant for the build that has CUDA turned on.
    bool IsSameSwitchWithCuda =
        In.Variant.Parent && Last.Name == In.Variant.Assumptions.back().Name &&
        Other.compilesCuda() && !In.Variant.compilesCuda();
    // The user is meant to say where a package is, which brings its libraries.
    bool IsGivenPath = Last.Value == StringRef(&Text::UnknownChar, 1);
    return (Last.Type != Assumption::Kind::Switch || IsSameSwitchWithCuda ||
            IsGivenPath) &&
           Links(Other);
  });
}

/// A makefile has rules for all its variants, and a target may be meant for one
/// that names the library.
static bool mayBeLinkedInUnreadVariant(const Build &Project,
                                       const CudaLibrary &Library) {
  return Project.System == BuildSystem::Make && Project.HasUnreadVariants &&
         llvm::any_of(Project.Scripts, [&](const SourceFile *Each) {
           return Each->contents().contains(("-l" + Library.LinkName).str());
         });
}

/// A plugin may get a library from another project's that it links. A program
/// may not.
static const LinkedLibrary *foreignCudaLibraryOf(const Target &Output) {
  auto Found = llvm::find_if(Output.Libraries, [](const LinkedLibrary &Each) {
    StringRef Name = Each.Name;
    return Name.contains_insensitive("cuda") && !Name.starts_with("cuda") &&
           !libraryNamed(Name);
  });
  return Output.Type == Kind::SharedLibrary && Found != Output.Libraries.end()
             ? &*Found
             : nullptr;
}

static std::string describe(TargetInBuild In, const LibraryUse &Use) {
  const CudaLibrary &Library = *Use.Library;
  std::string Remedy =
      In.Project.System == BuildSystem::CMake && !Library.CMakeTarget.empty()
          ? Library.CMakeTarget.str()
          : "-l" + Library.LinkName.str();
  StringRef Name = llvm::sys::path::filename(In.Output.Name);
  if (Use.IsLookup)
    return llvm::formatv(
        "'{0}' looks for {1} in the running program, but {2} is not "
        "kept among its libraries, so dlsym finds nothing; link {3} "
        "after -Wl,--no-as-needed",
        Name, Use.Function, Library.Title, Remedy);
  if (In.Project.System == BuildSystem::Python)
    return llvm::formatv("'{0}' uses {1}, which nothing links, so importing it "
                         "fails with \"undefined symbol: {2}\"; link {3}",
                         Name, Library.Title, Use.symbol(), Remedy);
  return llvm::formatv("'{0}' uses {1}, which nothing links, so {2} fails with "
                       "\"undefined reference to `{3}'\"; link {4}",
                       Name, Library.Title,
                       In.Output.Type == Kind::Executable
                           ? "linking it"
                           : "a program that uses it",
                       Use.symbol(), Remedy);
}

static std::string whyUnjudged(const Target &Output, const LibraryUse &Use) {
  std::string Cause = "an included file that is absent";
  if (Span Where = Output.UnknownInput)
    Cause = llvm::formatv("what is unknown at {0}:{1}",
                          llvm::sys::path::filename(Where.File->path()),
                          Where.line());
  else if (Output.HasUnknownInputs)
    Cause = "an input that cannot be read";
  return llvm::formatv("it needs {0}, and only {1} could supply that",
                       Use.Library->Title, Cause);
}

/// \p Holder has the code with the use: the linked target, or an archive in it.
static void checkUse(RuleContext &Context, TargetInBuild In,
                     const Target &Holder, const LibraryUse &Use) {
  // In CMake an archive passes its libraries on, so it is the one to name them.
  bool BlamesHolder = In.Project.System == BuildSystem::CMake;
  TargetInBuild Blamed{In.Project, In.Variant,
                       BlamesHolder ? Holder : In.Output};
  LibraryUses &Uses = Context.get<LibraryUses>();
  // PyTorch has loaded all of the toolkit's libraries before any extension.
  bool IsLoaded =
      In.Project.System == BuildSystem::Python && !Use.Library->IsStub;
  if (isKnownToLink(In.Output, Use) || IsLoaded ||
      (Uses.suppliedByPrebuilt(In.Output) >> Use.Library->Index & 1) ||
      Context.hasReported(Blamed.Output.Where, Use.Library->LinkName) ||
      (In.Output.Type == Kind::SharedLibrary && isSuppliedByOthers(In, Use)) ||
      isLinkedElsewhere(Uses, In, Holder, Use))
    return;
  if (mayBeLinkedInUnreadVariant(In.Project, *Use.Library))
    return Context.account(
        {Subject::Kind::Link, In.Output.Where,
         "it needs " + Use.Library->Title.str() +
             ", which a variant that was not read may link"});
  if (const LinkedLibrary *Host = foreignCudaLibraryOf(In.Output))
    return Context.account({Subject::Kind::Link, In.Output.Where,
                            "it needs " + Use.Library->Title.str() +
                                ", which lib" + Host->Name + " may load"});
  if (In.Output.HasUnknownInputs || Use.MayBeDefined)
    return Context.account(
        {Subject::Kind::Link, In.Output.Where, whyUnjudged(In.Output, Use)});
  Finding Found{Blamed.Output.Where, describe(Blamed, Use)};
  Found.Missing = MissingLibrary{Use.Library->LinkName.str(), Use.IsLookup};
  Found.Cause = "Nothing links " + Use.Library->Title.str();
  Found.Notes.push_back(Use.note());
  noteConfiguration(In.Variant, Found);
  if (BuildEditor *Editor = Context.get<BuildEditors>().of(In.Project))
    Found.Remedy = Editor->link(Blamed, *Use.Library, Use.IsLookup);
  Context.report(std::move(Found), Use.Library->LinkName);
}

static void checkLink(RuleContext &Context, TargetInBuild In) {
  LibraryUses &Uses = Context.get<LibraryUses>();
  for (const LibraryUse &Use : Uses.in(In.Output))
    checkUse(Context, In, In.Output, Use);
  for (const Target *Archive : In.Variant.linkedParts(In.Output)) {
    if (Archive->Type != Kind::StaticLibrary ||
        llvm::all_of(Uses.in(*Archive),
                     [&](auto &Use) { return isKnownToLink(In.Output, Use); }))
      continue;
    // Any other source may be what draws on the archive.
    Context.Wanted.Asked.Everything |=
        !In.Output.HasUnknownInputs &&
        llvm::any_of(Uses.in(*Archive), [&](const LibraryUse &Use) {
          return !isKnownToLink(In.Output, Use) &&
                 Context.Wanted.has(Use.note().Where);
        });
    for (const LibraryUse &Use : Uses.pulledFrom(*Archive, In))
      checkUse(Context, In, *Archive, Use);
  }
}

/// Since CUDA 13, the host's stub of a kernel has a static that is guarded.
static void checkCxxLibrary(RuleContext &Context, TargetInBuild In) {
  const Target &Output = In.Output;
  if (!Output.Command.IsByCCompiler ||
      Output.Type != Target::Kind::Executable || Output.HasUnknownInputs ||
      !In.Project.KnowsToolkit || !In.Variant.Toolkits.back().isAtLeast(13) ||
      llvm::any_of(Output.Libraries, [](const LinkedLibrary &Each) {
        return StringRef(Each.Name).contains("c++");
      }))
    return;
  for (const Compile &Step : Output.Compiles)
    for (const Unit *Each : Step.Tool == Compiler::Nvcc && !Step.HasUnknownFlags
                                ? Context.Sources.unitsOf(Step)
                                : ArrayRef<const Unit *>())
      if (auto Kernel = std::ranges::find(Each->Subjects, Subject::Kind::Kernel,
                                          &Subject::Is);
          Step.Lang == Language::Cuda && Kernel != Each->Subjects.end() &&
          !Each->LaunchPositions.empty()) {
        Finding Found{
            Output.Where,
            "since CUDA 13 a kernel needs the C++ library, which a C compiler "
            "does not link, so linking fails with "
            "\"undefined reference to `__cxa_guard_acquire'\"; link -lstdc++",
            {{Kernel->Where, "a kernel is defined here"}}};
        noteConfiguration(In.Variant, Found);
        if (Output.Command.End)
          Found.Remedy = Fix{/*IsSafe=*/false,
                             "link the C++ library",
                             {{Output.Command.End, " -lstdc++"}}};
        return Context.report(std::move(Found), "stdc++");
      }
}

static void judge(RuleContext &Context) {
  // A finding here makes the driver read the whole project.
  auto Quiet = Context.Wanted.quiet();
  for (const Build &Project : Context.Builds.Builds)
    for (TargetInBuild In : Project.distinctTargets())
      checkCxxLibrary(Context, In);
  for (TargetInBuild In : allLinks(Context)) {
    Context.account({Subject::Kind::Link, In.Output.Where});
    checkLink(Context, In);
  }
}

const RuleSteps LinkMissing = {.Judge = judge, .Traits = IsCausedAtNote};

} // namespace cudalint
