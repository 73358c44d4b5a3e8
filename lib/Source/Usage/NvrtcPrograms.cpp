// Follows text into `nvrtcCreateProgram`.

#include "Usage/RuntimeSource.h"
#include "llvm/ADT/Sequence.h"

namespace cudalint {

static constexpr unsigned MaxValueDepth = 5;

/// The characters of a string literal. Escapes other than a line's end matter
/// only as far as they quote.
static Text decodeLiteral(const Code &In, uint32_t At) {
  StringRef Spelt = In.Tokens[At].Text;
  Span Where = In.spelling(At);
  Text Whole = Where.text() == Spelt ? Text::typed(Where)
                                     : Text::derived(Spelt, In.place(At));
  size_t Quote = Spelt.find('"');
  if (Quote == StringRef::npos)
    return {};
  if (Spelt.take_front(Quote).ends_with("R"))
    return Whole.slice(Spelt.find('(') + 1, Spelt.rfind(')'));
  Text Result;
  size_t Begin = Quote + 1, End = Spelt.rfind('"');
  for (size_t Slash; (Slash = Spelt.find('\\', Begin)) < End;) {
    Result += Whole.slice(Begin, Slash);
    char Escaped = Spelt[Slash + 1];
    Result += Escaped == 'n'                     ? StringRef("\n")
              : Escaped == '"'                   ? "\""
              : Escaped == 't' || Escaped == 'r' ? " "
                                                 : "";
    Begin = Slash + 2;
  }
  return Result + Whole.slice(Begin, std::max(Begin, End));
}

namespace {

class ProgramReader {
public:
  explicit ProgramReader(const Code &In) : In(In), Tokens(In.Tokens) {}

  /// The literals that make up a string, in order. What is unknown is left out.
  Text valueOf(Range Expression, unsigned Depth = 0) const {
    Text Result;
    if (Depth > MaxValueDepth || Tokens.mentions(Expression, "?"))
      return Result;
    for (uint32_t At = Expression.Begin; At < Expression.End; ++At) {
      if (Tokens[At].is("endl"))
        Result += "\n";
      else if (Tokens[At].Type == Token::Kind::String)
        Result += decodeLiteral(In, At);
      else if (Tokens[At].isWord() && !Tokens[At + 1].isAny({"(", "[", "::"}))
        Result += valueOfVariable(At, Depth + 1);
      else if (Tokens.opens(At + 1, "(") && Tokens[At].isWord() &&
               !Tokens[At].is("string"))
        At = Tokens[At + 1].Partner;
    }
    return Result;
  }

  /// The elements of an array of strings, or the one that `&name` points to.
  std::vector<Text> elementsOf(Range Argument) const {
    if (Tokens[Argument.Begin].is("&"))
      return {valueOf(Argument)};
    Range List = initializerOf(Argument.Begin);
    std::vector<Text> Elements;
    if (!List.empty() && Tokens.opens(List.Begin, "{"))
      for (Range Each : Tokens.splitAtCommas(Tokens.inside(List.Begin)))
        if (!Each.empty())
          Elements.push_back(valueOf(Each));
    return Elements;
  }

  /// The sources that callers give to a helper, if \p Source is its parameter.
  std::vector<Text> passedFor(Range Source) const {
    const Definition *Helper = In.functionAt(Source.Begin);
    std::optional<Declarator> Parameter = In.localDeclarationOf(Source.Begin);
    if (!Parameter || Parameter->Name > Helper->Body)
      return {};
    size_t Position = In.positionOf(*Parameter, *Helper);
    std::vector<Text> Sources;
    for (uint32_t At : In.callsOf(*Helper))
      if (Position < In.argumentsOf(At).size())
        Sources.push_back(valueOf(In.argumentsOf(At)[Position]));
    return Sources;
  }

