#include "Device/Pieces.h"
#include "Device/Prelude.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/Calls.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint {

using namespace syntax;

static bool isOperator(const Decl &Named) {
  return as<Routine>(&Named) && Named.Spelling.starts_with("operator") &&
         !isIdentifier(Named.Spelling);
}

static const Name *usedName(const Declaration &Whole, const TokenList &Tokens) {
  return Tokens[Whole.At].is("using") && Whole.Declared.empty() &&
                 !Whole.Children.empty()
             ? as<Name>(Whole.Children.front())
             : nullptr;
}

/// The members of an inline or unnamed namespace count as the outer one's.
static const Scope *namedHome(const Scope &Within) {
  const Scope *Home = &Within;
  while (as<Namespace>(Home->Of) &&
         (Home->Of->Spelling.empty() || Home->Of->has(Inline)))
    Home = Home->Of->Owner;
  return Home;
}

Pieces::Pieces(const Tree &Syntax, const Prelude *Builtin)
    : Syntax(Syntax), Builtin(Builtin) {
  index(Syntax.root());
}

void Pieces::index(const Node &Outer) {
  for (const Node *Each : Outer.Children) {
    const auto *Whole = as<Declaration>(Each);
    if (as<Namespace>(Each) || as<Class>(Each) || Whole)
      index(*Each);
    if (!Whole)
      continue;
    const Name *Used = usedName(*Whole, Syntax.Tokens);
    if (Used && Syntax.Tokens[Whole->At + 1].is("namespace")) {
      Common.push_back(Whole);
      const Scope *Members = membersOf(Used->Meant);
      Directives.try_emplace(Members && Members->Of ? Members->Of->Spelling
                                                    : Used->Spelling,
                             Whole->At);
    } else if (Used) {
      Unnamed[Used->Spelling].push_back(Whole);
    }
    const auto *Function =
        Whole->Declared.empty() ? nullptr : as<Routine>(Whole->Declared.back());
    if (Function && isOperator(*Function) && !Function->owningClass() &&
        !as<Class>(&Outer) && mayServeDevice(*Function))
      indexOperator(*Function, *Whole);
  }
}

/// Lists it under words that code must have or lead to in order to call it.
void Pieces::indexOperator(const Routine &Function, const Declaration &Whole) {
  if (StringRef Suffix = Function.Spelling.rsplit('"').second; !Suffix.empty())
    return Unnamed[Suffix].push_back(&Whole);
  bool HasType = false;
  for (const Variable *Operand : Function.Parameters) {
    const Name *Type = Operand->Type.Named;
    if (Type &&
        !(as<Alias>(Type->Meant) && as<Alias>(Type->Meant)->IsParameter)) {
      Unnamed[Type->Spelling].push_back(&Whole);
      HasType = true;
    }
  }
  if (HasType)
    return;
  if (const Decl *Space = namedHome(*Function.Owner)->Of)
    Unnamed[Space->Spelling].push_back(&Whole);
  else
    Common.push_back(&Whole);
}

/// Those whose operators it sees without naming them.
void Pieces::needNamespaces(Piece &Made) const {
  for (const Node *Above = Made.Whole->Parent; Above; Above = Above->Parent)
    if (const auto *Space = as<Namespace>(Above);
        Space && !Space->Spelling.empty())
      Made.Needs.push_back({Space->Spelling, false, Space->Owner});
  for (auto [Space, At] : Directives)
    if (At < Made.Whole->At)
      Made.Needs.push_back({Space, false, Syntax.root().Members});
}

/// Host functions and variables lean on headers that are absent, and no kernel
/// can use them.
bool Pieces::mayServeDevice(const Decl &Named) const {
  if (!Builtin)
    return true;
  if (Named.has(Instantiation))
    return false;
  if (const auto *Function = as<Routine>(&Named))
    return (specifiersOf(*Function) &
            (Device | Global | Constexpr | UnknownMacro)) ||
           Syntax.Tokens[Function->Tokens.End - 1].is("default");
  const auto *Object = as<Variable>(&Named);
  return !Object || Object->Use != Variable::Role::Global ||
         Object->Type.IsConst ||
         Object->has(Device | Constant | Shared | Managed | UnknownMacro) ||
         (Object->Type.Named &&
          isOneOf(Object->Type.Named->Spelling, {"texture", "surface"}));
}

