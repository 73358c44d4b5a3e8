#include "Syntax.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace cudalint::cmake {

/// How deep `${${...}}` may nest.
static constexpr unsigned MaxReferenceDepth = 64;

StringRef constantOf(ArrayRef<Fragment> Fragments) {
  return Fragments.size() == 1 ? Fragments.front().Value.str() : "";
}

bool Command::hasKeyword(StringRef Keyword) const {
  return llvm::any_of(Arguments, [&](const Argument &Each) {
    return Each.constant() == Keyword;
  });
}

Span Command::head() const {
  return Arguments.empty()
             ? Where
             : Span{Where.File, Where.Begin, Arguments.front().Where.End};
}

namespace {

/// Reads the references and escapes within one argument.
class FragmentParser {
public:
  explicit FragmentParser(Span Content)
      : File(Content.File), Source(File->contents().take_front(Content.End)),
        At(Content.Begin) {}

  std::vector<Fragment> parse(unsigned Depth = 0) {
    std::vector<Fragment> Result;
    while (At < Source.size() && !(Depth && Source[At] == '}')) {
      IsTooDeep |= Depth == MaxReferenceDepth;
      if (Depth < MaxReferenceDepth && readReference(Result, Depth))
        continue;
      if (Result.empty() || Result.back().Type != Fragment::Kind::Literal)
        Result.emplace_back();
      Result.back().Value += Source[At] == '\\' ? readEscape() : readPlain();
    }
    return Result;
  }

  bool IsTooDeep = false;

private:
  bool readReference(std::vector<Fragment> &Result, unsigned Depth) {
    using enum Fragment::Kind;
    auto Type = llvm::StringSwitch<Fragment::Kind>(Source.substr(At))
                    .StartsWith("${", Variable)
                    .StartsWith("$ENV{", Environment)
                    .StartsWith("$CACHE{", Cache)
                    .Default(Literal);
    if (Type == Literal)
      return false;
    uint32_t Begin = At;
    At = Source.find('{', At) + 1;
    std::vector<Fragment> Name = parse(Depth + 1);
    At += At < Source.size();
    Result.push_back({Type, Text(), std::move(Name), {File, Begin, At}});
    return true;
  }

  Text readPlain() {
    uint32_t Begin = At;
    At = std::min(Source.find_first_of("\\$}", At + 1), Source.size());
    return Text::typed({File, Begin, At});
  }

  Text readEscape() {
    StringRef Rest = Source.substr(At + 1);
    uint32_t Length = Rest.starts_with("\r\n") ? 3 : Rest.empty() ? 1 : 2;
    Span Escape{File, At, At + Length};
    At = Escape.End;
    // `\;` lasts until the list that holds it is split.
    if (Rest.empty() || Rest[0] == ';')
      return Text::typed(Escape);
    return Text::derived(llvm::StringSwitch<StringRef>(Rest.take_front())
                             .Case("n", "\n")
                             .Case("t", "\t")
                             .Case("r", "\r")
                             .Cases({"\n", "\r"}, "")
                             .Default(Rest.take_front()),
                         Escape);
  }

  const SourceFile *File;
  StringRef Source;
  uint32_t At;
};

class CommandParser {
public:
  CommandParser(const SourceFile &File, Script &Result)
      : File(File), Source(File.contents()), At(File.textStart()),
        Result(Result) {}

  void run() {
    for (skipBlanks(); At < Source.size() && readCommand(); skipBlanks()) {
    }
  }

private:
  char peek() const { return At < Source.size() ? Source[At] : '\0'; }
  Span from(uint32_t Begin) const { return {&File, Begin, At}; }

  bool fail(uint32_t Offset, const Twine &Reason) {
    Result.Problem = Gap::at({&File, Offset, Offset},
                             Reason + "; the rest of the file was not read");
    return false;
  }

  /// Skips `[==[...]==]`, if that stands here, and gives what is inside.
  Span skipBrackets() {
    if (peek() != '[')
      return {};
    size_t Open = Source.find_first_not_of('=', At + 1);
    if (Open == StringRef::npos || Source[Open] != '[')
      return {};
    std::string Closer = "]" + std::string(Open - At - 1, '=') + "]";
    size_t Close = std::min(Source.find(Closer, Open), Source.size());
    At = std::min(Close + Closer.size(), Source.size());
    StringRef Content = Source.slice(Open + 1, Close);
    if (!Content.consume_front("\n"))
      Content.consume_front("\r\n");
    return {&File, uint32_t(Close - Content.size()), uint32_t(Close)};
  }

