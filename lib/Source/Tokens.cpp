#include "Tokens.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/DJB.h"

namespace cudalint {

/// Keeps the search for a `>` from being quadratic.
static constexpr uint32_t MaxTemplateArgumentTokens = 600;

/// 2 for `<<` if \p Chevron is '<'; 0 for a token with any other character.
static size_t chevronsIn(const Token &Tok, char Chevron) {
  if (Tok.Type != Token::Kind::Punctuation ||
      Tok.Text.find_first_not_of(Chevron) != StringRef::npos)
    return 0;
  return Tok.Text.size();
}

TokenList::TokenList(std::vector<Token> Lexed) : Tokens(std::move(Lexed)) {
  pairBrackets();
  joinChevrons();
}

void TokenList::pairBrackets() {
  std::vector<uint32_t> Open;
  for (uint32_t Index = 0; Index < size(); ++Index) {
    Token &Tok = Tokens[Index];
    if (Tok.Type != Token::Kind::Punctuation)
      continue;
    if (Tok.isAny({"(", "[", "{"})) {
      Open.push_back(Index);
      continue;
    }
    if (!Tok.isAny({")", "]", "}"}))
      continue;
    StringRef Wanted = Tok.is(")") ? "(" : Tok.is("]") ? "[" : "{";
    // A brace closes whatever was left open inside it, so that one mistake
    // costs no more than its block.
    while (Tok.is("}") && !Open.empty() && !Tokens[Open.back()].is("{"))
      Open.pop_back();
    if (Open.empty() || !Tokens[Open.back()].is(Wanted))
      continue;
    Tok.Partner = Open.back();
    Tokens[Open.back()].Partner = Index;
    Open.pop_back();
  }
}

/// nvcc takes `<< <` for `<<<`. The first token of such a run becomes the
/// LaunchOpen and the last the LaunchClose; the others lose their text.
void TokenList::joinChevrons() {
  for (uint32_t Index = 0; Index < size(); ++Index) {
    size_t Count = 0;
    uint32_t End = Index;
    while (Count < 3 && chevronsIn((*this)[End], '<'))
      Count += Tokens[End++].Text.size();
    if (Count != 3 || (*this)[Index - 1].is("operator"))
      continue;
    Tokens[Index].Type = Token::Kind::LaunchOpen;
    for (uint32_t Rest = Index + 1; Rest < End; ++Rest)
      Tokens[Rest].Text = "";
    closeLaunch(Index);
    Index = End - 1;
  }
}

void TokenList::closeLaunch(uint32_t Open) {
  size_t Count = 0;
  for (uint32_t Index = Open + 1; Index < size(); Index = skip(Index)) {
    if (Tokens[Index].isAny({";", ")", "]", "}"}))
      return;
    size_t Here = chevronsIn(Tokens[Index], '>');
    Count = Here ? Count + Here : 0;
    if (Count < 3 || !opens(Index + 1, "("))
      continue;
    Tokens[Index].Type = Token::Kind::LaunchClose;
    Tokens[Index].Partner = Open;
    Tokens[Open].Partner = Index;
    for (size_t Taken = Here; Taken < 3;)
      Taken += std::exchange(Tokens[--Index].Text, "").size();
    return;
  }
}

uint32_t TokenList::find(Range Within, StringRef Spelling) const {
  for (uint32_t Index = Within.Begin; Index < Within.End; Index = skip(Index))
    if ((*this)[Index].is(Spelling))
      return Index;
  return Within.End;
}

bool TokenList::mentions(Range Within, StringRef Spelling) const {
  for (uint32_t Index = Within.Begin; Index < Within.End; ++Index)
    if ((*this)[Index].is(Spelling))
      return true;
  return false;
}

uint32_t TokenList::skipTemplateArguments(uint32_t Less,
                                          bool AllowLogic) const {
  if (!(*this)[Less].is("<") || Tokens[Less].Type != Token::Kind::Punctuation)
    return NoIndex;
  size_t Depth = 0;
  uint32_t Index = Less;
  for (uint32_t Steps = 0; Steps < MaxTemplateArgumentTokens && Index < size();
       ++Steps, Index = skip(Index)) {
    const Token &Tok = Tokens[Index];
    if (Tok.Type == Token::Kind::Word || Tok.Type == Token::Kind::Number)
      continue;
    if (Tok.isAny({";", ")", "]", "}"}) ||
        Tok.Type == Token::Kind::LaunchOpen ||
        Tok.Type == Token::Kind::LaunchClose ||
        (!AllowLogic && Tok.isAny({"&&", "||", "?", "=", "{"})))
      return NoIndex;
    if (Tok.is("<") && (Index == Less || Tokens[Index - 1].isWord()))
      ++Depth;
    size_t Closed = chevronsIn(Tok, '>');
    if (Closed >= Depth)
      return Index + 1;
    Depth -= Closed;
  }
  return NoIndex;
}

SmallVector<Range> TokenList::splitAtCommas(Range List) const {
  SmallVector<Range> Parts;
  if (List.empty())
    return Parts;
  uint32_t Begin = List.Begin;
  for (uint32_t Index = Begin; Index < List.End;) {
    if (Tokens[Index].is(",")) {
      Parts.push_back({Begin, Index});
      Begin = Index + 1;
    }
    uint32_t After = (*this)[Index - 1].isWord()
                         ? skipTemplateArguments(Index, /*AllowLogic=*/false)
                         : NoIndex;
    // In `a < b, c > 0` the commas are the list's.
    bool IsTemplate =
        After <= List.End && (*this)[After].Type != Token::Kind::Number;
    Index = IsTemplate ? After : skip(Index);
  }
  Parts.push_back({Begin, List.End});
  return Parts;
}

Range TokenList::stripParentheses(Range Expression) const {
  while (!Expression.empty() && opens(Expression.Begin, "(") &&
         skip(Expression.Begin) == Expression.End)
    Expression = inside(Expression.Begin);
  return Expression;
}

uint32_t TokenList::hash(Range Part, uint32_t Seed) const {
  for (uint32_t Index = Part.Begin; Index < Part.End; ++Index)
    Seed = llvm::djbHash(Tokens[Index].Text, Seed * 31 + 1);
  return Seed;
}

bool isAssigned(const TokenList &Tokens, uint32_t At) {
  const Token &Next = Tokens[At + 1];
  return Tokens[At - 1].isAny({"++", "--"}) || Next.isAny({"++", "--"}) ||
         (Next.Type == Token::Kind::Punctuation && Next.Text.ends_with("=") &&
          !Next.isAny({"==", "!=", "<=", ">="}));
}

bool mayBeWritten(const TokenList &Tokens, uint32_t At) {
  uint32_t After = Tokens[At + 1].is(".") ? At + 3 : At + 1;
  if (Tokens[At - 1].isAny({"&", ">>"}) || isAssigned(Tokens, At) ||
      isAssigned(Tokens, After - 1))
    return true;
  if (!Tokens[At - 1].isAny({"(", ","}) || !Tokens[After].isAny({")", ","}))
    return Tokens[At - 1].is("=") && Tokens[At - 3].is("&");
  // An argument may be taken by reference, but not by a launch or a dim3.
  while (After < Tokens.size() && Tokens[After].Partner > After)
    After = Tokens.skip(After);
  uint32_t Open = Tokens[After].Partner;
  const Token &Callee = Tokens[Open - 1];
  return Tokens[Open].is("(") && Callee.isWord() && !Callee.is("dim3") &&
         !Tokens[Open - 2].is("dim3");
}

bool looksLikeMacro(StringRef Word) {
  return Word.size() > 2 && !Word.contains('"') &&
         llvm::none_of(Word, llvm::isLower) &&
         llvm::any_of(Word, llvm::isUpper);
}

void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit) {
  const char *Begin = Text.begin(), *End = Text.end();
  for (const char *At = Begin; At != End; ++At) {
    if (isNameChar(*At))
      continue;
    if (At != Begin)
      Visit(StringRef(Begin, At - Begin));
    Begin = At + 1;
  }
  if (Begin != End)
    Visit(StringRef(Begin, End - Begin));
}

bool isSyntaxKeyword(StringRef Word) {
  static const llvm::StringSet<> Keywords = {"if",
                                             "else",
                                             "for",
                                             "while",
                                             "do",
                                             "switch",
                                             "case",
                                             "default",
                                             "break",
                                             "continue",
                                             "return",
                                             "goto",
                                             "try",
                                             "catch",
                                             "throw",
                                             "new",
                                             "delete",
                                             "sizeof",
                                             "alignof",
                                             "typeid",
                                             "using",
                                             "typedef",
                                             "namespace",
                                             "asm",
                                             "__asm__",
                                             "__asm",
                                             "static_assert",
                                             "static_cast",
                                             "const_cast",
                                             "dynamic_cast",
                                             "reinterpret_cast",
                                             "co_return",
                                             "co_await",
                                             "co_yield",
                                             "true",
                                             "false",
                                             "nullptr",
                                             "this",
                                             "not",
                                             "and",
                                             "or",
                                             "template"};
  return Keywords.contains(Word);
}

} // namespace cudalint