ArrayRef<Pieces::Namesake> Pieces::named(StringRef Word) {
  auto [Entry, IsNew] = ByWord.try_emplace(Word);
  if (!IsNew)
    return Entry->second;
  if (Word != "operator")
    for (const Decl *Each : Syntax.declared(Word))
      if (const auto *Whole = enclosing<Declaration>(*Each);
          Whole && mayServeDevice(*Each))
        Entry->second.push_back(
            {Whole, Each->specialization() || ownerOf(*Whole)
                        ? nullptr
                        : namedHome(*Each->Owner)});
  for (const Declaration *Each : Unnamed.lookup(Word))
    Entry->second.push_back({Each});
  return Entry->second;
}

SmallVector<const Declaration *> Pieces::essentials(const Class &Record) {
  SmallVector<const Declaration *> Found;
  auto IsEssential = [&](const Decl *Each) {
    if (const auto *Function = as<Routine>(Each))
      return (Function->Word == NoIndex || isOperator(*Function) ||
              Function->has(Virtual) ||
              isOneOf(Function->Spelling, {"begin", "end", "get"})) &&
             mayServeDevice(*Function);
    return as<Variable>(Each) ? as<Variable>(Each)->Use == Variable::Role::Field
                              : as<Class>(Each) && !Each->Written;
  };
  for (const Node *Each : Record.Children) {
    const auto *Whole = as<Declaration>(Each);
    const Name *Used = Whole ? usedName(*Whole, Syntax.Tokens) : nullptr;
    if (Used ? Used->Spelling.starts_with("operator") ||
                   Used->qualifier() == Used->Spelling
             : Whole && llvm::any_of(Whole->Declared, IsEssential))
      Found.push_back(Whole);
  }
  // Some of those are defined outside the class.
  for (const Decl *Each : Record.Members->members())
    if (const auto *Whole = as<Declaration>(Each->Parent);
        Whole && !Record.contains(*Each) && IsEssential(Each))
      Found.push_back(Whole);
  return Found;
}

const Declaration *Pieces::ownerOf(const Declaration &Member) {
  const Node *Record = as<Class>(Member.Parent);
  if (!Record && !Member.Declared.empty())
    Record = Member.Declared.back()->owningClass();
  return Record ? as<Declaration>(Record->Parent) : nullptr;
}

/// Whether neither the project nor the prelude has the type.
bool Pieces::isUnknownType(const Name &Named) const {
  if (!Builtin)
    return false;
  bool IsUnknown = false;
  for (const Name *Each = &Named; Each; Each = Each->Qualifier) {
    // What a type holds may depend on its arguments.
    if (isType(Each->Meant))
      return false;
    if (Each->Meant)
      break;
    IsUnknown |= !Builtin->knows(Each->Spelling);
  }
  return IsUnknown;
}

static const WrittenType *typeIn(const Node &Each) {
  if (const auto *Object = as<Variable>(&Each))
    return &Object->Type;
  if (const auto *Other = as<Alias>(&Each))
    return &Other->Type;
  if (const auto *Function = as<Routine>(&Each))
    return &Function->Result;
  return as<TypeId>(&Each) ? &as<TypeId>(&Each)->Type : nullptr;
}

/// Makes what nvcc takes, with headers that are absent here, fit for Clang.
void Pieces::findChanges(const Node &Part, Piece &Into) const {
  const TokenList &Tokens = Syntax.Tokens;
  auto Replace = [&](Range Old, StringRef Text) {
    Into.Changes.try_emplace(Old.Begin, Old.End, Text);
  };
  walk(&Part, [&](const Node &Each) {
    if (Into.Record && Into.Record->Body.contains(Each.At) &&
        &Each != Into.Record)
      return false;
    if (const WrittenType *Type = typeIn(Each);
        Type && Type->Named && isUnknownType(*Type->Named)) {
      Range Old = Type->Named->Tokens;
      Old.Begin -= Tokens[Old.Begin - 1].is("typename") ||
                   Tokens[Old.Begin - 1].is(Token::Kind::Tag);
      Replace(Old, "__unknown");
    }
    if (const auto *Function = as<Routine>(&Each);
        Function && !Function->IsLambda) {
      if (!Function->body() && !Function->Definition.empty())
        Replace(Function->Definition, ";");
      for (const Node *Listed : Function->initializers())
        findChanges(*Listed, Into);
      if (Function->body())
        findChanges(*Function->body(), Into);
    } else if (const auto *Inline = as<Asm>(&Each);
               Inline && !Inline->Program.empty()) {
      // The instructions are read from the tokens, and Clang is stricter with
      // `%`.
      Replace(Inline->Program, "\"\"");
    } else if (as<Chevrons>(&Each)) {
      Replace(Each.Tokens, "__unknown()");
    } else if (as<Declaration>(&Each) && Tokens[Each.At].is("static_assert")) {
      Replace(Each.Tokens, ";");
    } else if (const auto *Simple = as<Evaluation>(&Each);
               Simple && Simple->Owned && Builtin &&
               !Builtin->knows(Tokens[Each.At].Text)) {
      Replace(Simple->Expression->Tokens, "while (__unknown())");
    } else if (const auto *Object = as<Variable>(&Each);
               Object && Object->isLocal() && Object->has(Shared) &&
               Object->has(Extern)) {
      // Each instantiation may give dynamic shared memory another type.
      for (uint32_t At : Tokens.find("extern", Object->Parent->Tokens))
        Replace({At, At + 1}, "__attribute__((annotate(\"extern\")))");
      if (Tokens[Object->At + 2].is("]"))
        Replace({Object->At + 2, Object->At + 3}, "1]");
    }
    return true;
  });
}

