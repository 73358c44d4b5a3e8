#include "Product.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Driver/BorrowedCode.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;

/// The outermost folder, or else the file, that has one of \p Words in its name
/// or is called one of \p Names; empty if there is none.
static StringRef partNamed(StringRef Root, StringRef Path,
                           ArrayRef<StringRef> Words,
                           ArrayRef<StringRef> Names = {}) {
  for (StringRef Part : llvm::split(Path.substr(Root.size()), '/')) {
    std::string Lower = Part.lower();
    std::string Split = llvm::convertToSnakeFromCamelCase(Part);
    SmallVector<StringRef> Own;
    llvm::SplitString(Split, Own, "_-. ");
    if (llvm::is_contained(Names, Lower) ||
        std::ranges::find_first_of(Own, Words) != Own.end())
      return Path.take_front(Part.end() - Path.begin());
  }
  return "";
}

StringRef trialAround(StringRef Root, StringRef Path) {
  // Among other words, a sample is mostly a random one.
  return partNamed(Root, Path,
                   {"test",        "tests",        "testing",  "testsuite",
                    "unittest",    "unittests",    "gtest",    "gtests",
                    "example",     "examples",     "demo",     "demos",
                    "tutorial",    "tutorials",    "bench",    "benchmark",
                    "benchmarks",  "benchmarking", "perftest", "experimental",
                    "experiments", "playground",   "sandbox",  "microbench",
                    "reproducer",  "reproducers"},
                   {"baseline", "baselines", "debug", "dev", "sample",
                    "samples", "probe", "probes", "profiling", "prototypes",
                    "research", "staging", "studies", "maint"});
}

StringRef guestAround(StringRef Root, StringRef Path) {
  StringRef Host = partNamed(Root, Path, {}, {"ext"});
  size_t End = Path.find('/', Host.size() + 1);
  return Host.empty() || End == StringRef::npos ? "" : Path.take_front(End);
}

StringRef archiveAround(StringRef Root, StringRef Path) {
  return partNamed(Root, isHeaderFile(Path) ? path::parent_path(Path) : Path,
                   {"archive", "archived", "attic", "backup", "bak",
                    "deprecated", "inactive", "issues", "legacy", "obsolete",
                    "old", "scratch", "unmaintained", "unused"});
}

/// Whether it has sources of its own, beside a folder of tests or examples.
static bool hasProductFolder(FileStore &Files, StringRef Root) {
  std::string Folder = resolvePath(Root, "src");
  return Files.isDirectory(Folder) &&
         llvm::none_of(Files.list(Folder), [&](const DirectoryEntry &Each) {
           return !trialAround(Folder, resolvePath(Folder, Each.Name)).empty();
         });
}

static bool hasMain(const SourceFile &File) {
  return File.contents().contains("int main(");
}

/// Whether it is a program that prints a verdict on its results, or their rate.
static bool testsOrTimesItself(const SourceFile &File) {
  if (!hasMain(File))
    return false;
  std::string Said;
  for (StringRef Line : llvm::split(File.contents(), '\n'))
    for (Line = Line.split('"').second; !Line.empty();
         Line = Line.split('"').second.split('"').second)
      Said += Line.split('"').first;
  return containsAny(Said, {"MISMATCH", "GFLOP", "TFLOP"}) ||
         (StringRef(Said).contains("PASS") && StringRef(Said).contains("FAIL"));
}

/// The names of those that a build file has in comments, and nowhere else.
static std::set<StringRef> sourcesOnlyInComments(const SourceFile &Script) {
  std::set<StringRef> Commented, Live;
  for (StringRef Line : llvm::split(Script.contents(), '\n')) {
    SmallVector<StringRef> Words;
    llvm::SplitString(Line, Words, " \t\r#()\"';,/\\");
    for (StringRef Word : Words)
      if (Word.contains('.') && languageOfFile(Word))
        (Line.ltrim().starts_with("#") ? Commented : Live).insert(Word);
  }
  std::erase_if(Commented, [&](StringRef Name) { return Live.contains(Name); });
  return Commented;
}

static Product::FoldersByName findCommentedSources(const LintResult &Linted) {
  llvm::DenseSet<const SourceFile *> Scripts;
  for (const auto &Project : Linted.Projects)
    for (const Build &Each : Project->Builds.Builds)
      Scripts.insert_range(Each.Scripts);
  Product::FoldersByName Found;
  for (const SourceFile *Script : Scripts)
    for (StringRef Name : sourcesOnlyInComments(*Script))
      Found[Name].push_back(path::parent_path(Script->path()));
  return Found;
}

