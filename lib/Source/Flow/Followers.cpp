// What the statement after a launch relies on, should it be copied.

#include "Flow/FunctionFlow.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"

namespace cudalint {

using namespace syntax;

static bool hasWord(const Code &In, const Node &Statement,
                    function_ref<bool(StringRef)> Is) {
  return llvm::any_of(
      In.tokens().slice(Statement.Tokens),
      [&](const Token &Tok) { return Tok.isWord() && Is(Tok.Text); });
}

bool readsLastErrorIn(const Code &In, const Node &Statement) {
  return hasWord(In, Statement, readsLastError);
}

bool synchronizesIn(const Code &In, const Node &Statement) {
  return hasWord(In, Statement,
                 [](StringRef Word) { return Word.ends_with("Synchronize"); });
}

/// The standard header of a name that checks often use; "" for one that nvcc
/// declares by itself.
static std::optional<StringRef> headerDeclaring(StringRef Word) {
  if (isOneOf(Word,
              {"std", "exit", "abort", "EXIT_FAILURE", "NULL", "size_t",
               "assert", "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"}) ||
      Word.starts_with("__builtin_") || Word.starts_with("cudaError") ||
      Word == "cudaSuccess" || libraryOfFunction(Word) == &runtimeLibrary())
    return "";
  if (isOneOf(Word, {"stderr", "stdout", "printf", "fprintf", "snprintf",
                     "sprintf", "puts", "fputs", "fflush"}))
    return "cstdio";
  if (isOneOf(Word, {"cerr", "cout", "endl"}))
    return "iostream";
  if (isOneOf(Word, {"runtime_error", "logic_error"}))
    return "stdexcept";
  if (isOneOf(Word, {"string", "to_string"}))
    return "string";
  if (Word.ends_with("stringstream"))
    return "sstream";
  return std::nullopt;
}

/// Tells two files' different declarations of one name apart.
static NameId idOf(const Code &In, const Decl &Declared) {
  uint64_t Id =
      llvm::xxh3_64bits(Declared.Spelling) + Declared.Owner->fingerprint();
  const auto *Function = as<Routine>(&Declared);
  if (!Function) {
    Span Where = In.place(Declared);
    return Where
               ? combine(Id, llvm::xxh3_64bits(Where.File->path()), Where.Begin)
               : Id;
  }
  for (const Variable *Each : Function->Parameters)
    Id = In.tokens().hash(Each->Tokens, Id);
  return Id;
}

void noteNames(Code &In) {
  std::vector<Unit::Declared> &Names = In.facts().Names;
  if (In.tokens().chevrons().empty())
    return Names.clear();
  for (auto [Word, Spelling] : llvm::enumerate(In.tokens().words())) {
    ArrayRef<const Decl *> All = In.tree().declared(Word);
    for (const Decl *Each : All)
      if (Each->Owner->Is == Scope::Kind::Namespace)
        Names.push_back({idOf(In, *Each), Each->At});
    // A word is listed if what it means depends on the scope.
    if (!All.empty() &&
        (headerDeclaring(Spelling) || llvm::any_of(All, [&](const Decl *Each) {
           return Each->Owner != All.front()->Owner;
         })))
      Names.push_back({wordId(Spelling), 0});
  }
  std::ranges::sort(Names, {}, [](Unit::Declared Each) {
    return std::pair(Each.Id, Each.Position);
  });
}

namespace {

class FollowerReader {
public:
  FollowerReader(Code &In, const Node &Statement, Follower &Next)
      : In(In), Statement(Statement), Next(Next) {}

  /// Returns false if something ties the statement to its place.
  bool read() {
    const auto &Expansions = In.source().Expansions;
    for (auto Use = std::ranges::lower_bound(Expansions, Statement.Tokens.Begin,
                                             {}, &Unit::Declared::Position);
         Use != Expansions.end() && Use->Position < Statement.Tokens.End; ++Use)
      Next.Needs.push_back(Use->Id);
    Macros = Next.Needs;
    bool IsFree = !In.tokens().mentions("this", Statement.Tokens);
    walk(&Statement, [&](const Node &Each) {
      if (const auto *Named = as<Name>(&Each))
        IsFree &= addName(*Named);
      else if (const auto *Leap = as<Jump>(&Each))
        IsFree &= addJump(*Leap);
      else if (const auto *Place = as<Label>(&Each))
        IsFree &= Place->Spelling.empty() && isOwn(enclosing<Switch>(Each));
      else
        IsFree &= !as<Unparsed>(&Each);
      return IsFree;
    });
    addConditions();
    for (std::vector<NameId> *Ids : {&Next.Needs, &Next.Words}) {
      llvm::sort(*Ids);
      Ids->erase(llvm::unique(*Ids), Ids->end());
    }
    return IsFree;
  }

private:
  bool isOwn(const Node *Part) const {
    return Part && Statement.contains(*Part);
  }

