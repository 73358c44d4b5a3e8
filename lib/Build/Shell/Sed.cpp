// sed: the commands `s`, `p`, `d`, `q` and `{`, each with at most one address.

#include "Filters.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::shell {

static constexpr size_t MaxCommands = 50;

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

bool replace(Text &Line, const llvm::Regex &Wanted, StringRef Replacement,
             bool Repeats) {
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

namespace {
struct SedCommand {
  /// The lines that it is for: all, unless one of these says.
  std::optional<llvm::Regex> Matching;
  size_t LineNumber = 0;
  bool IsNegated = false;

  char Name = 0;
  std::optional<llvm::Regex> Wanted;
  std::string Replacement;
  bool Repeats = false;
  bool Prints = false;

  bool isFor(const Text &Line, size_t Number) const {
    return IsNegated != (Matching ? Matching->match(Line.str())
                                  : !LineNumber || LineNumber == Number);
  }
};
} // namespace

static bool readSubstitution(StringRef &Script, bool IsExtended,
                             SedCommand &Into) {
  if (Script.empty() || llvm::isAlnum(Script.front()))
    return false;
  char Delimiter = Script.front();
  Script = Script.drop_front();
  std::string Pattern = takeDelimited(Script, Delimiter);
  Into.Replacement = takeDelimited(Script, Delimiter);
  StringRef Flags = Script.take_while(llvm::isAlnum);
  Script = Script.drop_front(Flags.size());
  Into.Wanted = compilePattern(Pattern, IsExtended);
  Into.Repeats = Flags.contains('g') && Pattern[0] != '^';
  Into.Prints = Flags.contains('p');
  return Into.Wanted && Flags.ltrim("gp").empty();
}

static std::optional<std::vector<SedCommand>>
readCommands(StringRef Script, bool IsExtended, size_t LastLine) {
  std::vector<SedCommand> Commands;
  while (!(Script = Script.ltrim("; \n")).empty()) {
    SedCommand &Next = Commands.emplace_back();
    if (Script.consume_front("/")) {
      Next.Matching = compilePattern(takeDelimited(Script, '/'), IsExtended);
      if (!Next.Matching)
        return std::nullopt;
    } else if (Script.consume_front("$")) {
      Next.LineNumber = LastLine;
    } else {
      Script.consumeInteger(10, Next.LineNumber);
    }
    Script = Script.ltrim();
    Next.IsNegated = Script.consume_front("!");
    Next.Name = Script.empty() ? '?' : Script.front();
    Script = Script.substr(1);
    if (Commands.size() > MaxCommands ||
        !StringRef("spdq{}").contains(Next.Name) ||
        (Next.Name == 's' && !readSubstitution(Script, IsExtended, Next)))
      return std::nullopt;
  }
  return Commands;
}

/// Returns the `d` or `q` that ends the line's turn, or else 0.
static char edit(ArrayRef<SedCommand> Commands, Text &Line, size_t Number,
                 Lines &Printed) {
  unsigned SkippedBlocks = 0;
  for (const SedCommand &Each : Commands) {
    if (SkippedBlocks || !Each.isFor(Line, Number))
      SkippedBlocks += (Each.Name == '{') - (SkippedBlocks && Each.Name == '}');
    else if (Each.Name == 'd' || Each.Name == 'q')
      return Each.Name;
    else if (Each.Name == 'p' ||
             (Each.Name == 's' &&
              replace(Line, *Each.Wanted, Each.Replacement, Each.Repeats) &&
              Each.Prints))
      Printed.push_back(Line);
  }
  return 0;
}

Filtered runSed(ArrayRef<Text> Arguments, const Lines &Input) {
  Options Given(Arguments, "e");
  auto Commands = readCommands(llvm::join(Given.Operands, ";"),
                               Given.has('E') || Given.has('r'), Input.size());
  // An operand that is no script is a file, which is not read.
  bool HasFile =
      Given.Operands.size() > 1 &&
      llvm::none_of(Arguments, [](const Text &Word) {
        return Word.str().ends_with("e") && Word.str().starts_with("-");
      });
  if (!Commands || HasFile || !Given.hasOnly("nEr"))
    return std::nullopt;
  Lines Printed;
  size_t Size = 0;
  for (size_t Number = 1; Number <= Input.size(); ++Number) {
    Text Line = Input[Number - 1];
    char End = edit(*Commands, Line, Number, Printed);
    Size += Line.size() * Commands->size();
    if (Size > 4 * MaxInputSize)
      return std::nullopt;
    if (End != 'd' && !Given.has('n'))
      Printed.push_back(std::move(Line));
    if (End == 'q')
      break;
  }
  return Printed;
}

} // namespace cudalint::shell
