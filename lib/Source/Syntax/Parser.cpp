#include "Syntax/Parser.h"
#include <bit>

namespace cudalint::syntax {

Parser::Parser(Tree &Result, Range Part, const Scope *Within)
    : Tokens(Result.Tokens), At(Part.Begin), End(Part.End),
      // The tree owns its scopes, and shows them to others as constant.
      Current(const_cast<Scope *>(Within)), Result(Result) {}

void Parser::inGroup(function_ref<void()> Parse) {
  uint32_t After = std::min(Tokens.skip(At), End);
  {
    auto Deeper = nest();
    llvm::SaveAndRestore Inside(End, std::min(Tokens[At].Partner, End));
    llvm::SaveAndRestore Bracketed(IsInTemplateArguments, false);
    llvm::SaveAndRestore AnyValue(ExpectsType, false);
    ++At;
    Parse();
    if (!atEnd()) {
      auto &Rest = start<Unparsed>();
      parsePieces(*this, [](const Token &) { return false; });
      finish(Rest);
    }
  }
  At = After;
}

void Parser::adoptChildren(Node &Made) {
  Made.Tokens.End = std::max(At, Made.Tokens.Begin);
  size_t First = Orphans.size();
  while (First && Orphans[First - 1]->Tokens.Begin >= Made.Tokens.Begin) {
    Node *Child = Orphans[--First];
    Child->Parent = &Made;
    if (Child->Height >= Made.Height)
      Made.Height = std::min<unsigned>(Child->Height, Tree::MaxHeight) + 1;
  }
  Made.Children = ArrayRef<const Node *>(ArrayRef(Orphans).drop_front(First))
                      .copy(Result.Arena);
  Orphans.resize(First);
  Orphans.push_back(&Made);
  // Declarations are not walked by recursion, and one that is too high is
  // marked as such.
  if (Made.Height > Tree::MaxHeight && !as<Namespace>(&Made))
    IsTooDeep = true;
}

void Parser::parenthesize(Range Whole) {
  Orphans.back()->Tokens = Whole;
  Orphans.back()->IsParenthesized = true;
}

Name *Parser::nameAt(uint32_t Index) {
  if (token(Index).is(Token::Kind::End))
    return nullptr;
  if (Name *Known = Result.NameOfToken[Index];
      Known && Known->Tokens.Begin == Index)
    return Known->Tokens.End <= End ? Known : nullptr;
  llvm::SaveAndRestore Ahead(At, Index);
  Name *Parsed = parseName(*this);
  if (Parsed)
    Orphans.pop_back();
  return Parsed;
}

Name *Parser::takeName() {
  Name *Taken = nameAt(At);
  if (Taken) {
    At = Taken->Tokens.End;
    Orphans.push_back(Taken);
  }
  return Taken;
}

void Parser::indexName(Name &Parsed) {
  Result.NameOfToken[Parsed.Tokens.Begin] = &Parsed;
  Result.NameOfToken[Parsed.At] = &Parsed;
}

Scope &Parser::newScope(Scope::Kind Is, const Decl *Of) {
  auto *Made =
      new (Result.Scopes.Allocate()) Scope(Is, Current, Of, Result.Log);
  if (Is == Scope::Kind::Namespace)
    Result.Namespaces.push_back(Made);
  return *Made;
}

Scope &Parser::home() const {
  const Scope *Found = Current;
  while (Found->Is == Scope::Kind::Template)
    Found = Found->Parent;
  return const_cast<Scope &>(*Found);
}

/// Null for a member of a class that a missing header holds.
static Scope *ownerOf(const Decl &Named, Scope &Home) {
  const Scope *Owner = &Home;
  if (Named.Written && Named.Written->Qualifier)
    Owner = membersOf(Named.Written->Qualifier->Meant);
  else
    while (Named.has(Friend) && Owner->Is != Scope::Kind::Namespace)
      Owner = Owner->Parent;
  return const_cast<Scope *>(Owner);
}

void Parser::declare(Decl &Named, Name *Written) {
  const auto *Function = as<Routine>(&Named);
  Named.Written = Written;
  if (Written) {
    Named.At = Written->At;
    Named.Spelling = Written->Spelling;
    if (!Function || (!Function->IsConstructor && !Function->isDestructor()))
      Named.Word = Tokens[Written->At].Word;
  }
  bool IsTemplateParameter =
      (as<Alias>(&Named) && as<Alias>(&Named)->IsParameter) ||
      (as<Variable>(&Named) &&
       as<Variable>(&Named)->Use == Variable::Role::TemplateParameter);
  Scope *Owner = IsTemplateParameter ? Current : ownerOf(Named, home());
  Named.Owner = Owner ? Owner : &home();
  if (Current->Is == Scope::Kind::Template && !IsTemplateParameter)
    Named.Template = Current;
  if (Named.Owner->Is <= Scope::Kind::Class && !IsInBody)
    Unsealed.push_back(&Named);
  if (Named.has(Instantiation))
    return;
  if (Owner)
    Owner->add(Named);
  if (Written)
    Written->Meant = &Named;
  if (Written && Named.Owner->Is <= Scope::Kind::Class && !IsInBody)
    Result.DeclaredByWord[Tokens[Written->At].Word].push_back(&Named);
}

void Parser::noteMeaning(const Decl *Meant) {
  if (IsInBody)
    return;
  // Which declaration of a class or a function comes last depends on the order
  // of headers. Whoever uses one looks up its definition or its overloads.
  bool IsByName = (as<Class>(Meant) || as<Routine>(Meant)) &&
                  Meant->Owner->Is == Scope::Kind::Namespace;
  Meanings = std::rotl(Meanings, 7) +
             (IsByName ? Meant->Owner->fingerprint() + uint64_t(Meant->Is)
              : Meant  ? Meant->Fingerprint
                       : 1);
}

void Parser::seal(uint32_t Begin) {
  uint64_t Whole = combine(Tokens.fingerprint({Begin, At}),
                           std::exchange(Meanings, 0), Current->fingerprint());
  for (Decl *Each : Unsealed)
    Each->Fingerprint = combine(Whole, Each->At - Begin, Each->Is);
  Unsealed.clear();
}

void Parser::deferDefinition(Routine &Function) {
  uint32_t Begin = At;
  consume("try");
  // A brace after a name initialises a member.
  bool HasInitializers = peek().is(":");
  while (!atEnd() && !peek().is(";") &&
         (!peek().is("{") ||
          (HasInitializers && !Tokens[At - 1].isAny({")", "}", "..."}))))
    skip();
  if (!opens("{"))
    noteTrouble(Function.At, "this function's body is never closed");
  if (peek().is("{") && !opens("{"))
    At = End;
  else if (opens("{"))
    skip();
  while (peek().is("catch") && opens(At + 1, "(") &&
         opens(Tokens.skip(At + 1), "{"))
    At = Tokens.skip(Tokens.skip(At + 1));
  if (!Tokens[At - 1].is("}") || Tokens[At - 1].Partner < Begin ||
      Tokens[At - 1].Partner == NoIndex)
    return;
  Function.Definition = {Begin, At};
  Function.Reader = &Result;
  Result.Functions.push_back(&Function);
}

static std::string describeDepth() {
  return "code is nested more than " + std::to_string(Tree::MaxNesting) +
         " deep, or chained more than " + std::to_string(Tree::MaxHeight) +
         " long";
}

void Parser::parseDefinition(const Routine &Function) {
  IsInBody = true;
  bool HasHandlers = consume("try");
  SmallVector<const Invocation *> Initializers;
  while (consume(":") || consume(",")) {
    auto &Listed = start<Invocation>();
    llvm::SaveAndRestore MayBeBase(ExpectsType, true);
    Listed.Callee = takeName();
    if (!Listed.Callee || !Tokens.opensGroup(At))
      break;
    Listed.Arguments = parseList(*this);
    Initializers.push_back(finish(Listed));
    consume("...");
  }
  parsePieces(*this, [&](const Token &Tok) {
    return Tok.is("{") && (Tokens.skip(At) == End || HasHandlers);
  });
  const Node *Body = HasHandlers ? parseTry(*this) : parseStatement(*this);
  for (Node *Part : Orphans)
    Part->Parent = &Function;
  if (IsTooDeep)
    return noteTrouble(Function.At, describeDepth());
  Function.Body = Body;
  Function.Initializers = keep(Initializers);
}

void Parser::parseLambdaBody(Routine &Lambda) {
  Lambda.Definition = {At, Tokens.skip(At)};
  Lambda.Body = parseBlock(*this);
}

bool Parser::recoverFromDepth(uint32_t Begin) {
  if (!IsTooDeep || IsInBody || Depth >= Tree::MaxNesting)
    return false;
  noteTrouble(Begin, describeDepth());
  IsTooDeep = false;
  // Nothing may lead into what was cut short.
  while (!Orphans.empty() && Orphans.back()->Tokens.Begin >= Begin)
    Orphans.pop_back();
  for (At = Begin; !atEnd() && !consume(";");) {
    bool IsBlock = peek().is("{");
    skip();
    if (IsBlock)
      break;
  }
  std::fill(Result.NameOfToken.begin() + Begin, Result.NameOfToken.begin() + At,
            nullptr);
  return true;
}

} // namespace cudalint::syntax