  /// Needs each test around it under which something that it needs is declared.
  void addConditions() {
    for (const Unit::Declared &Each : In.facts().Names)
      if (llvm::is_contained(Next.Needs, Each.Id))
        Positions.push_back(Each.Position);
    ArrayRef<Guard> Guards = In.directives().Guards;
    for (const Guard &Around : Guards)
      if (!Around.IsIncludeGuard && Around.Tokens.contains(Statement.At) &&
          llvm::any_of(Guards, [&](const Guard &Each) {
            return Each.Test.text() == Around.Test.text() &&
                   llvm::any_of(Positions, [&](uint32_t At) {
                     return Each.Tokens.Begin <= At && At <= Each.Tokens.End;
                   });
          }))
        Next.Needs.push_back(idOfTest(Around));
  }

  bool addJump(const Jump &Leap) {
    if (Leap.Where != Jump::To::Return)
      return Leap.Where != Jump::To::Goto &&
             (isOwn(enclosing<Loop>(Leap)) || (Leap.Where == Jump::To::Break &&
                                               isOwn(enclosing<Switch>(Leap))));
    const auto *Owner = enclosing<Routine>(Leap);
    if (isOwn(Owner))
      return true;
    Next.Returns.push_back(idOfResult(In, Leap));
    // The flow does not show on which paths a lambda returns.
    return !Owner || !Owner->IsLambda;
  }

  bool addName(const Name &Named) {
    const Decl *Meant = Named.Meant;
    if (Named.isMember() || Named.isDeclared() || isOwn(Meant))
      return true;
    bool IsQualified = Named.Qualifier || Named.IsGlobal;
    if (!IsQualified)
      Next.Words.push_back(wordId(Named.Spelling));
    if (!Meant)
      return addForeignName(Named, IsQualified);
    if (IsQualified && Meant->Owner->Is == Scope::Kind::Class)
      return true;
    if (Meant->Owner->Is != Scope::Kind::Namespace ||
        (Named.FoundIn && Named.FoundIn->Is != Scope::Kind::Namespace))
      return false;
    if (std::string Scope = Meant->Owner->path();
        !IsQualified && Scope.size() > Next.Scope.size())
      Next.Scope = std::move(Scope);
    if (const auto *Space = as<Namespace>(Meant)) {
      Next.StaysInFile |= Space->Aliased != nullptr;
      return true;
    }
    // Its definition may be in a file that another program does not link.
    Next.StaysInFile |= as<Variable>(Meant) && Meant->has(Extern);
    Positions.push_back(Meant->At);
    // Any of the overloads may be meant.
    for (const Decl *Each : Meant->Owner->named(Meant->Word))
      if (Each == Meant || (Each->At < Named.At && as<Routine>(Each)))
        Next.Needs.push_back(idOf(In, *firstDeclarationOf(*Each)));
    return true;
  }

  static const Decl *firstDeclarationOf(const Decl &Declared) {
    const auto *Function = as<Routine>(&Declared);
    return Function ? declarationsOf(*Function).front() : &Declared;
  }

  bool addForeignName(const Name &Named, bool IsQualified) {
    std::optional<StringRef> Header = headerDeclaring(Named.Spelling);
    if (Header && Header->empty())
      return true;
    if (Header && *Header != "cstdio" && !IsQualified) {
      // It takes a `using`, which may be its function's own.
      const Routine *Owner = In.tree().functionAt(Named.At);
      if (Owner && In.tokens().mentions("using", Owner->Definition))
        return false;
      Next.StaysInFile = true;
    }
    if (Header && isIncludedBefore(In, *Header, Named.At)) {
      Next.Needs.push_back(standardHeaderId(*Header));
      return true;
    }
    // A macro's header mostly includes what the macro needs.
    bool IsInMacro = In.source().isInMacroDefinition(In.tokens()[Named.At]);
    bool IsStandard = Header || Named.qualifier() == "std";
    if (!(IsInMacro && addHeaders(lastDefinition(), IsStandard, true)) &&
        !addHeaders(Named.At, IsStandard, false))
      Next.StaysInFile |= !IsInMacro;
    return true;
  }

