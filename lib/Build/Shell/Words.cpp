// Turns words as typed into a program's arguments: substitution, splitting,
// globbing and the removal of quotes.

#include "Interpreter.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::shell {

/// Longer values are not matched against patterns, which takes quadratic time.
static constexpr size_t MaxMatchedSize = 1000;
static constexpr StringRef Special = "\\'\"`$";
static constexpr StringRef Blanks = " \t\n";

std::optional<std::vector<Text>> glob(FileStore &Files, StringRef Directory,
                                      const Text &Pattern) {
  StringRef Typed = Pattern.str();
  std::string Absolute = resolvePath(Directory, Typed);
  if (!Pattern.isKnown() || Typed.starts_with("~") ||
      !Files.isInProject(Absolute))
    return std::nullopt;
  size_t Wild = Typed.find_first_of("*?[");
  if (Wild == StringRef::npos)
    return Files.exists(Absolute) ? std::vector{Pattern} : std::vector<Text>();

  StringRef Prefix = Typed.take_front(Typed.take_front(Wild).rfind('/') + 1);
  std::string Base = resolvePath(Directory, Prefix);
  StringRef Slash = Typed.ends_with("/") ? "/" : "";
  std::vector<Text> Matches;
  for (const std::string &Path : Files.glob(Absolute))
    if (Slash.empty() || Files.isDirectory(Path))
      Matches.push_back(Text::derived(
          (Prefix + relativePath(Base, Path) + Slash).str(), Pattern.origin()));
  return Matches;
}

bool matchesPattern(StringRef Pattern, StringRef Subject) {
  auto Flatten = [](StringRef Name) {
    return llvm::join(llvm::split(Name, '/'), "\x02");
  };
  return Pattern == Subject || Pattern == "*" ||
         matchesGlob(Flatten(Pattern), Flatten(Subject));
}

/// The arguments that one word expands to.
class Interpreter::Fields {
public:
  struct Field {
    Text Value;
    bool IsPattern = false;
  };

  void add(const Text &Part, bool IsQuoted) {
    if (!std::exchange(IsOpen, true))
      All.emplace_back();
    All.back().Value += Part;
    All.back().IsPattern |=
        !IsQuoted && Part.str().find_first_of("*?") != StringRef::npos;
  }

  void addSplit(const Text &Value, StringRef Separators) {
    Text::Cutter Scissors(Value);
    for (size_t At = 0; At < Value.size(); ++At) {
      size_t End =
          std::min(Value.str().find_first_of(Separators, At), Value.size());
      if (End > At)
        add(Scissors.take(At, End), /*IsQuoted=*/false);
      IsOpen &= End == Value.size();
      At = End;
    }
  }

  bool Splits = true;
  SmallVector<Field, 1> All;
  size_t SubstitutedSize = 0;

private:
  bool IsOpen = false;
};

static bool needsExpansion(char C) {
  return C == '\\' || C == '\'' || C == '"' || C == '`' || C == '$' ||
         C == '*' || C == '?';
}

/// The end of the plain run, or else of the construct, that starts at \p At.
static size_t endOfPart(StringRef Word, size_t At, bool IsQuoted) {
  if (!Special.contains(Word[At]) || (IsQuoted && Word[At] == '\''))
    return std::min(Word.find_first_of(Special, At + 1), Word.size());
  size_t End = std::min(skipConstruct(Word, At), Word.size());
  if (Word[At] != '$' || End != At + 1 || End == Word.size())
    return End;
  if (Word[End] == '\'' && !IsQuoted)
    return std::min(skipConstruct(Word, End), Word.size());
  if (StringRef("?@*#$!").contains(Word[End]))
    return End + 1;
  return End + Word.substr(End).take_while(isNameChar).size();
}

/// The value of `$'...'`, whose quotes hold \p Body.
static Text unescape(const Text &Body) {
  Text Result;
  Text::Cutter Scissors(Body);
  for (size_t At = 0; At < Body.size(); At += 2) {
    size_t End = std::min(Body.str().find('\\', At), Body.size());
    Result += Scissors.take(std::exchange(At, End), End);
    Text Escape = Scissors.take(At, At + 2);
    if (size_t Known = StringRef("ntr").find(Escape.str().substr(1));
        Escape.size() == 2 && Known != StringRef::npos)
      Escape =
          Text::derived(StringRef("\n\t\r").substr(Known, 1), Escape.origin());
    Result += Escape;
  }
  return Result;
}

