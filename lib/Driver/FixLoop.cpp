#include "cudalint/Driver/FixLoop.h"
#include "cudalint/Driver/Folding.h"
#include "cudalint/Report/Fixes.h"

namespace cudalint {

/// Far more than fixes that converge need.
static constexpr unsigned MaxPasses = 30;

/// Safe fixes come first: they keep the values that unsafe ones then change.
static std::vector<const Fix *> usableFixes(const LintRequest &Request,
                                            const LintResult &Linted,
                                            bool AllowUnsafe,
                                            StringRef OnlyFile) {
  // A build needs its blockers mended, whoever has written them.
  Folds Folded =
      Request.Port || Request.Suppresses ? Folds() : findFolds(Request, Linted);
  auto MayBeMade = [&](const Edit &Each) {
    return OnlyFile.empty() || Each.Range.File->path() == OnlyFile;
  };
  std::vector<const Fix *> Fixes;
  for (const Finding &Found : Linted.Outcome.Findings)
    if (Found.Remedy && !isBorrowed(Found, Folded) &&
        (AllowUnsafe || Found.Remedy->IsSafe) &&
        llvm::all_of(Found.Remedy->Edits, MayBeMade))
      Fixes.push_back(&*Found.Remedy);
  std::ranges::stable_partition(Fixes, &Fix::IsSafe);
  return Fixes;
}

static std::string rootOf(const LintResult &Linted, const SourceFile &File) {
  for (const auto &Project : Linted.Projects)
    if (Project->Files.isInProject(File.path()))
      return Project->Files.root().str();
  llvm_unreachable("every file is in a project");
}

/// Half of a fix would leave a broken build.
static void groupFilesOf(const Fix &Remedy,
                         std::map<std::string, FixedFile> &Changed) {
  std::set<size_t> Groups;
  for (const Edit &Each : Remedy.Edits)
    if (auto File = Changed.find(Each.Range.File->path().str());
        File != Changed.end())
      Groups.insert(File->second.Group);
  if (Groups.size() > 1)
    for (auto &[Path, File] : Changed)
      if (Groups.contains(File.Group))
        File.Group = *Groups.begin();
}

Expected<FixResult> fixInMemory(LintRequest Request, bool AllowUnsafe,
                                StringRef OnlyFile) {
  FixResult Result;
  std::map<std::string, FixedFile> Changed;
  std::vector<std::string> Advice;
  size_t FixCount = 0;
  for (unsigned Pass = 0;; ++Pass) {
    if (Error Failure = lint(Request).moveInto(Result.Remaining))
      return Failure;
    Result.FailedBefore |= Pass == 0 && Result.Remaining.Fails;
    AppliedFixes Applied = applyFixes(
        usableFixes(Request, Result.Remaining, AllowUnsafe, OnlyFile));
    if (Applied.Contents.empty())
      break;
    if (Pass == MaxPasses)
      return llvm::createStringError(
          "the fixes do not settle after " + Twine(MaxPasses) +
          " passes, so no file was changed; this is a bug in cudalint");
    FixCount += Applied.Fixes.size();
    for (const Fix *Remedy : Applied.Fixes)
      if (!Remedy->Advice.empty() &&
          !llvm::is_contained(Advice, Remedy->Advice))
        Advice.push_back(Remedy->Advice);
    for (const auto &[File, Contents] : Applied.Contents) {
      std::string Path = File->path().str();
      Changed.try_emplace(Path, Path, rootOf(Result.Remaining, *File),
                          encode(File->contents(), File->encoding()), "",
                          Changed.size());
      Changed[Path].New = Request.Overlays[Path] =
          encode(Contents, File->encoding());
    }
    for (const Fix *Remedy : Applied.Fixes)
      groupFilesOf(*Remedy, Changed);
  }
  for (auto &[Path, File] : Changed)
    Result.Files.push_back(std::move(File));
  Report &Outcome = Result.Remaining.Outcome;
  Outcome.FixesApplied = FixCount;
  Outcome.FilesFixed = Result.Files.size();
  for (const std::string &Step : Advice)
    Outcome.Remarks.push_back("Note: " + Step + ".");
  return Result;
}

} // namespace cudalint
