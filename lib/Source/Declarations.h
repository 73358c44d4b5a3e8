// What a unit declares outside function bodies.

#ifndef CUDALINT_LIB_SOURCE_DECLARATIONS_H
#define CUDALINT_LIB_SOURCE_DECLARATIONS_H

#include "Declarator.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint {

/// Something that has code: a function, or a global with an initialiser.
struct Definition {
  /// With its name, scope and linkage filled in.
  Function Head;
  uint32_t NameToken = 0;
  /// The `(` of the parameters; NoIndex for a global.
  uint32_t Parameters = NoIndex;
  /// A constructor's member initialisers, or a global's value.
  Range Initializers;
  /// The `{` of the body; NoIndex for a global, or a constructor that the
  /// compiler writes.
  uint32_t Body = NoIndex;
  std::optional<Declarator> Global;
};

struct DeclaredFunction {
  NameId Id = 0;
  /// Where it is first declared.
  uint32_t Position = 0;
  std::string Scope;
  bool IsMethod = false;
  bool IsDeviceCode = false;
  /// All of this name, as indices in Declarations::Definitions.
  SmallVector<uint32_t, 1> Definitions;
};

struct DeclaredVariable {
  Declarator Syntax;
  /// Empty for a global.
  StringRef Class;
};

struct Declarations {
  std::vector<Definition> Definitions;
  /// The first declaration of each name; a free function's, if there is one.
  llvm::DenseMap<StringRef, DeclaredFunction> Functions;
  /// Globals and fields.
  llvm::DenseMap<StringRef, SmallVector<DeclaredVariable, 1>> Variables;
  /// For `typedef` and `using`: the declarator's type is the aliased one.
  llvm::DenseMap<StringRef, Declarator> Aliases;
  llvm::DenseSet<StringRef> Classes;
  llvm::DenseSet<StringRef> ClassesWithConstructor, ClassesWithDestructor;
  /// The bases and members of each class that have a constructor. A base is
  /// named after its class.
  llvm::DenseMap<StringRef, SmallVector<Declarator, 1>> ConstructedParts;
  llvm::DenseSet<StringRef> Namespaces;
  llvm::DenseSet<StringRef> TemplateParameters;
  std::vector<Unit::Inheritance> Bases;

  /// The project's class of which the variable is an object, not a pointer.
  StringRef classOfObject(const TokenList &Tokens,
                          const Declarator &Syntax) const;
};

/// Goes by the shape of the tokens alone, so unknown types and macros lose no
/// function.
Declarations scanDeclarations(const TokenList &Tokens);

} // namespace cudalint

#endif