  /// The files of kernels that a unit names which reads its source from disk.
  std::vector<Text> namedFiles(uint32_t Call) const {
    Range All{0, Tokens.size()};
    if (!Tokens.mentions(All, "ifstream") && !Tokens.mentions(All, "fopen"))
      return {};
    std::vector<Text> Sources;
    for (uint32_t At = 0; At < Tokens.size(); ++At) {
      // The call's own string only names the program in messages.
      if (At == Call)
        At = Tokens[At + 1].Partner;
      if (Tokens[At].Type == Token::Kind::String &&
          namesKernelFile(Tokens[At].Text.trim('"')) && In.spelling(At))
        Sources.push_back(sourceOfFile(Tokens[At].Text.trim('"')));
    }
    return Sources;
  }

private:
  /// With what is appended to it on every path to \p Use.
  Text valueOfVariable(uint32_t Use, unsigned Depth) const {
    Text Result = valueOf(initializerOf(Use), Depth);
    std::optional<Declarator> Local = In.localDeclarationOf(Use);
    if (!Local || isAssignedLater(*Local))
      return Result;
    for (uint32_t At : In.usesOf(*Local)) {
      uint32_t End = Tokens.find({At, Use}, ";");
      if (At < Use && End < Use && Tokens[At + 1].isAny({"+=", "<<"}) &&
          !In.isInBranchWithout(At, Use))
        Result += valueOf({At + 2, End}, Depth);
    }
    return Result;
  }

  bool isAssignedLater(const Declarator &Variable) const {
    return llvm::any_of(In.usesOf(Variable), [&](uint32_t At) {
      return Tokens[At + 1].is("=") ||
             Tokens[At + 2].isAny({"push_back", "clear"});
    });
  }

  /// Empty for a variable that is assigned later.
  Range initializerOf(uint32_t Name) const {
    std::optional<Declarator> Variable = In.declarationOf(Name);
    return Variable && !isAssignedLater(*Variable) ? Variable->Initializer
                                                   : Range();
  }

  const Code &In;
  const TokenList &Tokens;
};

} // namespace

static bool suppliesHeaders(const TokenList &Tokens) {
  return llvm::any_of(llvm::seq(Tokens.size()), [&](uint32_t At) {
    return Tokens[At].is("jitify") || Tokens[At].is("jitify2") ||
           (Tokens[At].Type == Token::Kind::String &&
            offersStandardHeaders(Tokens[At].Text));
  });
}

static void checkProgram(const Code &Host, uint32_t Call, RuntimeHost In,
                         Usage &Uses) {
  SmallVector<Range> Arguments = Host.argumentsOf(Call);
  if (Arguments.size() != 6 || !Host.functionAt(Call) ||
      suppliesHeaders(Host.Tokens))
    return;
  ProgramReader Reader(Host);
  RuntimeSource Program;
  Program.Compiler = Host.place(Call);
  if (!Host.Tokens[Arguments[3].Begin].is("0")) {
    std::vector<Text> Names = Reader.elementsOf(Arguments[5]),
                      Contents = Reader.elementsOf(Arguments[4]);
    // A header whose name is unknown may be a standard one's stand-in.
    if (Names.empty() || llvm::any_of(Names, std::mem_fn(&Text::empty)))
      return;
    Contents.resize(Names.size());
    for (auto [Name, Header] : llvm::zip(Names, Contents))
      Program.Headers[Name.str().str()] = Header;
  }

  std::vector<Text> Sources = Reader.passedFor(Arguments[1]);
  Sources.push_back(Reader.valueOf(Arguments[1]));
  if (llvm::all_of(Sources, std::mem_fn(&Text::empty)))
    Sources = Reader.namedFiles(Call);
  for (Text &Each : Sources) {
    Program.Contents = std::move(Each);
    findHostHeaders(Program, In, Uses);
  }
}

void findNvrtcIncludes(const Code &Host, RuntimeHost In, Usage &Uses) {
  for (uint32_t At = 0; At < Host.Tokens.size(); ++At)
    if (Host.Tokens[At].is("nvrtcCreateProgram"))
      checkProgram(Host, At, In, Uses);
}

} // namespace cudalint
