#include "Script.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::shell {

static constexpr unsigned MaxNesting = 100;
static constexpr size_t Unclosed = StringRef::npos;

static size_t skipNested(StringRef Source, size_t Begin, unsigned Depth);

static size_t skipPast(char Closer, StringRef Source, size_t At,
                       unsigned Depth) {
  while (At < Source.size() && Source[At] != Closer) {
    char Next = Source[At];
    if (Closer == ')' && Next == '(' && Depth < MaxNesting)
      At = skipPast(')', Source, At + 1, Depth + 1);
    else if ((Closer == '"' && Next == '\'') || (Closer == '`' && Next != '\\'))
      ++At;
    else
      At = skipNested(Source, At, Depth + 1);
  }
  return At < Source.size() ? At + 1 : Unclosed;
}

static size_t skipNested(StringRef Source, size_t Begin, unsigned Depth) {
  if (Depth > MaxNesting)
    return Unclosed;
  StringRef Rest = Source.substr(Begin);
  switch (Rest.front()) {
  case '\\':
    return std::min(Begin + 2, Source.size());
  case '\'': {
    size_t End = Source.find('\'', Begin + 1);
    return End == Unclosed ? End : End + 1;
  }
  case '"':
  case '`':
    return skipPast(Rest.front(), Source, Begin + 1, Depth);
  case '$':
    if (Rest.starts_with("$(") || Rest.starts_with("${"))
      return skipPast(Rest[1] == '(' ? ')' : '}', Source, Begin + 2, Depth);
    [[fallthrough]];
  default:
    return Begin + 1;
  }
}

size_t skipConstruct(StringRef Source, size_t Begin) {
  return skipNested(Source, Begin, 0);
}

namespace {

class Parser {
public:
  explicit Parser(const Text &Source) : Source(Source.str()), Scissors(Source) {
    advance();
  }

  std::optional<Script> run() {
    Script Result = parseList();
    if (Failed || Type != Token::End)
      return std::nullopt;
    return Result;
  }

private:
  enum class Token { Word, Operator, Redirection, End };

  void fail() {
    Failed = true;
    Type = Token::End;
    Current = {};
  }

  void skipBlanks() {
    while (At < Source.size()) {
      if (Source.substr(At).starts_with("\\\n"))
        At += 2;
      else if (Source[At] != '\n' && llvm::isSpace(Source[At]))
        ++At;
      else
        break;
    }
  }

  static bool endsWord(char C) {
    return llvm::isSpace(C) || C == ';' || C == '&' || C == '|' || C == '(' ||
           C == ')' || C == '<' || C == '>';
  }

  /// Sets Type, and returns the end of the token that starts at At.
  size_t scanToken() {
    StringRef Rest = Source.substr(At);
    StringRef Arrow = Rest.drop_while(llvm::isDigit);
    if (Arrow.starts_with("<") || Arrow.starts_with(">") ||
        Rest.starts_with("&>")) {
      Type = Token::Redirection;
      return Source.size() - Arrow.ltrim("<>&").size();
    }
    Type = Token::Operator;
    if (Rest.starts_with("#"))
      return std::min(Source.find('\n', At), Source.size());
    if (Rest.starts_with("&&") || Rest.starts_with("||") ||
        Rest.starts_with(";;") || Rest.starts_with("|&"))
      return At + 2;
    if (endsWord(Rest.front()))
      return At + 1;
    Type = Token::Word;
    size_t End = At;
    while (End < Source.size() && !endsWord(Source[End]))
      End = llvm::isAlnum(Source[End]) ? End + 1 : skipConstruct(Source, End);
    return End;
  }

  Text advance() {
    Text Taken = std::exchange(Current, {});
    Previous = Taken.pieces().empty() ? Span() : Taken.pieces().back().Origin;
    skipBlanks();
    if (Failed || At >= Source.size()) {
      Type = Token::End;
      return Taken;
    }
    size_t End = scanToken();
    if (End == Unclosed)
      fail();
    else
      Current = Scissors.take(std::exchange(At, End), End);
    return Taken;
  }

  bool accept(StringRef Spelling) {
    if (Current.str() != Spelling)
      return false;
    advance();
    return true;
  }

  void expect(StringRef Spelling) {
    if (!accept(Spelling))
      fail();
  }

