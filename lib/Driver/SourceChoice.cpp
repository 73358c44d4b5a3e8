#include "SourceChoice.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "cudalint/Source/Tokens.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;

/// So many files with launches show how a project checks them.
static constexpr size_t MaxExampleFiles = 12;
/// For more words, one pass over a text is faster than a search for each.
static constexpr size_t MaxSearches = 16;
/// How far a bracket's partner is looked for.
static constexpr size_t MaxBracketed = 2000;

SourceChoice::SourceChoice(FileStore &Files, MentionIndex &Index,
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
    if (const SourceFile *File = Files.read(Path))
      for (StringRef Name : Index.of(*File).Includes)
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
    if (const SourceFile *File = Files.read(Path);
        File && Index.of(*File).HasLaunch)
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

/// What follows the group that \p Text starts with.
static StringRef afterGroup(StringRef Text, char Close) {
  size_t At = 0;
  for (int Depth = 0; At < Text.size() && (!At || Depth); ++At)
    Depth += (Text[At] == Text.front()) - (Text[At] == Close);
  return Text.substr(At).ltrim();
}

/// Whether \p Before ends among the arguments of what may be a macro that
/// defines a function.
static bool endsInMacroUse(StringRef Before) {
  for (int Depth = 1; Depth && !Before.empty(); Before = Before.drop_back())
    Depth += (Before.back() == ')') - (Before.back() == '(');
  StringRef Line = Before.substr(Before.rfind('\n') + 1).rtrim();
  return isIdentifier(Line) ||
         looksLikeMacro(Line.substr(Line.find_last_of(" \t") + 1));
}

/// False only if what stands around a name shows a call or a mere declaration.
static bool mayDefine(StringRef Before, StringRef After) {
  // The line above may be a comment.
  StringRef InLine = Before.rtrim(" \t");
  Before = Before.rtrim();
  After = After.ltrim();
  if (InLine.ends_with(".") || InLine.ends_with("->"))
    return false;
  if (isOneOf(Before.take_back(), {"(", ","}) &&
      isOneOf(After.take_front(), {")", ","}))
    return After.starts_with(")(") ||
           endsInMacroUse(Before.take_back(MaxBracketed));
  if ((InLine.consume_back("return") && InLine.trim().empty()) ||
      (!InLine.empty() && StringRef("(,=+!?<|[").contains(InLine.back())))
    return false;
  if (After.starts_with("<"))
    After = afterGroup(After.take_front(MaxBracketed), '>');
  return After.starts_with("(") &&
         !StringRef(";,).[]}?=+*<>|!%^")
              .contains(afterGroup(After, ')').take_front());
}

/// \p Words says of each whether any use of it counts.
static bool hasAnswer(StringRef Text, const llvm::StringMap<bool> &Words) {
  auto Answers = [&](StringRef Found, bool IsAnyUse) {
    StringRef Before(Text.begin(), Found.begin() - Text.begin()),
        After(Found.end(), Text.end() - Found.end());
    return (Before.empty() || !isNameChar(Before.back())) &&
           (After.empty() || !isNameChar(After.front())) &&
           (IsAnyUse || mayDefine(Before, After));
  };
  bool HasOne = false;
  if (Words.size() > MaxSearches) {
    forEachWord(Text, [&](StringRef Each) {
      if (auto Asked = Words.find(Each); !HasOne && Asked != Words.end())
        HasOne = Answers(Each, Asked->second);
    });
    return HasOne;
  }
  for (const auto &[Word, IsAnyUse] : Words)
    for (size_t At = 0;
         !HasOne && (At = Text.find(Word, At)) != StringRef::npos;
         At += Word.size())
      HasOne = Answers(Text.substr(At, Word.size()), IsAnyUse);
  return HasOne;
}

bool SourceChoice::answer(Focus::Questions &Asked, const SourceModel &Read) {
  size_t Before = Chosen.size();
  llvm::StringMap<bool> Words;
  // A lambda's name, or an operator's, is in no other file.
  for (const std::string &Name : Asked.Definitions)
    if (isIdentifier(StringRef(Name).ltrim('~')) &&
        Answered.Definitions.insert(Name).second)
      Words.try_emplace(StringRef(Name).ltrim('~'), false);
  for (const std::string &Word : Asked.Mentions)
    if (isIdentifier(StringRef(Word).ltrim('~')) &&
        Answered.Mentions.insert(Word).second)
      Words[StringRef(Word).ltrim('~')] = true;
  for (StringRef Path : Words.empty() ? ArrayRef<StringRef>() : ArrayRef(Code))
    if (const SourceFile *File =
            Chosen.contains(Path) ? nullptr : Files.read(Path);
        File && hasAnswer(File->contents(), Words))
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
