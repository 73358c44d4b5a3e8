// Qualified names with their template arguments, resolved as they are read.

#include "Syntax/Parser.h"

namespace cudalint::syntax {

using TokenKind = Token::Kind;

/// Keeps the search for a `>` from being quadratic.
static constexpr unsigned MaxGuessedTokens = 600;

static bool isValue(const Decl *Named) {
  return as<Variable>(Named) && !Named->Template;
}

/// The index after the `>` that would close the `<` here, or NoIndex.
static uint32_t findClosing(Parser &P, bool AllowsLogic) {
  unsigned Depth = 1;
  uint32_t At = P.At + 1;
  for (unsigned Steps = 0; Steps < MaxGuessedTokens;
       ++Steps, At = P.Tokens.skip(At)) {
    const Token &Tok = P.token(At), &Before = P.Tokens[At - 1];
    if (Tok.Type > TokenKind::Punctuation ||
        Tok.is(TokenKind::StatementKeyword))
      break;
    if (!Tok.is(TokenKind::Punctuation))
      continue;
    if (Tok.isAny({";", ")", "]", "}", "="}) ||
        (!AllowsLogic &&
         (Tok.isAny({"||", "?"}) ||
          (Tok.is("&&") && !P.token(At + 1).isAny({">", ","})) ||
          (Tok.is("{") && !P.token(At + 1).is("}")))))
      break;
    if (Tok.is("<") && Before.isWord())
      Depth += P.Tokens[At - 2].isAny({"::", "template"}) ||
               !isValue(P.Current->lookUp(Before.Word, At).Meant);
    else if (Tok.is(">") && !--Depth)
      return At + 1;
  }
  return NoIndex;
}

static bool namesTemplate(const Name &Named) {
  return Named.FoundIn &&
         llvm::any_of(Named.FoundIn->named(Named.Meant->Word),
                      [](const Decl *Each) { return Each->Template; });
}

/// Whether the `<` after a name opens arguments. Without a declaration, that
/// goes by the shape of what follows.
static bool opensArguments(Parser &P, const Name &Named, bool IsMember) {
  if (namesTemplate(Named))
    return true;
  if (isValue(Named.Meant))
    return false;
  const Name *Outer = Named.Qualifier;
  bool IsInLibrary = Outer && !Outer->Arguments &&
                     (!Outer->Meant || as<Namespace>(Outer->Meant));
  uint32_t After = findClosing(P, !IsMember && (P.ExpectsType || IsInLibrary));
  if (After == NoIndex)
    return false;
  const Token &Next = P.token(After);
  if (IsMember)
    return Next.is("(") || Next.is(TokenKind::LaunchOpen);
  if (P.Tokens[After - 1].JoinsNext && !Next.is(TokenKind::End))
    return P.IsInTemplateArguments;
  return !Next.is(TokenKind::Number) && !Next.is(TokenKind::String) &&
         !Next.isAny({"!", "~", "sizeof"});
}

static const List *parseTemplateArguments(Parser &P) {
  auto Deeper = P.nest();
  auto &Arguments = P.start<List>();
  llvm::SaveAndRestore Inside(P.IsInTemplateArguments, true);
  ++P.At;
  if (!P.peek().is(">")) {
    do
      parseItem(P);
    while (P.consume(","));
  }
  P.consume(">");
  return P.finish(Arguments);
}

/// Passes what follows the word `operator`, and gives the whole name.
static StringRef parseOperatorName(Parser &P) {
  std::string Spelling = "operator";
  auto Take = [&] { Spelling += P.Tokens[P.At++].Text; };
  if (P.peek().is("(") || P.peek().is("[") || P.peek().JoinsNext) {
    Take();
    if (!P.atEnd())
      Take();
  } else if (P.peek().is(TokenKind::Punctuation) && !P.peek().is("::")) {
    Take();
  } else {
    // `operator new[]`, a conversion, or a literal's suffix.
    Spelling += ' ';
    while (!P.atEnd() && !P.peek().isAny({"(", ";", ")", "{", "}", ","}))
      Take();
  }
  return P.keep(Spelling);
}

static void resolve(Parser &P, Name &Named) {
  uint32_t Word = P.Tokens[Named.At].Word;
  const Scope *From = P.Current;
  Scope::Found Found;
  if (Named.Qualifier) {
    From = membersOf(Named.Qualifier->Meant);
    if (From)
      Found = From->findMember(Word);
  } else if (Named.IsGlobal) {
    while (From->Parent)
      From = From->Parent;
    Found = From->findMember(Word);
  } else {
    Found = From->lookUp(Word, Named.At);
    // A template's calls are looked up late, and C declares on the spot.
    if (!Found.Meant && P.peek().is("("))
      if (Scope::Found Later = From->lookUp(Word, NoIndex);
          as<Routine>(Later.Meant))
        Found = Later;
  }
  Named.Meant = Found.Meant;
  Named.FoundIn = Found.In;
  P.noteMeaning(Found.Meant);
}

static bool startsPart(const Parser &P, uint32_t At, bool MayBeDestructor) {
  const Token &Tok = P.token(At);
  return Tok.isIdentifier() || Tok.is("operator") ||
         (MayBeDestructor && Tok.is("~") && P.token(At + 1).isIdentifier());
}

Name *parseName(Parser &P, bool IsMember) {
  uint32_t Begin = P.At;
  bool IsGlobal = P.peek().is("::");
  bool IsMarked = IsMember && P.peek().is("template");
  if (!startsPart(P, P.At + IsGlobal + IsMarked, IsMember || P.ExpectsType))
    return nullptr;
  P.At += IsGlobal + IsMarked;
  for (Name *Outer = nullptr;;) {
    auto &Named = P.startAt<Name>(Begin);
    Named.Qualifier = Outer;
    Named.IsGlobal = IsGlobal && !Outer;
    Named.Within = P.Current;
    bool IsDestructor = P.consume("~");
    Named.At = P.At;
    Named.Spelling = P.Tokens[P.At++].Text;
    if (IsDestructor)
      Named.Spelling = P.keep("~" + Named.Spelling.str());
    else if (!P.Tokens[Named.At].isIdentifier())
      Named.Spelling = parseOperatorName(P);
    if (!IsDestructor && (!IsMember || Outer || P.peek().is("::")))
      resolve(P, Named);
    if (P.peek().is("<") && (IsMarked || opensArguments(P, Named, IsMember)))
      Named.Arguments = parseTemplateArguments(P);
    P.indexName(*(Outer = P.finish(Named)));

    IsMarked = P.peek(1).is("template");
    if (!P.peek().is("::") || !startsPart(P, P.At + 1 + IsMarked, true))
      return Outer;
    P.At += 1 + IsMarked;
  }
}

} // namespace cudalint::syntax