  void skipSeparators() {
    while (Current.str() == ";" || Current.str() == "\n" ||
           Current.str() == "&" || Current.str().starts_with("#"))
      advance();
  }

  bool atEndOfList() const {
    static constexpr StringRef Closers[] = {"then", "elif", "else", "fi", "do",
                                            "done", "esac", "}",    ")",  ";;"};
    return Type == Token::End || llvm::is_contained(Closers, Current.str());
  }

  Script parseList() {
    Script List;
    if (++Depth > MaxNesting)
      fail();
    auto When = Pipeline::Runs::Always;
    for (skipSeparators(); !atEndOfList(); skipSeparators()) {
      Pipeline Next{When, accept("!")};
      do
        Next.Commands.push_back(parseCommand());
      while (accept("|") || accept("|&"));
      List.push_back(std::move(Next));
      When = Pipeline::Runs::Always;
      if (accept("&&"))
        When = Pipeline::Runs::OnSuccess;
      else if (accept("||"))
        When = Pipeline::Runs::OnFailure;
    }
    --Depth;
    return List;
  }

  void parsePart(Command &Into, StringRef Closer) {
    Into.Parts.push_back(parseList());
    expect(Closer);
  }

  void parseIf(Command &Into) {
    Into.Type = Command::Kind::If;
    do {
      parsePart(Into, "then");
      Into.Parts.push_back(parseList());
    } while (accept("elif"));
    if (accept("else"))
      Into.Parts.push_back(parseList());
    expect("fi");
  }

  void parseFor(Command &Into) {
    Into.Type = Command::Kind::For;
    Into.Words.push_back(advance());
    if (accept("in"))
      while (Type == Token::Word)
        Into.Words.push_back(advance());
    skipSeparators();
    expect("do");
    parsePart(Into, "done");
  }

  void parseCase(Command &Into) {
    Into.Type = Command::Kind::Undecided;
    advance();
    expect("in");
    for (skipSeparators(); !atEndOfList(); skipSeparators()) {
      while (Type != Token::End && !accept(")"))
        advance();
      Into.Parts.push_back(parseList());
      accept(";;");
    }
    expect("esac");
  }

  void parseRedirection(Command &Into) {
    Text Arrow = advance();
    if (Arrow.str().contains('<'))
      Into.RedirectsInput = true;
    else if (!Arrow.str().starts_with("2"))
      Into.RedirectsOutput = true;
    if (Type == Token::Word)
      advance();
  }

  void parseSimple(Command &Into) {
    Into.Before = Previous;
    Into.Words.reserve(16);
    if (Type == Token::Operator)
      fail();
    while (Type == Token::Word || Type == Token::Redirection) {
      if (Type == Token::Word)
        Into.Words.push_back(advance());
      else
        parseRedirection(Into);
    }
    Into.After = Current.origin();
  }

  /// Within `[[ ]]`, operators are operands.
  void parseBracketTest(Command &Into) {
    while (Type != Token::End && Current.str() != "]]")
      Into.Words.push_back(advance());
    Into.Words.push_back(advance());
  }

  Command parseCommand() {
    Command Result;
    if (accept("if")) {
      parseIf(Result);
    } else if (accept("for")) {
      parseFor(Result);
    } else if (accept("case")) {
      parseCase(Result);
    } else if (accept("while") || accept("until")) {
      Result.Type = Command::Kind::Undecided;
      parsePart(Result, "do");
      parsePart(Result, "done");
    } else if (Current.str() == "[[") {
      parseBracketTest(Result);
    } else if (accept("{")) {
      Result.Type = Command::Kind::Group;
      parsePart(Result, "}");
    } else if (accept("(")) {
      Result.Type = Command::Kind::Subshell;
      parsePart(Result, ")");
    } else {
      parseSimple(Result);
    }
    while (Type == Token::Redirection)
      parseRedirection(Result);
    return Result;
  }

  StringRef Source;
  Text::Cutter Scissors;
  size_t At = 0;
  Token Type = Token::End;
  Text Current;
  Span Previous;
  unsigned Depth = 0;
  bool Failed = false;
};

} // namespace

std::optional<Script> parseScript(const Text &Source) {
  return Parser(Source).run();
}

} // namespace cudalint::shell
