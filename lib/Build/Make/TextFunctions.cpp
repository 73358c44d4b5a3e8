// The functions on text and file names. They cut their results from their
// arguments, so that what was typed can still be found.

#include "../Shell/Utilities.h"
#include "Evaluator.h"
#include "Functions.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/Support/Path.h"

namespace cudalint::make {

static constexpr size_t NotFound = StringRef::npos;

Text Call::unknown() const {
  uint8_t Traits = Text::None;
  for (const Text &Argument : Arguments)
    Traits |= Argument.traits() & (Text::AboutToolkit | Text::Unrelated);
  if (llvm::any_of(Arguments, std::mem_fn(&Text::hidesCudaFlags)))
    Traits &= ~Text::Unrelated;
  return Text::unknown(Syntax.Where, Traits);
}

std::optional<StringRef> matchPattern(StringRef Pattern, StringRef Word) {
  auto [Prefix, Suffix] = Pattern.split('%');
  if (!Word.consume_front(Prefix) || !Word.consume_back(Suffix) ||
      (Prefix.size() == Pattern.size() && !Word.empty()))
    return std::nullopt;
  return Word;
}

Text fillPattern(const Text &Pattern, const Text &Stem) {
  size_t Percent = Pattern.str().find('%');
  if (Percent == NotFound)
    return Pattern;
  return Pattern.slice(0, Percent) + Stem + Pattern.slice(Percent + 1);
}

Text mapWords(const Text &List, function_ref<Text(const Text &)> Change) {
  Text Result;
  for (const Text &Word : List.words()) {
    // The evaluator reports a value that has grown past the limit.
    if (Result.size() > MaxValueSize)
      break;
    Text Changed = Change(Word);
    if (!Changed.empty() && !Result.empty())
      Result += " ";
    Result += Changed;
  }
  return Result;
}

Text substitutePattern(const Text &Pattern, const Text &Replacement,
                       const Text &List) {
  return mapWords(List, [&](const Text &Word) {
    std::optional<StringRef> Stem = matchPattern(Pattern.str(), Word.str());
    if (!Stem)
      return Word;
    return Pattern.str().contains('%')
               ? fillPattern(Replacement, Word.slice(*Stem))
               : Replacement;
  });
}

/// Whether the word's last component is unknown, and so may hold slashes.
static bool endsInUnknown(const Text &Word) {
  return !Word.empty() && Word.str().back() == Text::UnknownChar;
}

Text directoryOf(const Text &Path) {
  if (endsInUnknown(Path))
    return Path + Text("/");
  size_t Slash = Path.str().rfind('/');
  return Slash == NotFound ? Text("./") : Path.slice(0, Slash + 1);
}

Text fileNameOf(const Text &Path) {
  return Path.slice(Path.str().rfind('/') + 1);
}

static Text subst(const Call &Given) {
  StringRef From = Given[0].str(), Whole = Given[2].str();
  if (!Given[0].isKnown())
    return Given.unknown();
  if (From.empty())
    return Given[2] + Given[1];
  Text Result;
  Text::Cutter Scissors(Given[2]);
  for (size_t Begin = 0;;) {
    size_t Found = Whole.find(From, Begin);
    Result += Scissors.take(Begin, Found);
    if (Found == NotFound || Result.size() > MaxValueSize)
      return Result;
    Result += Given[1];
    Begin = Found + From.size();
  }
}

static Text patsubst(const Call &Given) {
  return substitutePattern(Given[0], Given[1], Given[2]);
}

static Text strip(const Call &Given) {
  return Text::join(Given[0].words(), " ");
}

static Text findstring(const Call &Given) {
  Given.Make.offerSwitchesFor(Given.Syntax);
  if (Given[0].isKnown() && Given[1].str().contains(Given[0].str()))
    return Given[0];
  if (Given[1].empty() || (Given[0].isKnown() && Given[1].isKnown()))
    return {};
  return Given.unknown();
}

static Text select(const Call &Given, bool KeepsMatches) {
  Given.Make.offerSwitchesFor(Given.Syntax);
  std::vector<Text> Patterns = Given[0].words();
  llvm::StringSet<> Exact;
  llvm::erase_if(Patterns, [&](const Text &Pattern) {
    Exact.insert(Pattern.str());
    return !Pattern.str().contains('%');
  });
  return mapWords(Given[1], [&](const Text &Word) {
    Given.Make.context().spend(Patterns.size() / 16);
    bool Matches = (Word.isKnown() && Exact.contains(Word.str())) ||
                   llvm::any_of(Patterns, [&](const Text &Pattern) {
                     return matchPattern(Pattern.str(), Word.str()).has_value();
                   });
    if (Matches)
      return KeepsMatches ? Word : Text();
    // Nothing can be said of a word that an unknown pattern may match, except
    // that a flag or a file is seldom what such a pattern is meant for.
    bool IsPlain = Word.str().find_first_of("-./") == NotFound;
    if (!Given[0].isKnown() && (KeepsMatches || IsPlain))
      return Given.unknown();
    if (!KeepsMatches)
      return Word;
    return endsInUnknown(Word) ? Given.unknown() : Text();
  });
}

static Text filter(const Call &Given) { return select(Given, true); }
static Text filterOut(const Call &Given) { return select(Given, false); }

static Text sort(const Call &Given) {
  std::map<std::string, Text> Sorted;
  for (const Text &Word : Given[0].words())
    Sorted.try_emplace(Word.str().str(), Word);
  auto Words = llvm::to_vector(llvm::make_second_range(Sorted));
  // An unknown word could have any place in the order.
  if (!Given[0].isKnown() && Words.size() > 1)
    Words.push_back(Given.unknown());
  return Text::join(Words, " ");
}

static Text wordsBetween(const Call &Given, const Text &From, const Text &To) {
  size_t First = 0, Last = 0;
  if (From.str().trim().getAsInteger(10, First) ||
      To.str().trim().getAsInteger(10, Last) || !First)
    return Given.unknown();
  std::vector<Text> All = Given.Arguments.back().words();
  ArrayRef<Text> Words = ArrayRef(All).take_front(Last);
  ArrayRef<Text> Skipped = Words.take_front(First - 1);
  if (!llvm::all_of(Skipped, std::mem_fn(&Text::isKnown)))
    return Given.unknown();
  return Text::join(Words.drop_front(Skipped.size()), " ");
}

static Text word(const Call &Given) {
  return wordsBetween(Given, Given[0], Given[0]);
}

static Text wordlist(const Call &Given) {
  return wordsBetween(Given, Given[0], Given[1]);
}

static Text words(const Call &Given) {
  if (!Given[0].isKnown())
    return Given.unknown();
  return Text::derived(std::to_string(Given[0].words().size()),
                       Given.Syntax.Where);
}

static Text firstword(const Call &Given) {
  return Given[0].slice(Given[0].str().ltrim().take_until(llvm::isSpace));
}

static Text lastword(const Call &Given) {
  StringRef List = Given[0].str().rtrim();
  return Given[0].slice(List.substr(List.find_last_of(" \t\n") + 1));
}

static Text dir(const Call &Given) { return mapWords(Given[0], directoryOf); }
static Text notdir(const Call &Given) { return mapWords(Given[0], fileNameOf); }

static size_t suffixStart(StringRef Path) {
  size_t Found = Path.find_last_of("./");
  return Found != NotFound && Path[Found] == '.' ? Found : Path.size();
}

static Text suffix(const Call &Given) {
  return mapWords(Given[0], [](const Text &Path) {
    return endsInUnknown(Path) ? Path : Path.slice(suffixStart(Path.str()));
  });
}

static Text basename(const Call &Given) {
  return mapWords(Given[0], [](const Text &Path) {
    return Path.slice(0, suffixStart(Path.str()));
  });
}

static Text addsuffix(const Call &Given) {
  return mapWords(Given[1], [&](const Text &Word) { return Word + Given[0]; });
}

static Text addprefix(const Call &Given) {
  return mapWords(Given[1], [&](const Text &Word) { return Given[0] + Word; });
}

static Text join(const Call &Given) {
  std::vector<Text> Left = Given[0].words(), Right = Given[1].words();
  Left.resize(std::max(Left.size(), Right.size()));
  for (size_t Index = 0; Index < Right.size(); ++Index)
    Left[Index] += Right[Index];
  return Text::join(Left, " ");
}

/// Whether it looks for one of CUDA's libraries in a folder that another build
/// will make.
static bool awaitsLibrary(const Call &Given, StringRef Pattern) {
  return libraryNamed(libraryNameOfFile(Pattern.rtrim(".*"))) &&
         !Given.Make.context().Files.isDirectory(resolvePath(
             Given.Make.directory(), llvm::sys::path::parent_path(Pattern)));
}

static Text wildcard(const Call &Given) {
  return mapWords(Given[0], [&](const Text &Pattern) {
    std::optional<std::vector<Text>> Matches = shell::glob(
        Given.Make.context().Files, Given.Make.directory(), Pattern);
    if (Matches && !(Matches->empty() && awaitsLibrary(Given, Pattern.str())))
      return Text::join(*Matches, " ");
    if (std::optional<bool> Exists =
            Given.Make.context().Run.toolkitHas(Pattern.str()))
      return *Exists ? Pattern : Text();
    // The toolkit is wherever the makefile first looks for it.
    return fileNameOf(Pattern).str() == "nvcc"
               ? Pattern
               : Text::unknown(Given.Syntax.Where);
  });
}

static Text abspath(const Call &Given) {
  return mapWords(Given[0], [&](const Text &Path) {
    if (!Path.isKnown())
      return Path;
    return Text::derived(resolvePath(Given.Make.directory(), Path.str()),
                         Path.origin());
  });
}

static Text realpath(const Call &Given) {
  FileStore &Files = Given.Make.context().Files;
  return mapWords(abspath(Given), [&](const Text &Path) {
    bool IsMissing = Path.isKnown() && Files.isInProject(Path.str()) &&
                     !Files.exists(Path.str());
    return IsMissing ? Text() : Path;
  });
}

ArrayRef<Function> textFunctions() {
  static constexpr Function Table[] = {
      {"abspath", 1, 1, abspath},
      {"addprefix", 2, 2, addprefix},
      {"addsuffix", 2, 2, addsuffix},
      {"basename", 1, 1, basename},
      {"dir", 1, 1, dir},
      {"filter", 2, 2, filter},
      {"filter-out", 2, 2, filterOut},
      {"findstring", 2, 2, findstring},
      {"firstword", 1, 1, firstword},
      {"join", 2, 2, join},
      {"lastword", 1, 1, lastword},
      {"notdir", 1, 1, notdir},
      {"patsubst", 3, 3, patsubst},
      {"realpath", 1, 1, realpath},
      {"sort", 1, 1, sort},
      {"strip", 1, 1, strip},
      {"subst", 3, 3, subst},
      {"suffix", 1, 1, suffix},
      {"wildcard", 1, 1, wildcard},
      {"word", 2, 2, word},
      {"wordlist", 3, 3, wordlist},
      {"words", 1, 1, words},
  };
  return Table;
}

} // namespace cudalint::make
