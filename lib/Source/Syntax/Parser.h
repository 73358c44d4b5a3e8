// A cursor over tokens that builds the tree, and the parts of the grammar that
// use it. The parser never goes back: it looks ahead, and a name that it has
// looked at is kept for whoever takes it.

#ifndef CUDALINT_LIB_SOURCE_SYNTAX_PARSER_H
#define CUDALINT_LIB_SOURCE_SYNTAX_PARSER_H

#include "cudalint/Source/SyntaxTree.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::syntax {

class Parser {
public:
  Parser(Tree &Result, Range Part, const Scope *Within);

  /// The End token outside the part that is being parsed.
  const Token &token(uint32_t Index) const {
    return Tokens[Index < End && !IsTooDeep ? Index : NoIndex];
  }
  const Token &peek(unsigned Ahead = 0) const { return token(At + Ahead); }
  bool atEnd() const { return At >= End || IsTooDeep; }
  bool opens(StringRef Bracket) const { return opens(At, Bracket); }
  bool opens(uint32_t Index, StringRef Bracket) const {
    return token(Index).is(Bracket) && Tokens.opensGroup(Index) &&
           Tokens[Index].Partner < End;
  }
  bool consume(StringRef Spelling) {
    bool IsThere = peek().is(Spelling);
    At += IsThere;
    return IsThere;
  }
  /// Passes one token, or one group.
  void skip() { At = std::max(At, std::min(Tokens.skip(At), End)); }

  /// Runs \p Parse on the inside of the group that opens here, makes nodes of
  /// what that leaves, and passes the group.
  void inGroup(function_ref<void()> Parse);

  template <typename T> T &start() { return startAt<T>(At); }
  template <typename T> T &startAt(uint32_t Begin) {
    T &Made = *new (Result.Arena) T();
    Made.Is = T::Id;
    Made.At = At;
    Made.Tokens.Begin = Begin;
    return Made;
  }
  /// Ends the node here. The nodes finished since its start are its children.
  template <typename T> T *finish(T &Made) {
    adoptChildren(Made);
    return &Made;
  }
  /// Makes the node that was finished last reach over its parentheses.
  void parenthesize(Range Tokens);
  template <typename T>
  ArrayRef<T> keep(const llvm::SmallVectorImpl<T> &Items) {
    return ArrayRef(Items).copy(Result.Arena);
  }
  StringRef keep(StringRef Text) { return Text.copy(Result.Arena); }

  /// The name that starts at \p Index, or null. It is parsed only once.
  Name *nameAt(uint32_t Index);
  /// Passes the name that starts here.
  Name *takeName();
  /// Lets the tree find the name by its tokens.
  void indexName(Name &Parsed);

  Scope &newScope(Scope::Kind Is, const Decl *Of = nullptr);
  /// Until the result is destroyed, names are declared in \p Inner.
  [[nodiscard]] auto enter(Scope &Inner) {
    return llvm::SaveAndRestore(Current, &Inner);
  }
  [[nodiscard]] auto enterBlock() {
    return enter(newScope(Scope::Kind::Block));
  }
  /// The current scope, or the one around its template heads.
  Scope &home() const;
  /// Gives \p Named the name \p Written, which may be null, and puts it into
  /// the scope that it belongs to.
  void declare(Decl &Named, Name *Written);
  void noteMeaning(const Decl *Meant);
  /// Gives their fingerprints to all that the declaration in a namespace has
  /// declared, which began at \p Begin and ends here.
  void seal(uint32_t Begin);
  void noteClass(const Class &Defined) { Result.Classes.push_back(&Defined); }
  void noteStrayMacro(Range Macro) {
    Result.StrayMacros[Macro.Begin] = Macro.End;
  }

  /// Notes where the definition is that starts here, and passes it.
  void deferDefinition(Routine &Function);
  /// Parses what was deferred.
  void parseDefinition(const Routine &Function);
  void parseLambdaBody(Routine &Lambda);

  /// Counts one level of nesting while it lives. Past the limit, the parser
  /// sees no more tokens.
  [[nodiscard]] auto nest() {
    IsTooDeep |= Depth >= Tree::MaxNesting;
    return llvm::SaveAndRestore(Depth, Depth + 1);
  }
  /// Outside function bodies, lists the trouble and lets the parser go on.
  /// Returns whether there was any.
  bool recoverFromDepth(uint32_t Begin);
  void noteTrouble(uint32_t Place, const Twine &Reason) {
    Result.Troubles.push_back({Place, Reason.str()});
  }

