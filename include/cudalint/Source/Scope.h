// The scope chain, which resolves every name of the syntax tree.

#ifndef CUDALINT_SOURCE_SCOPE_H
#define CUDALINT_SOURCE_SCOPE_H

#include "cudalint/Source/Lookups.h"
#include "cudalint/Source/Syntax.h"
#include "llvm/ADT/TinyPtrVector.h"

namespace cudalint::syntax {

class Scope {
public:
  enum class Kind : uint8_t { Namespace, Class, Template, Function, Block };

  struct Found {
    const Decl *Meant = nullptr;
    const Scope *In = nullptr;
  };

  Scope(Kind Is, const Scope *Parent, const Decl *Of, LookupLog &Log)
      : Is(Is), Parent(Parent), Of(Of), Log(Log) {}

  /// What the word with this number means at the token \p At.
  Found lookUp(uint32_t Word, uint32_t At) const;
  /// The same after a `::`: here, in what is imported and in base classes.
  Found findMember(uint32_t Word, uint32_t At = NoIndex) const;
  /// All that is declared here under one word, in the order of the text.
  ArrayRef<const Decl *> named(uint32_t Word) const;
  /// With what has no name, such as constructors.
  ArrayRef<const Decl *> members() const {
    note(NoIndex);
    return Members;
  }
  ArrayRef<const Scope *> imports() const { return Imports; }

  /// The namespaces and classes around and including it, each with its "::".
  std::string path() const;
  bool isInUnnamedNamespace() const;
  /// For a namespace or a class, as Decl::Fingerprint.
  uint64_t fingerprint() const { return Of ? Of->Fingerprint : 1; }

  void add(const Decl &Member);
  /// Makes a member of another scope visible, as a using-declaration does.
  void expose(const Decl &Other);
  /// Makes all of a namespace or of a base class visible.
  void import(const Scope &Other);

  const Kind Is;
  const Scope *Parent;
  /// The namespace, class or function; null for the file's scope and blocks.
  const Decl *Of;

private:
  using Namesakes = llvm::TinyPtrVector<const Decl *>;

  Found findHere(uint32_t Word, uint32_t At) const;
  Namesakes *find(uint32_t Word);
  /// A class gets no new names later, but only definitions.
  void note(uint32_t Word) const {
    if (Is <= Kind::Class)
      Log.note({this, Is == Kind::Class ? NoIndex : Word});
  }

  LookupLog &Log;
  /// Bit N is set if the number of a word here ends in N. Most lookups fail.
  uint64_t Endings = 0;
  SmallVector<std::pair<uint32_t, Namesakes>, 3> ByWord;
  /// Indices in ByWord, once there are many.
  llvm::DenseMap<uint32_t, uint32_t> IndexOfWord;
  SmallVector<const Decl *, 2> Members;
  SmallVector<const Scope *, 1> Imports;
};

/// Where a name is looked for that \p Named qualifies, whatever any template
/// arguments are; or null.
const Scope *membersOf(const Decl *Named);

/// Whether it is a class, an alias or a type parameter.
inline bool isType(const Decl *Named) {
  return as<Class>(Named) || as<Alias>(Named);
}

} // namespace cudalint::syntax

#endif