  /// The position from which all the statement's macros are defined.
  uint32_t lastDefinition() const {
    uint32_t Last = 0;
    for (const Unit::Declared &Each : In.facts().Names)
      if (llvm::is_contained(Macros, Each.Id))
        Last = std::max(Last, Each.Position);
    return Last;
  }

  /// Needs each missing header that may declare a name. Returns false if there
  /// is none.
  bool addHeaders(uint32_t Before, bool AlsoStandard, bool OnlyOfHeaders) {
    size_t Count = Next.Needs.size();
    for (const ForeignInclude &Each : In.directives().Includes) {
      StringRef Header = Each.Where.text();
      bool IsStandard =
          (!Header.contains('.') && !Header.contains('/')) ||
          Header.starts_with("sys/") ||
          isOneOf(Header, {"stdio.h", "stdlib.h", "string.h", "math.h",
                           "assert.h", "stdint.h", "stddef.h", "time.h",
                           "float.h", "limits.h", "unistd.h"});
      if ((AlsoStandard || !IsStandard) &&
          !(OnlyOfHeaders && Each.Where.File == In.facts().Files.front()) &&
          isIncludedBefore(In, Header, Before))
        Next.Needs.push_back(standardHeaderId(Header));
    }
    return Next.Needs.size() > Count;
  }

  Code &In;
  const Node &Statement;
  Follower &Next;
  std::vector<NameId> Macros;
  /// Of the declarations that it names.
  SmallVector<uint32_t> Positions;
};

} // namespace

/// The statement's text, if it is one line that follows the launch in every
/// build and is all that its macros give.
static std::optional<StringRef> spellingOf(const Code &In, Span Launch,
                                           const Node &Statement) {
  const TokenList &Tokens = In.tokens();
  Span First = In.source().expansion(Tokens[Statement.Tokens.Begin]);
  Span Last = In.source().expansion(Tokens[Statement.Tokens.End - 1]);
  if (!First || First.File != Last.File || First.File != Launch.File ||
      First.Begin < Launch.End || Last.End < First.End)
    return std::nullopt;
  Span Whole{First.File, First.Begin, Last.End};
  // `CHECK_KERNEL;` may be a block and an empty statement.
  if (!Whole.text().ends_with(";") &&
      First.File->contents().substr(Whole.End).starts_with(";"))
    ++Whole.End;
  Span Between{Launch.File, Launch.End, Whole.Begin};
  if (Whole.text().contains('\n') ||
      In.source().expansion(Tokens[Statement.Tokens.End]) == First ||
      llvm::any_of(In.directives().Guards, [&](const Guard &Each) {
        return Between.contains(Each.Test) && Each.EndOffset > Whole.Begin;
      }))
    return std::nullopt;
  return Whole.text();
}

/// Whether the statement, or a function that it calls, may check a launch.
static bool mayCheck(const Code &In, const Node &Statement) {
  bool Calls = false;
  walk(&Statement, [&](const Node &Each) {
    const auto *Made = as<Invocation>(&Each);
    const auto *Simple = as<Evaluation>(&Each);
    Calls |= (Made && !libraryOfFunction(Made->foreignName())) ||
             (Simple && as<Name>(Simple->Expression));
    return !Calls;
  });
  return Calls || readsLastErrorIn(In, Statement);
}

std::optional<Follower> describeFollower(Code &In, Span Launch,
                                         const Node &Statement) {
  // A variable would be declared twice.
  if (as<Declaration>(&Statement) || !mayCheck(In, Statement))
    return std::nullopt;
  std::optional<StringRef> Spelling = spellingOf(In, Launch, Statement);
  if (!Spelling)
    return std::nullopt;
  Follower Next{Spelling->str()};
  if (!FollowerReader(In, Statement, Next).read())
    return std::nullopt;
  Next.AlwaysPrints = !In.tokens().mentions("if", Statement.Tokens) &&
                      hasWord(In, Statement, [](StringRef Word) {
                        return isOneOf(Word, {"cout", "cerr"});
                      });
  return Next;
}

} // namespace cudalint