  const TokenList &Tokens;
  uint32_t At, End;
  Scope *Current;
  /// A `>` ends the expression.
  bool IsInTemplateArguments = false;
  /// An unknown name before `<` is more likely a template than a value.
  bool ExpectsType = false;

private:
  void adoptChildren(Node &Made);

  Tree &Result;
  /// Finished nodes that have no parent yet.
  std::vector<Node *> Orphans;
  /// What is declared, and what the names mean, since the last seal().
  std::vector<Decl *> Unsealed;
  uint64_t Meanings = 0;
  unsigned Depth = 0;
  bool IsTooDeep = false;
  bool IsInBody = false;
};

// ParseNames.cpp

/// Null if no name starts here.
Name *parseName(Parser &P, bool IsMember = false);

// ParseExpressions.cpp. None of these gives null: where nothing parses, the
// result is an empty Unparsed.

const Node *parseExpression(Parser &P);
/// An expression that a comma ends.
const Node *parseAssignment(Parser &P);
/// The items of the group that opens here.
const List *parseList(Parser &P);
/// An item of such a list or of template arguments, which may be a type.
const Node *parseItem(Parser &P);
/// Makes nodes of the pieces up to the first token that \p Stops at.
void parsePieces(Parser &P, function_ref<bool(const Token &)> Stops);

// ParseStatements.cpp

/// Passes at least one token, unless the parser is at its end.
const Node *parseStatement(Parser &P);
/// The group that opens here, as statements.
const Node *parseBlock(Parser &P);
/// A block and the handlers after it.
const Node *parseTry(Parser &P);

// ParseTypes.cpp

enum class Context { Namespace, Class, Block, Parameter, TypeId };

struct Specifiers {
  unsigned Flags = 0;
  WrittenType Type;
  bool HasType = false;
  SmallVector<const Invocation *, 1> Attributes;
  /// A class that is declared on the way.
  Class *Declared = nullptr;
};

struct Declarator {
  Name *Written = nullptr;
  WrittenType Type;
  /// For a function, the scope of its parameters; Type is then its result.
  Scope *Function = nullptr;
  ArrayRef<const Variable *> Parameters;
  bool IsVariadic = false;
  bool IsPack = false;
  /// Where the names of an initialiser are looked up.
  Scope *Within = nullptr;

  /// For a function, its own type and not its result's.
  WrittenType wholeType() const;
};

Specifiers parseSpecifiers(Parser &P, Context Where, unsigned Flags = 0);
/// Passes any attributes and qualifiers, and adds them to \p Into.
void parseAttributes(Parser &P, Specifiers &Into);
const TypeId *parseTypeId(Parser &P);
/// The index after the type that starts at \p Index, or NoIndex. A lone name
/// counts only if it is known to be a type.
uint32_t skipTypeId(Parser &P, uint32_t Index);
/// The index after the `*`, `&` and qualifiers that start at \p Index.
uint32_t skipPointers(Parser &P, uint32_t Index);
/// Whether `(*name)(...)`, `(&name)[...]` or the like starts at \p Index.
bool opensInnerDeclarator(Parser &P, uint32_t Index);

// ParseDeclarators.cpp

Declarator parseDeclarator(Parser &P, Specifiers &Before, Context Where);
/// Parses any `[...]` that follow.
ArrayRef<const Node *> parseExtents(Parser &P);
/// Whether the parentheses at \p Open hold parameters, not arguments; \p
/// InDoubt where only unknown names could tell.
bool looksLikeParameters(Parser &P, uint32_t Open, bool InDoubt);
/// Parses the parameters that open here into a new scope.
void parseParameters(Parser &P, Declarator &Into);
/// Passes what may follow a function's parameters, and takes a result from it.
void parseFunctionTail(Parser &P, Specifiers &Before, WrittenType &Result);
/// Passes the expression `requires (...) {...}`.
void skipRequirements(Parser &P);
/// Passes the clause `requires ...` if it starts here.
void skipConstraint(Parser &P);
/// Parses `<...>` into a new scope.
Scope &parseTemplateParameters(Parser &P);

// ParseClasses.cpp

/// Parses what starts with `struct`, `enum` and the like into \p Into.
void parseTag(Parser &P, Specifiers &Into);

// ParseDeclarations.cpp

const Namespace *parseUnit(Parser &P);
/// Parses declarations up to the parser's end.
void parseMembers(Parser &P, Context Where);
/// Whether a declaration starts here, in a function.
bool startsDeclaration(Parser &P);
/// In a condition, the declaration has no semicolon.
const Node *parseDeclaration(Parser &P, Context Where,
                             bool IsCondition = false);

} // namespace cudalint::syntax

#endif
