#include "Declarator.h"
#include "llvm/Support/DJB.h"

namespace cudalint {

bool takesAttributeArguments(const Token &Word) {
  return Word.isAny({"__attribute__", "__declspec", "alignas", "__align__",
                     "decltype", "typeof", "__typeof__", "noexcept", "throw",
                     "requires", "explicit", "asm", "__asm__",
                     "__launch_bounds__", "__cluster_dims__", "__maxnreg__"});
}

static bool isQualifier(const Token &Word) {
  return Word.isAny({"const",        "constexpr",  "volatile",     "static",
                     "extern",       "mutable",    "inline",       "register",
                     "thread_local", "struct",     "class",        "enum",
                     "union",        "typename",   "restrict",     "__restrict",
                     "__restrict__", "__shared__", "__constant__", "__device__",
                     "__managed__"});
}

/// Reads the array bounds and the initialiser that start at \p At.
static std::optional<Declarator>
finish(const TokenList &Tokens, Declarator Result, uint32_t At, uint32_t End) {
  for (; At < End && Tokens.opens(At, "["); At = Tokens.skip(At))
    Result.IsArray = true;
  if (At >= End)
    return Result;
  if (Tokens[At].is("=") || Tokens[At].is(":"))
    Result.Initializer = {At + 1, End};
  else if (Tokens.opensGroup(At) && Tokens.skip(At) == End &&
           Tokens[At].Type == Token::Kind::Punctuation)
    Result.Initializer = {At, End};
  else
    return std::nullopt;
  return Result;
}

/// Reads `(*name)(parameters)` at \p Open.
static std::optional<Declarator>
parseFunctionPointer(const TokenList &Tokens, Range Part, uint32_t Open) {
  Range Inner = Tokens.inside(Open);
  uint32_t Name = Tokens.find(Inner, "[") - 1;
  uint32_t Parameters = Tokens.skip(Open);
  if (!Tokens[Name].isWord() || !Tokens[Name - 1].isAny({"*", "&", "const"}) ||
      Parameters >= Part.End || !Tokens.opens(Parameters, "("))
    return std::nullopt;
  return finish(Tokens, {Name, {Part.Begin, Open}, {}, Parameters},
                Tokens.skip(Parameters), Part.End);
}

std::optional<Declarator> parseDeclarator(const TokenList &Tokens, Range Part) {
  unsigned Names = 0;
  uint32_t At = Part.Begin;
  while (At < Part.End) {
    const Token &Tok = Tokens[At];
    if (Tokens.opens(At, "[") && Tokens[At + 1].is("[")) {
      At = Tokens.skip(At);
    } else if (Tok.is("::") || (Names && Tok.isAny({"*", "&", "&&", "..."}))) {
      ++At;
    } else if (!Tok.isWord()) {
      break;
    } else if (isSyntaxKeyword(Tok.Text)) {
      return std::nullopt;
    } else if (Tokens.opens(At + 1, "(") && takesAttributeArguments(Tok)) {
      Names += Tok.Text.contains("type");
      At = Tokens.skip(At + 1);
    } else {
      // `a::b` is one name.
      Names += !isQualifier(Tok) && !(Names && Tokens[At - 1].is("::"));
      uint32_t After = Tokens.skipTemplateArguments(At + 1);
      At = After <= Part.End ? After : At + 1;
    }
  }
  if (Names && At < Part.End && Tokens.opens(At, "("))
    if (std::optional<Declarator> Found =
            parseFunctionPointer(Tokens, Part, At))
      return Found;
  if (Names < 2 || !Tokens[At - 1].isWord())
    return std::nullopt;
  return finish(Tokens, {At - 1, {Part.Begin, At - 1}}, At, Part.End);
}

SmallVector<Declarator, 1> parseDeclarators(const TokenList &Tokens,
                                            Range Statement) {
  SmallVector<Declarator, 1> Result;
  for (Range Part : Tokens.splitAtCommas(Statement)) {
    std::optional<Declarator> Next;
    if (Result.empty()) {
      Next = parseDeclarator(Tokens, Part);
      if (!Next)
        break;
    } else {
      uint32_t Name = Part.Begin;
      while (Name < Part.End && Tokens[Name].isAny({"*", "&", "const"}))
        ++Name;
      if (Tokens[Name].isWord())
        Next = finish(Tokens, {Name, Result.front().Type}, Name + 1, Part.End);
    }
    // A comma that belongs to the initialiser was taken for a separator.
    if (Next)
      Result.push_back(*Next);
    else if (!Result.back().Initializer.empty())
      Result.back().Initializer.End = Part.End;
  }
  return Result;
}

SmallVector<Range> parametersAt(const TokenList &Tokens, uint32_t Open) {
  Range List = Tokens.inside(Open);
  if (List.size() == 1 && Tokens[List.Begin].is("void"))
    return {};
  return Tokens.splitAtCommas(List);
}

std::optional<Lambda> lambdaAt(const TokenList &Tokens, uint32_t At) {
  const Token &Before = Tokens[At - 1];
  bool IsSubscript =
      Before.isAny({")", "]"}) || (Before.isWord() && !Before.is("return"));
  if (!Tokens.opens(At, "[") || IsSubscript || Tokens[At + 1].is("["))
    return std::nullopt;
  Lambda Found;
  bool IsHost = false;
  for (At = Tokens.skip(At); !Tokens.opens(At, "{");) {
    if (At >= Tokens.size() || Tokens[At].isAny({";", ",", "=", ")", "]", "}"}))
      return std::nullopt;
    if (Tokens.opens(At, "(") && Found.Parameters == NoIndex &&
        !takesAttributeArguments(Tokens[At - 1]))
      Found.Parameters = At;
    IsHost |= Tokens[At].is("__host__");
    Found.IsDeviceCode |= Tokens[At].is("__device__");
    uint32_t After = Tokens.skipTemplateArguments(At);
    At = After == NoIndex ? Tokens.skip(At) : After;
  }
  Found.IsDeviceCode &= !IsHost;
  Found.Body = At;
  return Found;
}

StringRef lastTypeWord(const TokenList &Tokens, uint32_t End) {
  while (Tokens[End - 1].isAny({"*", "&", "const"}))
    --End;
  return Tokens[End - 1].Text;
}

char typeCode(StringRef Word, bool IsPointer) {
  return char(llvm::djbHash(Word, IsPointer) % 255 + 1);
}

char typeCode(const TokenList &Tokens, const Declarator &Syntax) {
  return typeCode(lastTypeWord(Tokens, Syntax.Type.End),
                  Syntax.IsArray ||
                      Tokens.find(Syntax.Type, "*") != Syntax.Type.End);
}

std::string shapeAt(const TokenList &Tokens, uint32_t Open) {
  std::string Shape;
  for (Range Parameter : parametersAt(Tokens, Open)) {
    Parameter.End = Tokens.find(Parameter, "=");
    auto Has = [&](StringRef Mark) {
      return Tokens.find(Parameter, Mark) != Parameter.End;
    };
    Shape += Has("&") || Has("&&") ? 'r' : Has("*") || Has("[") ? 'p' : 'v';
  }
  return Shape;
}

} // namespace cudalint