/// \p Named is null for a word that is part of no name.
static Piece::Need needOf(StringRef Word, const Name *Named) {
  if (!Named)
    return {Word};
  const Decl *Meant = Named->Meant;
  bool IsMember = Named->isMember() || (Meant && Meant->owningClass() &&
                                        !Meant->owningClass()->IsEnum);
  for (const Name *Outer = Named->Qualifier; Outer && !Meant;
       Outer = Outer->Qualifier)
    IsMember |= Outer->Arguments || isType(Outer->Meant);
  // A call finds functions in its arguments' namespaces too.
  bool IsSettled = Meant && Meant->Owner->Is == Scope::Kind::Namespace &&
                   (!as<Routine>(Meant) || Named->isDeclared());
  return {Word, IsMember,
          IsSettled && !IsMember ? namedHome(*Meant->Owner) : nullptr};
}

const Piece &Pieces::of(const Declaration &Whole) {
  auto [Entry, IsNew] = Known.try_emplace(&Whole);
  if (!IsNew)
    return *Entry->second;
  Piece &Made = *(Entry->second = std::make_unique<Piece>());
  Made.Whole = &Whole;
  for (const Decl *Each : Whole.Declared)
    if (const auto *Record = as<Class>(Each);
        Record && Record->Members && !Record->IsEnum)
      Made.Record = Record;
  findChanges(Whole, Made);

  const TokenList &Tokens = Syntax.Tokens;
  Made.Fingerprint = Tokens.fingerprint(Whole.Tokens) -
                     (Made.Record ? Tokens.fingerprint(Made.Record->Body) : 0);
  // A using-directive needs nothing itself, but what follows it may.
  if (Tokens[Whole.At + 1].is("namespace") && usedName(Whole, Tokens))
    return Made;
  if (!as<Class>(Whole.Parent))
    needNamespaces(Made);
  llvm::SmallDenseSet<std::tuple<uint32_t, unsigned, const Scope *>, 32> Seen;
  for (uint32_t At = Whole.Tokens.Begin; At < Whole.Tokens.End; ++At) {
    if (Made.Record && At == Made.Record->Body.Begin)
      At = Made.Record->Body.End;
    const Token &Tok = Tokens[At];
    if (Tok.is(Token::Kind::String) && Tokens[At - 1].is("extern"))
      Made.Changes.try_emplace(
          At - 1, At + 1, Tokens[Whole.Tokens.End - 1].is(";") ? "extern" : "");
    if (Tok.is(Token::Kind::Number) || Tok.is(Token::Kind::String))
      if (size_t Suffix = Tok.Text.find('_', Tok.Text.find_last_of("\"'") + 1);
          Suffix != StringRef::npos)
        Made.Needs.push_back({Tok.Text.substr(Suffix)});
    if (!Tok.isWord())
      continue;
    if (uint32_t After = Syntax.strayMacros().lookup(At);
        After && Builtin && !Builtin->knows(Tok.Text))
      Made.Changes.try_emplace(At, After, "");
    const Name *Named = Tok.isIdentifier() ? Syntax.nameAt(At) : nullptr;
    const Decl *Meant = Named ? Named->Meant : nullptr;
    if ((Meant && Meant->Owner->Is > Scope::Kind::Class) ||
        (Named && Named->isDeclared() && Meant && Meant->owningClass() &&
         as<Variable>(Meant)))
      continue;
    if (const auto *Space = as<Namespace>(Meant);
        Space && Space->Aliased && Space->Members && Space->Members->Of)
      Made.Needs.push_back({Space->Members->Of->Spelling});
    Piece::Need Own = needOf(Tok.Text, Named);
    if (Seen.insert({Tok.Word, Own.IsMember, Own.Within}).second)
      Made.Needs.push_back(Own);
  }
  return Made;
}

} // namespace cudalint
