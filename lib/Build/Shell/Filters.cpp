// Programs that transform their input line by line. They cut their output from
// the input, so that it keeps its origins.

#include "Utilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

namespace cudalint::shell {

using Lines = std::vector<Text>;
/// Nothing if the filter was not understood.
using Filtered = std::optional<Lines>;

/// Matching takes more than linear time, so both sizes are bounded.
static constexpr size_t MaxPatternSize = 300;
static constexpr size_t MaxInputSize = 1 << 20;

namespace {

/// A command line of single-letter options.
struct Options {
  /// \p Valued lists the letters that take a value.
  Options(ArrayRef<Text> Words, StringRef Valued) {
    while (!Words.empty()) {
      StringRef Word = Words.consume_front().str();
      if (Word.size() < 2 || !Word.consume_front("-")) {
        Operands.push_back(Word);
        continue;
      }
      size_t Letter = Word.find_first_of(Valued);
      Flags += Word.take_front(Letter);
      if (Letter == StringRef::npos)
        continue;
      StringRef Value = Word.drop_front(Letter + 1);
      if (Value.empty() && !Words.empty())
        Value = Words.consume_front().str();
      if (Word[Letter] == 'e')
        Operands.push_back(Value);
      else
        Values[Word[Letter]] = Value;
    }
  }

  bool has(char Flag) const { return StringRef(Flags).contains(Flag); }
  bool hasOnly(StringRef Known) const {
    return StringRef(Flags).ltrim(Known).empty();
  }
  StringRef value(char Letter, StringRef Default = {}) const {
    auto Found = Values.find(Letter);
    return Found == Values.end() ? Default : Found->second;
  }