  void skipBlanks() {
    while (llvm::isSpace(peek()) || peek() == '#')
      if (Source[At++] == '#' && !skipBrackets())
        At = std::min(Source.find('\n', At), Source.size());
  }

  bool readCommand() {
    uint32_t Begin = At;
    while (isNameChar(peek()))
      ++At;
    Command Next{from(Begin).text().lower()};
    skipBlanks();
    if (Next.Name.empty() || peek() != '(')
      return fail(Begin, "expected a CMake command");
    ++At;
    for (unsigned Depth = 0; skipBlanks(), Depth || peek() != ')';) {
      if (At >= Source.size())
        return fail(Begin, "this command has no closing parenthesis");
      Depth += (peek() == '(') - (peek() == ')');
      Next.Arguments.push_back(readArgument());
    }
    ++At;
    Next.Where = from(Begin);
    Result.Commands.push_back(std::move(Next));
    return true;
  }

  std::vector<Fragment> fragmentsOf(Span Content) {
    FragmentParser Parser(Content);
    std::vector<Fragment> Fragments = Parser.parse();
    if (Parser.IsTooDeep)
      Result.Problem =
          Gap::at(Content,
                  "references nest " + Twine(MaxReferenceDepth) + " deep here");
    return Fragments;
  }

  Argument readArgument() {
    uint32_t Begin = At;
    if (Span Content = skipBrackets())
      return {from(Begin), true, {{.Value = Text::typed(Content)}}};
    if (peek() == '"') {
      ++At;
      while (At < Source.size() && peek() != '"')
        skipCharacter();
      Span Content = from(Begin + 1);
      skipCharacter();
      return {from(Begin), true, fragmentsOf(Content)};
    }
    if (peek() == '(' || peek() == ')')
      ++At;
    else
      skipUnquoted();
    return {from(Begin), false, fragmentsOf(from(Begin))};
  }

  void skipCharacter() {
    At = std::min<size_t>(At + (peek() == '\\' ? 2 : 1), Source.size());
  }

  void skipUnquoted() {
    do {
      if (skipLegacyPart())
        continue;
      if (peek() == '"')
        return;
      skipCharacter();
    } while (At < Source.size() && !llvm::isSpace(peek()) &&
             !StringRef("()#").contains(peek()));
  }

  /// Old code has `-Da="b c"` and `$(NAME)` within unquoted arguments.
  bool skipLegacyPart() {
    bool IsMakeVariable = Source.substr(At).starts_with("$(");
    if (!IsMakeVariable && peek() != '"')
      return false;
    size_t End = Source.find_first_of("\"()#\n", At + 1 + IsMakeVariable);
    if (End == StringRef::npos || Source[End] != (IsMakeVariable ? ')' : '"'))
      return false;
    At = End + 1;
    return true;
  }

  const SourceFile &File;
  StringRef Source;
  uint32_t At;
  Script &Result;
};

} // namespace

static bool opensBlock(StringRef Name) {
  return Name == "if" || Name == "foreach" || Name == "while" ||
         Name == "function" || Name == "macro" || Name == "block";
}

/// Links the clauses of each block. Gives the outermost block left open.
static const Command *linkBlocks(std::vector<Command> &Commands) {
  struct Block {
    Command *First;
    Command *Clause;
  };
  std::vector<Block> Open;
  for (Command &Each : Commands) {
    StringRef Name = Each.Name;
    StringRef Innermost = Open.empty() ? StringRef() : Open.back().First->Name;
    bool Continues = Innermost == "if" && (Name == "else" || Name == "elseif");
    bool Closes = !Open.empty() && Name.starts_with("end") &&
                  Name.drop_front(3) == Innermost;
    if (!Continues && !Closes) {
      Each.Parent = Open.empty() ? nullptr : Open.back().Clause;
      if (opensBlock(Name))
        Open.push_back({&Each, &Each});
      continue;
    }
    Each.Parent = Open.back().First->Parent;
    Each.Previous = std::exchange(Open.back().Clause, &Each);
    Commands[Each.Previous - Commands.data()].Next = &Each;
    if (Closes)
      Open.pop_back();
  }
  return Open.empty() ? nullptr : Open.front().First;
}

Script::Script(const SourceFile &File) {
  CommandParser(File, *this).run();
  const Command *Unclosed = linkBlocks(Commands);
  if (!Unclosed)
    return;
  if (!Problem)
    Problem = Gap::at(Unclosed->Where,
                      "this " + Unclosed->Name +
                          "() is never closed; the rest of the file was not "
                          "read");
  Commands.resize(Unclosed - Commands.data());
}

} // namespace cudalint::cmake