Product::Product(StringRef Root, const LintResult &Linted)
    : Root(Root), Linted(Linted) {
  for (const auto &Project : Linted.Projects)
    for (const Build &Each : Project->Builds.Builds)
      for (TargetInBuild In : Each.distinctTargets())
        for (const Compile &Step : In.Output.Compiles) {
          Compiled.insert_range(Step.Sources);
          for (StringRef Source : Step.Sources)
            if (bool &Only =
                    BuildsOnlyTrials.try_emplace(Each.Path, true).first->second)
              Only =
                  isWithin(Root, Source) && !trialAround(Root, Source).empty();
          HasLibrary = HasLibrary || isOwnLibrary(In.Output, Step);
          if (In.Output.Type != Target::Kind::Executable)
            InLibraries.insert_range(Step.Sources);
        }
  size_t Launches = 0, InTrials = 0, Unbuilt = 0;
  for (const Subject &Each : Linted.Outcome.Subjects) {
    StringRef Path = Each.Where.File->path();
    if (Each.Is != Subject::Kind::Launch || !isWithin(Root, Path))
      continue;
    ++Launches;
    if (Launchers.insert(Path).second && hasMain(*Each.Where.File))
      Programs.insert(Path);
    InTrials += !trialAround(Root, Path).empty();
    Unbuilt += isUnbuilt(Path);
  }
  // In a collection of samples, they are the product.
  HasTrials = HasLibrary || InTrials * 20 < Launches * 19 ||
              llvm::any_of(Linted.Projects, [&](const auto &Project) {
                return hasProductFolder(Project->Files, Root);
              });
  IsMostlyLibrary = Programs.size() * 3 < Launchers.size();
  // Otherwise the project is built in a way that was not read.
  HasLeftovers = Unbuilt * 3 < Launches;
}

std::optional<Fold> Product::placeBeside(const Finding &Found) const {
  StringRef Path = Found.Where.File->path();
  if (StringRef Folder = trialAround(Root, Path); HasTrials && !Folder.empty())
    return Fold{Fold::Kind::Trial, Folder.str()};
  if ((HasTrials && BuildsOnlyTrials.lookup(Path)) ||
      isSelfTest(*Found.Where.File))
    return Fold{Fold::Kind::Trial, Path.str()};
  // Such a rule gives less than an error where no compile reads the file.
  bool IsUnread =
      isHeaderFile(Path) &&
      llvm::cantFail(findRule(Found.Rule)).Stops == Stage::Compiling;
  if ((IsUnread || isUnbuilt(Path)) &&
      (HasLeftovers || isLooseProgram(*Found.Where.File)) && !isIncluded(Path))
    return Fold{Fold::Kind::Unbuilt};
  return std::nullopt;
}

bool Product::isLeftover(StringRef Path) const {
  // The project has built kernels, so this trial is not built in another way.
  bool IsIdleTrial = HasLibrary && !trialAround(Root, Path).empty();
  return (HasLeftovers || IsIdleTrial) && Launchers.contains(Path) &&
         isUnbuilt(Path) && !isIncluded(Path);
}

bool Product::isCommentedOut(StringRef Path) const {
  if (!isUnbuilt(Path))
    return false;
  if (!InComments)
    InComments = findCommentedSources(Linted);
  return llvm::any_of(
             InComments->lookup(path::filename(Path)),
             [&](StringRef Folder) { return isWithin(Folder, Path); }) &&
         !isIncluded(Path);
}

bool Product::isOwnLibrary(const Target &Output, const Compile &Step) const {
  return (Output.Type == Target::Kind::SharedLibrary ||
          Output.Type == Target::Kind::StaticLibrary) &&
         llvm::any_of(Step.Sources, [&](StringRef Path) {
           return isWithin(Root, Path) && trialAround(Root, Path).empty() &&
                  vendoredFolderOf(Root, Path).empty();
         });
}

bool Product::isLooseProgram(const SourceFile &File) const {
  return IsMostlyLibrary &&
         (Launchers.contains(File.path()) ? Programs.contains(File.path())
                                          : hasMain(File));
}

bool Product::isSelfTest(const SourceFile &File) const {
  auto [Known, IsNew] = SelfTests.try_emplace(File.path());
  if (IsNew)
    Known->second = (HasLibrary || IsMostlyLibrary) &&
                    !InLibraries.contains(File.path()) &&
                    testsOrTimesItself(File);
  return Known->second;
}

bool Product::isUnbuilt(StringRef Path) const {
  return languageOfFile(Path) && !Compiled.contains(Path);
}

bool Product::isIncluded(StringRef Path) const {
  auto [Known, IsNew] = Included.try_emplace(Path);
  if (!IsNew)
    return Known->second;
  std::string Quoted = (path::filename(Path) + "\"").str();
  for (const auto &Project : Linted.Projects)
    for (StringRef Source : Compiled.keys())
      if (const SourceFile *File = Project->Files.read(Source);
          File && File->contents().contains(Quoted))
        return Known->second = true;
  return false;
}

} // namespace cudalint