StringRef Interpreter::fieldSeparators() const {
  auto Found = State.Locals.find("IFS");
  // A script's lines may end in a carriage return.
  return Found == State.Locals.end() || !Found->second.isKnown() ||
                 Found->second.str() == Blanks
             ? " \t\n\r"
             : Found->second.str();
}

bool Interpreter::splitsAtBlanks() const {
  auto Found = State.Locals.find("IFS");
  return Found == State.Locals.end() || (Found->second.str().contains(' ') &&
                                         Found->second.str().trim().empty());
}

void Interpreter::expandInto(Fields &Result, const Text &Word, bool IsQuoted) {
  Text::Cutter Scissors(Word);
  for (size_t At = 0; At < Word.size() && !isStopped();) {
    size_t End = endOfPart(Word.str(), At, IsQuoted);
    Text Part = Scissors.take(std::exchange(At, End), End);
    char First = Part.str().front();
    if (Part.size() == 1 || !Special.contains(First) ||
        (IsQuoted && First == '\'')) {
      Result.add(Part, IsQuoted);
    } else if (First == '\\') {
      bool Escapes = !IsQuoted || StringRef("\\\"`$").contains(Part.str()[1]);
      if (Part.str()[1] != '\n')
        Result.add(Part.slice(Escapes), /*IsQuoted=*/true);
    } else if (First == '\'') {
      Result.add(Part.slice(1, Part.size() - 1), /*IsQuoted=*/true);
    } else if (First == '"') {
      Result.add({}, /*IsQuoted=*/true);
      expandInto(Result, Part.slice(1, Part.size() - 1), /*IsQuoted=*/true);
    } else if (Part.str().starts_with("$'")) {
      Result.add(unescape(Part.slice(2, Part.size() - 1)), /*IsQuoted=*/true);
    } else {
      Text Value = substitute(Part);
      spend(Value);
      Result.SubstitutedSize += Value.size();
      if (Result.SubstitutedSize > MaxValueSize)
        return abandon("this expands to more than " +
                       Twine(MaxValueSize >> 20) + " MiB");

      bool IsArray = Part.str().ends_with("[@]}") || Part.str() == "$@";
      if ((IsQuoted && !IsArray) || !Result.Splits)
        Result.add(Value, /*IsQuoted=*/true);
      else
        Result.addSplit(Value, IsArray ? Blanks : fieldSeparators());
    }
  }
}

/// Nothing for a variable that the script's user may or may not set.
std::optional<Text> Interpreter::find(StringRef Name, Span Where) {
  if (Name == "?" && State.Succeeded)
    return Text(*State.Succeeded ? "0" : "1");
  if (Name == "PWD")
    return Text(State.Directory);
  if (State.Arguments && (Name == "@" || Name == "*"))
    return Text::join(*State.Arguments, " ");
  if (size_t Index = 0;
      State.Arguments && !Name.getAsInteger(10, Index) && Index)
    return Index <= State.Arguments->size() ? (*State.Arguments)[Index - 1]
                                            : Text();
  auto Found = State.Locals.find(Name);
  if (Found == State.Locals.end())
    return Name == "IFS" ? Text(Blanks) : Outside.Getenv(Name);
  // Nobody typed the value of a `-D` in a file, so findings go to its use.
  const Text &Value = Found->second;
  Span Typed = Value.origin();
  return Typed && !Typed.size()
             ? Text::derived(Value.str(), Where, Value.traits())
             : Value;
}

Text Interpreter::valueOf(StringRef Name, Span Where) {
  return find(Name, Where).value_or(Text::unknown(Where));
}