  std::string Flags;
  std::map<char, StringRef> Values;
  SmallVector<StringRef> Operands;
};

} // namespace

/// Compiles a basic or extended expression, with GNU's and Perl's classes.
static std::optional<llvm::Regex> compile(StringRef Pattern, bool IsExtended,
                                          bool IgnoresCase = false) {
  if (Pattern.size() > MaxPatternSize || Pattern.count('{') > 2)
    return std::nullopt;
  std::string Extended;
  while (!Pattern.empty()) {
    bool IsEscaped = Pattern.size() > 1 && Pattern.consume_front("\\");
    char Next = Pattern.front();
    size_t Length = 1;
    if (!IsEscaped && Next == '[') {
      Length = std::min(Pattern.find(']', 2), Pattern.size() - 1) + 1;
      Extended +=
          llvm::join(llvm::split(Pattern.take_front(Length), "\\d"), "0-9");
    } else if (IsEscaped && llvm::isAlnum(Next)) {
      size_t Class = StringRef("dsSw").find(Next);
      if (Class == StringRef::npos)
        return std::nullopt;
      Extended += std::array{"[0-9]", "[ \t]", "[^ \t]", "[[:alnum:]_]"}[Class];
    } else {
      IsEscaped ^= !IsExtended && StringRef("(){}+?|").contains(Next);
      Extended += (IsEscaped ? "\\" : "") + std::string(1, Next);
    }
    Pattern = Pattern.drop_front(Length);
  }
  llvm::Regex Result(Extended, IgnoresCase ? llvm::Regex::IgnoreCase
                                           : llvm::Regex::NoFlags);
  if (!Result.isValid())
    return std::nullopt;
  return Result;
}

static Filtered runGrep(ArrayRef<Text> Arguments, const Lines &Input) {
  Options Given(Arguments, "e");
  if (Given.Operands.size() != 1 || !Given.hasOnly("oEPivqc"))
    return std::nullopt;
  // What stands before \K, or in a look-behind, is matched and not printed.
  StringRef Pattern = Given.Operands[0], Hidden;
  if (Given.has('P') && Pattern.contains("\\K"))
    std::tie(Hidden, Pattern) = Pattern.split("\\K");
  else if (Given.has('P') && Pattern.consume_front("(?<="))
    std::tie(Hidden, Pattern) = Pattern.split(')');
  std::optional<llvm::Regex> Wanted = compile(
      Hidden.empty() ? Pattern.str() : ("(" + Hidden + ")" + Pattern).str(),
      Given.has('E') || Given.has('P'), Given.has('i'));
  if (!Wanted)
    return std::nullopt;

  Lines Output;
  for (const Text &Line : Input) {
    if (!Given.has('o')) {
      if (Wanted->match(Line.str()) != Given.has('v'))
        Output.push_back(Line);
      continue;
    }
    SmallVector<StringRef> Groups;
    for (StringRef Rest = Line.str();
         Wanted->match(Rest, &Groups) && !Groups[0].empty();) {
      Output.push_back(Line.slice(
          Groups[0].drop_front(Hidden.empty() ? 0 : Groups[1].size())));
      Rest = Rest.drop_front(Groups[0].end() - Rest.begin());
      if (Pattern.starts_with("^"))
        break;
    }
  }
  if (Given.has('c'))
    return Lines{Text(std::to_string(Output.size()))};
  return Output;
}

/// Takes from \p Script up to its next \p Delimiter that is not escaped.
static std::string takeDelimited(StringRef &Script, char Delimiter) {
  std::string Part;
  for (; !Script.empty() && Script.front() != Delimiter;
       Script = Script.drop_front()) {
    if (Script.size() > 1 && Script.consume_front("\\") &&
        Script.front() != Delimiter)
      Part += '\\';
    Part += Script.front();
  }
  Script = Script.substr(1);
  return Part;
}

static Text fillIn(StringRef Replacement, const Text &Line,
                   ArrayRef<StringRef> Groups) {
  Text Result;
  for (; !Replacement.empty(); Replacement = Replacement.drop_front()) {
    bool IsEscaped = Replacement.size() > 1 && Replacement.consume_front("\\");
    char Next = Replacement.front();
    if (!IsEscaped && Next == '&')
      Result += Line.slice(Groups[0]);
    else if (IsEscaped && llvm::isDigit(Next) &&
             Next - '0' < int(Groups.size()))
      Result += Line.slice(Groups[Next - '0']);
    else
      Result += IsEscaped && Next == 'n' ? "\n" : Replacement.take_front();
  }
  return Result;
}

/// Returns whether anything was replaced.
static bool replace(Text &Line, const llvm::Regex &Wanted,
                    StringRef Replacement, bool Repeats) {
  Text Result;
  StringRef Rest = Line.str();
  SmallVector<StringRef> Groups;
  bool Replaced = false;
  while ((Repeats || !Replaced) && Result.size() < MaxInputSize &&
         Wanted.match(Rest, &Groups)) {
    Result += Line.slice(Rest.take_front(Groups[0].begin() - Rest.begin()));
    Result += fillIn(Replacement, Line, Groups);
    Rest = Rest.drop_front(Groups[0].end() - Rest.begin());
    Replaced = true;
    Repeats &= !Groups[0].empty() && !Rest.empty();
  }
  Line = Result + Line.slice(Rest);
  return Replaced;
}

/// Understands a series of `s` commands, of which only the last may print.
static Filtered runSed(ArrayRef<Text> Arguments, const Lines &Input) {
  Options Given(Arguments, "e");
  if (!Given.hasOnly("nEr"))
    return std::nullopt;
  std::string Commands = llvm::join(Given.Operands, ";");
  Lines Edited = Input, Printed;
  for (StringRef Script = Commands; !Script.empty();
       Script = Script.ltrim("; ")) {
    if (!Printed.empty() || Script.size() < 4 || !Script.consume_front("s") ||
        llvm::isAlnum(Script.front()))
      return std::nullopt;
    char Delimiter = Script.front();
    Script = Script.drop_front();
    std::string Pattern = takeDelimited(Script, Delimiter);
    std::string Replacement = takeDelimited(Script, Delimiter);
    StringRef Flags = Script.take_while(llvm::isAlnum);
    Script = Script.drop_front(Flags.size());
    std::optional<llvm::Regex> Wanted =
        compile(Pattern, Given.has('E') || Given.has('r'));
    if (!Wanted || !Flags.ltrim("gp").empty())
      return std::nullopt;
    bool Repeats = Flags.contains('g') && Pattern[0] != '^';
    for (Text &Line : Edited)
      if (replace(Line, *Wanted, Replacement, Repeats) && Flags.contains('p'))
        Printed.push_back(Line);
  }
  return Given.has('n') ? Printed : Edited;
}

/// Whether a list such as "1,3-" includes \p Position.
static bool isListed(StringRef List, size_t Position) {
  return llvm::any_of(llvm::split(List, ','), [&](StringRef Range) {
    size_t First = 1, Last = SIZE_MAX;
    Range.consumeInteger(10, First);
    if (!Range.consume_front("-"))
      return Position == First;
    Range.consumeInteger(10, Last);
    return First <= Position && Position <= Last;
  });
}

static Filtered runCut(ArrayRef<Text> Arguments, const Lines &Input) {
  Options Given(Arguments, "dfcb");
  StringRef Delimiter = Given.value('d', "\t"), Fields = Given.value('f');
  StringRef List = Fields.empty() ? Given.value('c', Given.value('b')) : Fields;
  if (!Given.Operands.empty() || !Given.hasOnly("") || Delimiter.size() != 1)
    return std::nullopt;
  Lines Output;
  for (const Text &Line : Input) {
    std::vector<Text> Parts, Kept;
    if (!Fields.empty())
      Parts = Line.split(Delimiter.front(), /*KeepEmpty=*/true);
    else
      for (size_t At = 0; At < Line.size(); ++At)
        Parts.push_back(Line.slice(At, At + 1));
    for (auto [Index, Part] : llvm::enumerate(Parts))
      if (isListed(List, Index + 1) || (!Fields.empty() && Parts.size() == 1))
        Kept.push_back(Part);
    Output.push_back(Text::join(Kept, Fields.empty() ? "" : Delimiter));
  }
  return Output;
}

/// Evaluates what follows awk's `print`: fields, strings and commas.
static std::optional<Text> printFields(StringRef List, const Text &Line,
                                       ArrayRef<Text> Fields) {
  Text Result;
  for (List = List.trim(" ;"); !List.empty(); List = List.ltrim()) {
    size_t Number = Fields.size();
    if (List.consume_front(","))
      Result += " ";
    else if (List.consume_front("\""))
      Result += takeDelimited(List, '"');
    else if (!List.consume_front("$NF") &&
             (!List.consume_front("$") || List.consumeInteger(10, Number)))
      return std::nullopt;
    else if (Number <= Fields.size())
      Result += Number ? Fields[Number - 1] : Line;
  }
  return Result;
}

/// Understands `/pattern/ { print ... }`.
static Filtered runAwk(ArrayRef<Text> Arguments, const Lines &Input) {
  Options Given(Arguments, "F");
  StringRef Separator = Given.value('F', " ");
  if (Given.Operands.size() != 1 || !Given.hasOnly("") || Separator.size() != 1)
    return std::nullopt;
  StringRef Program = Given.Operands[0].trim();
  std::optional<llvm::Regex> Wanted =
      compile(Program.consume_front("/") ? takeDelimited(Program, '/') : "^",
              /*IsExtended=*/true);
  Program = Program.ltrim("{ ");
  if (!Wanted || !Program.consume_front("print") || !Program.consume_back("}"))
    return std::nullopt;
  Lines Output;
  for (const Text &Line : Input) {
    if (!Wanted->match(Line.str()))
      continue;
    std::optional<Text> Printed = printFields(
        Program.trim(" ;").empty() ? "$0" : Program, Line,
        Separator == " " ? Line.words()
                         : Line.split(Separator.front(), /*KeepEmpty=*/true));
    if (!Printed)
      return std::nullopt;
    Output.push_back(*Printed);
  }
  return Output;
}

/// The characters of one of tr's sets.
static std::string spellOut(StringRef Set) {
  Set = llvm::StringSwitch<StringRef>(Set)
            .Case("[:upper:]", "A-Z")
            .Case("[:lower:]", "a-z")
            .Case("[:digit:]", "0-9")
            .Case("[:space:]", " \t\n")
            .Default(Set);
  std::string Chars;
  while (!Set.empty()) {
    if (Set.consume_front("\\n")) {
      Chars += '\n';
      continue;
    }
    size_t Length = Set.size() > 2 && Set[1] == '-' ? 3 : 1;
    for (int C = uint8_t(Set[0]); C <= uint8_t(Set[Length - 1]); ++C)
      Chars += char(C);
    Set = Set.drop_front(Length);
  }
  return Chars;
}

static Outcome runTr(const Query &Asked) {
  Options Given(Asked.Arguments, "");
  if (!Given.hasOnly("d") || Given.Operands.size() != (Given.has('d') ? 1 : 2))
    return Outcome::unknown();
  std::string From = spellOut(Given.Operands.front());
  std::string To = Given.has('d') ? "" : spellOut(Given.Operands.back());
  Text Output;
  Text::Cutter Scissors(Asked.Input);
  for (auto [At, C] : llvm::enumerate(Asked.Input.str())) {
    size_t Index = From.find(C);
    if (Index == std::string::npos)
      Output += Scissors.take(At, At + 1);
    else if (!To.empty())
      Output += StringRef(To).substr(std::min(Index, To.size() - 1), 1);
  }
  return {Output};
}

static std::optional<size_t> lineCount(ArrayRef<Text> Arguments) {
  Options Given(Arguments, "n");
  StringRef Typed = Given.value('n', Given.Flags);
  size_t Count = 10;
  if (!Given.Operands.empty() ||
      (!Typed.empty() && Typed.getAsInteger(10, Count)))
    return std::nullopt;
  return Count;
}

static Filtered runHead(ArrayRef<Text> Arguments, const Lines &Input) {
  std::optional<size_t> Count = lineCount(Arguments);
  return Count ? Filtered(ArrayRef(Input).take_front(*Count)) : std::nullopt;
}

static Filtered runTail(ArrayRef<Text> Arguments, const Lines &Input) {
  std::optional<size_t> Count = lineCount(Arguments);
  return Count ? Filtered(ArrayRef(Input).take_back(*Count)) : std::nullopt;
}

static Filtered runUniq(ArrayRef<Text> Arguments, const Lines &Input) {
  if (!Arguments.empty())
    return std::nullopt;
  Lines Output;
  for (const Text &Line : Input)
    if (Output.empty() || Output.back().str() != Line.str())
      Output.push_back(Line);
  return Output;
}

static Filtered runSort(ArrayRef<Text> Arguments, const Lines &Input) {
  Options Given(Arguments, "");
  if (!Given.Operands.empty() || !Given.hasOnly("nVru"))
    return std::nullopt;
  bool ByNumber = Given.has('n') || Given.has('V');
  Lines Output = Input;
  llvm::sort(Output, [&](const Text &Left, const Text &Right) {
    return ByNumber ? Left.str().compare_numeric(Right.str()) < 0
                    : Left.str() < Right.str();
  });
  if (Given.has('r'))
    std::ranges::reverse(Output);
  return Given.has('u') ? runUniq({}, Output) : Output;
}

static Filtered runWc(ArrayRef<Text> Arguments, const Lines &Input) {
  if (Arguments.size() != 1 || Arguments[0].str() != "-l")
    return std::nullopt;
  return Lines{Text(std::to_string(Input.size()))};
}

static Filtered runXargs(ArrayRef<Text> Arguments, const Lines &Input) {
  if (!Arguments.empty())
    return std::nullopt;
  return Lines{Text::join(joinLines(Input).words(), " ")};
}

std::optional<Outcome> runFilter(const Query &Asked) {
  auto *Filter =
      llvm::StringSwitch<Filtered (*)(ArrayRef<Text>, const Lines &)>(
          Asked.Program)
          .Cases({"grep", "egrep"}, runGrep)
          .Case("sed", runSed)
          .Case("cut", runCut)
          .Cases({"awk", "gawk"}, runAwk)
          .Case("head", runHead)
          .Case("tail", runTail)
          .Case("uniq", runUniq)
          .Case("sort", runSort)
          .Case("wc", runWc)
          .Case("xargs", runXargs)
          .Default(nullptr);
  if (!Filter && Asked.Program != "tr")
    return std::nullopt;
  if (!Asked.Input.isKnown() || Asked.Input.size() > MaxInputSize ||
      !llvm::all_of(Asked.Arguments, std::mem_fn(&Text::isKnown)))
    return Outcome::unknown(Asked.Input.traits() & Text::Unrelated);
  if (!Filter)
    return runTr(Asked);

  Lines Input = Asked.Input.split('\n', /*KeepEmpty=*/true);
  if (Input.back().empty())
    Input.pop_back();
  std::vector<Text> Arguments = Asked.Arguments;
  if (Asked.Program == "egrep")
    Arguments.emplace_back("-E");
  Filtered Output = Filter(Arguments, Input);
  if (!Output)
    return Outcome::unknown();
  if (Filter != runGrep)
    return Outcome{joinLines(*Output)};
  bool IsQuiet = Options(Arguments, "e").has('q');
  return Outcome{IsQuiet ? Text() : joinLines(*Output), !Output->empty()};
}

} // namespace cudalint::shell
