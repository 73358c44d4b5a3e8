// One unit's syntax tree. A function's body is parsed when it is first needed.

#ifndef CUDALINT_SOURCE_SYNTAXTREE_H
#define CUDALINT_SOURCE_SYNTAXTREE_H

#include "cudalint/Source/Scope.h"
#include "llvm/Support/Allocator.h"

namespace cudalint::syntax {

class Tree {
public:
  /// Of statements and brackets within each other, as the parser recurses.
  static constexpr unsigned MaxNesting = 1000;
  /// Of the tree, which chains of operators or of `else if` make high.
  static constexpr unsigned MaxHeight = 5000;

  /// A place where the parser gave up.
  struct Trouble {
    uint32_t At = 0;
    std::string Reason;
  };

  explicit Tree(const TokenList &Tokens);
  Tree(const Tree &) = delete;

  const Namespace &root() const { return *Root; }
  /// Those with a body, but for lambdas. Parsing a body may add the methods of
  /// its local classes.
  const std::vector<const Routine *> &functions() const { return Functions; }
  /// Those that are defined. It may grow likewise.
  const std::vector<const Class *> &classes() const { return Classes; }
  /// The functions, classes, aliases and variables outside function bodies
  /// that have this word for a name, in whatever scope.
  ArrayRef<const Decl *> declared(uint32_t Word) const;
  ArrayRef<const Decl *> declared(StringRef Word) const {
    return declared(Tokens.numberOf(Word));
  }

  /// The function whose definition holds the token, and is in no other; or
  /// null.
  const Routine *functionAt(uint32_t At) const;
  /// The name whose last word is this token, or null.
  const Name *nameAt(uint32_t At) const;
  /// The innermost node that holds the token.
  const Node &nodeAt(uint32_t At) const;
  /// Every name that ends in \p Word.
  SmallVector<const Name *> namesOf(StringRef Word,
                                    Range Within = {0, NoIndex}) const;
  /// Every call of a free function of this name that the project does not
  /// define.
  SmallVector<const Invocation *> callsOf(StringRef Function) const;

  ArrayRef<Trouble> troubles() const { return Troubles; }
  /// The macros from missing headers that stand among specifiers, by their
  /// first token: the index after each.
  const llvm::DenseMap<uint32_t, uint32_t> &strayMacros() const {
    return StrayMacros;
  }

  /// The scope of the file, and those of its namespaces.
  ArrayRef<const Scope *> namespaces() const { return Namespaces; }
  LookupLog &lookups() const { return Log; }

  const TokenList &Tokens;

private:
  friend class Parser;
  friend struct Routine;

  void readBody(const Routine &Function);

  mutable LookupLog Log;
  std::vector<LookupLog::Record> LookupsOfBody;
  std::vector<const Scope *> Namespaces;
  llvm::BumpPtrAllocator Arena;
  llvm::SpecificBumpPtrAllocator<Scope> Scopes;
  const Namespace *Root = nullptr;
  std::vector<const Routine *> Functions;
  /// How many of them are in no other's body. These ascend.
  size_t OuterFunctions = 0;
  std::vector<const Class *> Classes;
  llvm::DenseMap<uint32_t, llvm::TinyPtrVector<const Decl *>> DeclaredByWord;
  /// For the first and the last word of each name, the longest that has it.
  std::vector<Name *> NameOfToken;
  std::vector<Trouble> Troubles;
  llvm::DenseMap<uint32_t, uint32_t> StrayMacros;
};

} // namespace cudalint::syntax

#endif
