#include "VerifySources.h"
#include "MachineFlags.h"
#include "cudalint/Core/Json.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Table.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Driver/FixLoop.h"
#include "cudalint/Verify/ScratchDirectory.h"

namespace cudalint {
namespace {

/// By the source's path.
using Outcomes = std::map<std::string, SourceOutcome>;

struct Verdicts {
  Outcomes Before, After;
  /// The errors that are left after the fixes, and that no finding is about.
  std::vector<CompilerError> Unpredicted;
};

} // namespace

std::vector<SourceCompile> cudaSourcesOf(const LintedProject &Project,
                                         const LintRequest &Request) {
  std::map<std::string, SourceCompile> ByPath;
  auto IsAsked = [&](StringRef Path) {
    return !Project.Chosen.excludes(Path) &&
           llvm::any_of(Request.Paths, [&](StringRef Asked) {
             return isWithin(resolvePath(Request.Directory, Asked), Path);
           });
  };
  for (const Build &Each : Project.Builds.Builds)
    for (TargetInBuild In : Each.distinctTargets())
      for (const Compile &Step : In.Output.Compiles)
        for (const std::string &Path : Step.Sources)
          if (Step.Lang == Language::Cuda && IsAsked(Path))
            ByPath.try_emplace(
                Path, Path, Step.Defines, Step.IncludeDirs, Step.ForcedIncludes,
                Step.Standard.str().drop_until(llvm::isDigit).str(), Step.Archs,
                Step.IsRelocatable, Step.IsByTorch);
  auto Sources = llvm::make_second_range(ByPath);
  return {Sources.begin(), Sources.end()};
}

static Expected<Outcomes> compileAll(const LintResult &Linted,
                                     ArrayRef<FixedFile> Fixed,
                                     const LintRequest &Request,
                                     const InstalledNvcc &Nvcc) {
  Expected<ScratchDirectory> Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  std::map<std::string, std::string> Replaced;
  for (const FixedFile &File : Fixed)
    Replaced[File.Path] = File.New;
  Outcomes Result;
  for (auto [Index, Project] : llvm::enumerate(Linted.Projects)) {
    std::vector<SourceCompile> Sources = cudaSourcesOf(*Project, Request);
    Expected<SourceTree> Tree = SourceTree::create(
        Project->Files.root(), Scratch->path() + "/" + std::to_string(Index),
        Replaced);
    if (!Tree)
      return Tree.takeError();
    for (auto [Source, Outcome] :
         llvm::zip(Sources,
                   Tree->compile(Sources, Nvcc, Request.Jobs, &llvm::errs())))
      Result[Source.Path] = Outcome;
  }
  return Result;
}

static std::vector<CompilerError> unpredictedIn(const Outcomes &After,
                                                ArrayRef<Finding> Left) {
  std::vector<CompilerError> Errors;
  std::set<std::tuple<StringRef, unsigned, StringRef>> Seen;
  for (const SourceOutcome &Outcome : llvm::make_second_range(After)) {
    // One error brings others after it, so only a file's first is telling.
    const CompilerError *First =
        Outcome.Errors.empty() ? nullptr : &Outcome.Errors.front();
    auto IsAbout = [&](const Finding &Found) {
      if (First->Path.empty())
        return llvm::cantFail(findRule(Found.Rule)).Stops <= Stage::Invoking;
      return Found.Where.File->path() == First->Path &&
             Found.Where.line() == First->Line;
    };
    if (First && llvm::none_of(Left, IsAbout) &&
        Seen.emplace(First->Path, First->Line, First->Message).second)
      Errors.push_back(*First);
  }
  return Errors;
}

static StringRef statusOf(const SourceOutcome &Outcome) {
  return !Outcome.WhySkipped.empty() ? "skipped"
         : Outcome.Errors.empty()    ? "compiles"
                                     : "fails";
}

static void printText(const Verdicts &Found, StringRef Directory,
                      const InstalledNvcc &Nvcc) {
  Table Rows({"source", "as written", "after port --fix"});
  std::array<size_t, 2> Compiling{};
  for (const auto &[Path, Before] : Found.Before) {
    const SourceOutcome &After = Found.After.at(Path);
    Rows.addRow({relativePath(Directory, Path), statusOf(Before).str(),
                 statusOf(After).str()},
                After.WhySkipped);
    Compiling[0] += statusOf(Before) == "compiles";
    Compiling[1] += statusOf(After) == "compiles";
  }
  Rows.print(output());
  if (!Found.Unpredicted.empty())
    output()
        << "\nNo rule predicted these (lines are counted after the fixes):\n";
  for (const CompilerError &Each : Found.Unpredicted) {
    if (!Each.Path.empty())
      output() << toPrintable(relativePath(Directory, Each.Path)) << ':'
               << Each.Line << ": ";
    output() << toPrintable(Each.Message) << '\n';
  }
  output() << "\nWith nvcc " << Nvcc.Version.str() << ", " << Compiling[0]
           << " of " << countOf(Found.Before.size(), "CUDA source")
           << " compile as written, and " << Compiling[1]
           << " after the fixes. Nothing was changed.\n";
}

static void printJson(const Verdicts &Found, StringRef Directory,
                      const InstalledNvcc &Nvcc) {
  using namespace llvm::json;
  auto ErrorsOf = [&](ArrayRef<CompilerError> Errors) {
    Array Items;
    for (const CompilerError &Each : Errors)
      Items.push_back(Object{
          {"path", Each.Path.empty()
                       ? Value(nullptr)
                       : toValidUtf8(relativePath(Directory, Each.Path))},
          {"line", Each.Line},
          {"message", toValidUtf8(Each.Message)}});
    return Items;
  };
  auto OutcomeOf = [&](const SourceOutcome &Each) {
    return Object{{"status", statusOf(Each)},
                  {"reason", toValidUtf8(Each.WhySkipped)},
                  {"errors", ErrorsOf(Each.Errors)}};
  };
  Array Sources;
  for (const auto &[Path, Before] : Found.Before)
    Sources.push_back(
        Object{{"path", toValidUtf8(relativePath(Directory, Path))},
               {"before", OutcomeOf(Before)},
               {"after", OutcomeOf(Found.After.at(Path))}});
  output() << llvm::formatv(
      "{0:2}\n", Value(Object{{"version", 1},
                              {"nvcc", Nvcc.Version.str()},
                              {"sources", std::move(Sources)},
                              {"unpredicted", ErrorsOf(Found.Unpredicted)}}));
}

Expected<ExitCode> verifySources(LintRequest Request, const InstalledNvcc &Nvcc,
                                 bool WantsJson) {
  Request.Flags.Toolkits.emplace(Nvcc.toolkit());
  Request.Port = thisMachine(&Nvcc);
  Expected<LintResult> Written = lint(Request);
  if (!Written)
    return Written.takeError();
  Expected<FixResult> Fixed = fixInMemory(Request, /*AllowUnsafe=*/true);
  if (!Fixed)
    return Fixed.takeError();
  Verdicts Found;
  if (Error Failure =
          compileAll(*Written, {}, Request, Nvcc).moveInto(Found.Before))
    return Failure;
  if (Found.Before.empty())
    return llvm::createStringError(
        "no build that was read compiles a CUDA source here");
  Found.After = Found.Before;
  if (!Fixed->Files.empty())
    if (Error Failure =
            compileAll(Fixed->Remaining, Fixed->Files, Request, Nvcc)
                .moveInto(Found.After))
      return Failure;
  for (const std::string &Path : llvm::make_first_range(Found.Before))
    Found.After.try_emplace(Path, "it is no longer built");
  Found.Unpredicted =
      unpredictedIn(Found.After, Fixed->Remaining.Outcome.Findings);
  (WantsJson ? printJson : printText)(Found, Request.Directory, Nvcc);
  return llvm::all_of(
             Found.Before,
             [](const auto &Each) { return Each.second.Errors.empty(); })
             ? Clean
             : HasFindings;
}

} // namespace cudalint
