// One pass over a unit, with the questions that the finders of usage ask of it.

#ifndef CUDALINT_LIB_SOURCE_USAGE_CODE_H
#define CUDALINT_LIB_SOURCE_USAGE_CODE_H

#include "Declarations.h"
#include "Preprocessor.h"

namespace cudalint {

/// An `if`, with its branches.
struct IfStatement {
  Range Test, Then, Else;
  uint32_t End = 0;
};

struct Code {
  const TokenList &Tokens;
  const Preprocessed &Source;
  const Declarations &Declared;

  Span place(uint32_t At) const { return Source.place(Tokens[At]); }
  Span spelling(uint32_t At) const { return Source.spelling(Tokens[At]); }
  /// The text of \p Part, if it is all typed in one stretch with \p Near.
  Span spellingBeside(uint32_t Near, Range Part) const;
  /// Whether the real compiler might not see the token.
  bool isDoubtful(uint32_t At) const {
    return Source.Directives.isDoubtful(At, spelling(At));
  }

  bool isMember(uint32_t At) const { return Tokens[At - 1].isAny({".", "->"}); }
  /// Whether the project declares a function, a type or a global of this name.
  bool declares(StringRef Name) const;
  /// The arguments of the call whose name is at \p At.
  SmallVector<Range> argumentsOf(uint32_t At) const;
  /// The innermost bracket that is open at the token, if it closes before the
  /// statement ends; else NoIndex.
  uint32_t openingAround(uint32_t At) const;
  /// Takes off parentheses and casts.
  Range stripCasts(Range Expression) const;

  /// The definition whose body holds the token, or null.
  const Definition *functionAt(uint32_t At) const;
  /// Null unless the unit defines just one function of this name.
  const Definition *onlyDefinitionOf(StringRef Name) const;
  /// The name of each call that may be of \p Function.
  SmallVector<uint32_t> callsOf(const Definition &Function) const;
  size_t positionOf(const Declarator &Parameter,
                    const Definition &Function) const;
  /// All of a declaration that comes before its name.
  Range headOf(uint32_t Name) const;
  bool hasSpecifier(const Definition &Function, StringRef Word) const {
    return Tokens.mentions(headOf(Function.NameToken), Word);
  }
  /// The declaration of the variable or the field that is named at \p At.
  std::optional<Declarator> declarationOf(uint32_t At) const;
  std::optional<Declarator> localDeclarationOf(uint32_t At) const;
  /// Whether its type has one of \p Words, also through an alias.
  bool hasType(const Declarator &Variable, ArrayRef<StringRef> Words) const;
  /// Each place after its declaration where a local variable is named.
  SmallVector<uint32_t> usesOf(const Declarator &Local) const;

  /// The index after the statement that starts at \p At.
  uint32_t skipStatement(uint32_t At, unsigned Depth = 0) const;
  std::optional<IfStatement> ifAt(uint32_t At, unsigned Depth = 0) const;
  /// Whether \p At, in a function, is in a branch that \p Other is not in.
  bool isInBranchWithout(uint32_t At, uint32_t Other) const;
  /// Whether \p At is in a lambda that starts after \p Since.
  bool isInLambda(uint32_t At, uint32_t Since) const;
};

} // namespace cudalint

#endif
