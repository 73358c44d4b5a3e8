#include "SourceChoice.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;

/// So many files with launches show how a project checks them.
static constexpr size_t MaxExampleFiles = 12;

SourceChoice::SourceChoice(FileStore &Files, OutlineIndex &Index,
                           const BuildModel &Builds,
                           ArrayRef<std::string> ProjectFiles,
                           const llvm::StringSet<> &Wanted)
    : Files(Files), ProjectFiles(ProjectFiles), Index(Index) {
  for (const Build &Project : Builds.Builds)
    for (TargetInBuild In : Project.distinctTargets())
      for (const Compile &Step : In.Output.Compiles)
        for (const std::string &Path : Step.Sources) {
          Compiled.insert(Path);
          for (const std::string &Forced : Step.ForcedIncludes)
            Includers[path::filename(Forced)].push_back(Path);
        }
  for (const std::string &Path : ProjectFiles)
    if (isSource(Path) || isHeaderFile(Path))
      Code.push_back(Path);
  indexIncludes();
  for (StringRef Path : Wanted.keys()) {
    FirstWanted = FirstWanted.empty() ? Path : std::min(FirstWanted, Path);
    Chosen.insert(Path);
    // Each includer may give it other macros, or other template arguments.
    std::vector<StringRef> Sources = includersOf(Path);
    Chosen.insert_range(Sources);
    HasHeader |= !Sources.empty() || !isSource(Path);
    Fewest.insert(Path);
    Fewest.insert_range(ArrayRef(Sources).take_front());
  }
}

bool SourceChoice::isSource(StringRef Path) const {
  return languageOfFile(Path) || Compiled.contains(Path);
}

void SourceChoice::indexIncludes() {
  auto Add = [&](StringRef Path) {
    for (StringRef Name : Index.of(Path).Includes)
      Includers[Name].push_back(Path);
  };
  llvm::for_each(Code, Add);
  // What is included is code, whatever its name.
  for (const std::string &Path : ProjectFiles)
    if (Includers.contains(path::filename(Path)) && !isSource(Path) &&
        !isHeaderFile(Path))
      Add(Path);
}

std::vector<StringRef> SourceChoice::includersOf(StringRef Path) {
  llvm::SetVector<StringRef, std::vector<StringRef>> Reached;
  Reached.insert(Path);
  for (size_t At = 0; At < Reached.size(); ++At)
    for (StringRef Each : Includers[path::filename(Reached[At])]) {
      // Of the many files called common.h, the one beside the includer is
      // meant.
      std::string Beside =
          (path::parent_path(Each) + "/" + path::filename(Reached[At])).str();
      const SourceFile *File = Files.read(Each);
      if (Beside == Reached[At] || !File ||
          File->contents().contains(
              ("/" + path::filename(Reached[At])).str()) ||
          !std::ranges::binary_search(Code, StringRef(Beside)))
        Reached.insert(Each);
    }
  std::vector<StringRef> Found(Reached.begin() + 1, Reached.end());
  // A library of headers alone is read from those.
  if (llvm::any_of(Found, [&](StringRef Each) { return isSource(Each); }))
    std::erase_if(Found, [&](StringRef Each) { return !isSource(Each); });
  return Found;
}

void SourceChoice::show(StringRef Path, const SourceModel &Read) {
  const SourceFile *File = Files.read(Path);
  if (!isSource(Path) && llvm::any_of(Read.Units, [&](const Unit &Each) {
        return llvm::is_contained(Each.Files, File);
      }))
    return;
  auto Consult = [&](StringRef Each) {
    if (Chosen.insert(Each).second)
      Consulted.insert(Each);
  };
  Consult(Path);
  if (!Compiled.contains(Path))
    if (std::vector<StringRef> Sources = includersOf(Path); !Sources.empty())
      Consult(Sources.front());
}

void SourceChoice::showLaunches(const SourceModel &Read) {
  std::vector<StringRef> WithLaunch;
  for (StringRef Path : Code)
    if (Index.of(Path).HasLaunch)
      WithLaunch.push_back(Path);
  std::ranges::stable_sort(WithLaunch, std::greater(), [&](StringRef Path) {
    return path::parent_path(
               Path.take_front(std::ranges::mismatch(Path, FirstWanted).in1 -
                               Path.begin() + 1))
        .size();
  });
  for (StringRef Path : ArrayRef(WithLaunch).take_front(MaxExampleFiles))
    show(Path, Read);
}

bool SourceChoice::answer(Focus::Questions &Asked, const SourceModel &Read) {
  size_t Before = Chosen.size();
  WordQuery Words;
  // A lambda's name, or an operator's, is in no other file.
  for (const std::string &Name : Asked.Definitions)
    if (isIdentifier(StringRef(Name).ltrim('~')) &&
        Answered.Definitions.insert(Name).second)
      Words.askForDefinition(StringRef(Name).ltrim('~'));
  for (const std::string &Word : Asked.Mentions)
    if (isIdentifier(StringRef(Word).ltrim('~')) &&
        Answered.Mentions.insert(Word).second)
      Words.askForMention(StringRef(Word).ltrim('~'));
  for (StringRef Path : Words.empty() ? ArrayRef<StringRef>() : ArrayRef(Code))
    if (!Chosen.contains(Path) && Words.isAnsweredBy(Index.of(Path)))
      show(Path, Read);
  // A launch may turn out to be checked in the new files, and need no fix.
  if (Chosen.size() > Before)
    Asked.Habits = Answered.Habits;
  if (!Asked.Habits || std::exchange(Answered.Habits, true))
    return Chosen.size() > Before;
  // The launches of the files that were read are now looked at too.
  showLaunches(Read);
  return true;
}

} // namespace cudalint