/// `${Value#Pattern}`, `${Value/Old/New}` and their kin.
Text Interpreter::trimOrReplace(const Text &Value, const Text &Operation,
                                Span Where) {
  StringRef Typed = Operation.str(), Whole = Value.str();
  char Operator = Typed.front();
  bool IsDoubled = Typed.substr(1).starts_with(Typed.take_front());
  Typed = Typed.drop_front(1 + IsDoubled);
  auto [Old, New] =
      Operator == '/' ? Typed.split('/') : std::pair(Typed, StringRef());
  Text Pattern = expandValue(Operation.slice(Old));
  if (!Value.isKnown() || !Pattern.isKnown() || Pattern.empty() ||
      Whole.size() > MaxMatchedSize ||
      (Operator == '/' &&
       Pattern.str().find_first_of("*?[#%") != StringRef::npos))
    return Text::unknown(Where, Value.traits());
  spend(Whole.size() / 4);
  if (Operator == '/') {
    SmallVector<StringRef> Parts;
    Whole.split(Parts, Pattern.str(), IsDoubled ? -1 : 1);
    Text Result, Replacement = expandValue(Operation.slice(New));
    for (const StringRef &Part : Parts) {
      if (&Part != Parts.begin() && Result.size() <= MaxValueSize)
        Result += Replacement;
      Result += Value.slice(Part);
    }
    return Result;
  }
  for (size_t Tried = 0; Tried <= Whole.size(); ++Tried) {
    size_t Length = IsDoubled ? Whole.size() - Tried : Tried;
    if (Operator == '#' &&
        matchesPattern(Pattern.str(), Whole.take_front(Length)))
      return Value.slice(Length);
    if (Operator == '%' &&
        matchesPattern(Pattern.str(), Whole.take_back(Length)))
      return Value.slice(0, Whole.size() - Length);
  }
  return Value;
}

Text Interpreter::evaluateArithmetic(const Text &Typed) {
  Text Expanded = expandValue(Typed), Formula;
  for (StringRef Rest = Expanded.str();
       !Rest.empty() && Formula.size() < MaxMatchedSize;) {
    StringRef Token = Rest.take_front(
        std::max<size_t>(Rest.take_while(isNameChar).size(), 1));
    Formula += isIdentifier(Token) ? valueOf(Token, Typed.origin())
                                   : Expanded.slice(Token);
    Rest = Rest.drop_front(Token.size());
  }
  uint8_t Traits = Formula.traits() & ~Text::Unrelated;
  std::optional<int64_t> Result = calculate(Formula.str());
  return Result ? Text::derived(std::to_string(*Result), Typed.origin(), Traits)
                : Text::unknown(Typed.origin(), Traits & Text::AboutToolkit);
}

/// The value of what stands between `${` and `}`.
Text Interpreter::substituteVariable(const Text &Reference, Span Where) {
  StringRef Name = Reference.str().take_while(isNameChar);
  StringRef Rest = Reference.str().drop_front(Name.size());
  if (Name.empty() && Rest.starts_with("!") && Rest.ends_with("[@]"))
    return indicesOf(Rest.drop_front().drop_back(3), Where);
  if (Name.empty())
    return valueOf(Rest, Where);
  if (Rest.empty() || Rest == "[@]" || Rest == "[*]" ||
      (Name == "BASH_SOURCE" && Rest == "[0]"))
    return valueOf(Name, Where);
  if (Rest.starts_with("[") && Rest.ends_with("]"))
    return elementOf(Name, Reference.slice(Rest.drop_front().drop_back()),
                     Where);
  std::optional<Text> Value = find(Name, Where);
  if (Value && StringRef("#%/").contains(Rest.front()))
    return trimOrReplace(*Value, Reference.slice(Rest), Where);

  Rest.consume_front(":");
  if (Value && Value->isKnown() && Rest.consume_front("+"))
    return Value->empty() ? Text() : expandValue(Reference.slice(Rest));
  bool Assigns = Rest.consume_front("=");
  if (!Assigns && !Rest.consume_front("-"))
    return Text::unknown(Where, Value ? Value->traits() : Text::None);
  if (Value && !Value->empty())
    return *Value;
  Text Default = expandValue(Reference.slice(Rest)).mark(Text::Overridable);
  if (Assigns)
    assign(Name, Default);
  // With no default, the user is meant to give something.
  return Default.empty() && !Value ? Text::unknown(Where) : Default;
}

/// The value of `$name`, `${name}`, `$(command)` or a command in backticks.
Text Interpreter::substitute(const Text &Expression) {
  StringRef Typed = Expression.str();
  Span Where = Expression.origin();
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (!checkDepth())
    return Text::unknown(Where);
  if (Typed.starts_with("$(("))
    return evaluateArithmetic(Expression.slice(1));
  if (Typed.consume_front("`") || Typed.consume_front("$("))
    return capture(Expression.slice(Typed.substr(0, Typed.size() - 1)), Where);
  if (Typed.consume_front("${"))
    return substituteVariable(
        Expression.slice(Typed.substr(0, Typed.size() - 1)), Where);
  return valueOf(Typed.drop_front(), Where);
}

std::vector<Text> Interpreter::expandArguments(const Text &Source) {
  std::vector<Text> Words;
  StringRef Typed = Source.str();
  if (!Depth)
    Current = Source.origin();
  spend(Source);
  Text::Cutter Scissors(Source);
  for (size_t At = 0; At < Typed.size(); ++At) {
    size_t Begin = At;
    if (Typed[At] == '#')
      Begin = At = std::min(Typed.find('\n', At), Typed.size());
    while (At < Typed.size() && !llvm::isSpace(Typed[At]))
      At = std::min(skipConstruct(Typed, At), Typed.size());
    if (At > Begin)
      Words.push_back(Scissors.take(Begin, At));
  }
  return expandWords(Words);
}

/// Quotes mean nothing in it.
Text Interpreter::expandDocument(const Text &Document) {
  Text Result;
  Text::Cutter Scissors(Document);
  StringRef Typed = Document.str();
  for (size_t At = 0; At < Typed.size() && spend(1);) {
    size_t End = std::min(Typed.find_first_of("\\`$", At), Typed.size());
    if (End > At) {
      Result += Scissors.take(std::exchange(At, End), End);
      continue;
    }
    End = endOfPart(Typed, At, /*IsQuoted=*/true);
    Fields Part;
    Part.Splits = false;
    expandInto(Part, Scissors.take(std::exchange(At, End), End), true);
    for (const Fields::Field &Each : Part.All)
      Result += Each.Value;
    if (Result.size() > MaxValueSize)
      return Text::unknown(Document.origin());
  }
  return Result;
}

Text Interpreter::expandValue(const Text &Word) {
  Fields Result;
  Result.Splits = false;
  expandInto(Result, Word, /*IsQuoted=*/false);
  if (isStopped())
    return Text::unknown(Word.origin());
  return Result.All.empty() ? Text() : std::move(Result.All.front().Value);
}

std::vector<Text> Interpreter::expandWords(ArrayRef<Text> Words) {
  std::vector<Text> Arguments;
  Arguments.reserve(Words.size());
  for (const Text &Word : Words) {
    if (std::vector<Text> Choices = expandBraces(Word); !Choices.empty()) {
      llvm::SaveAndRestore Nested(Depth, Depth + 1);
      if (!spend(Choices.size()) || !checkDepth())
        return {Text::unknown(Word.origin())};
      llvm::append_range(Arguments, expandWords(Choices));
      continue;
    }
    if (llvm::none_of(Word.str(), needsExpansion)) {
      Arguments.push_back(Word);
      continue;
    }
    Fields Result;
    expandInto(Result, Word, /*IsQuoted=*/false);
    spend(Result.All.size() / 4);
    if (isStopped())
      return {Text::unknown(Word.origin())};
    for (auto &[Value, IsPattern] : Result.All) {
      std::optional<std::vector<Text>> Matches;
      if (IsPattern)
        Matches = glob(Outside.Files, State.Directory, Value);
      if (Matches && !Matches->empty() && spend(Matches->size()))
        llvm::append_range(Arguments, *Matches);
      else
        Arguments.push_back(std::move(Value));
    }
  }
  return Arguments;
}

} // namespace cudalint::shell
