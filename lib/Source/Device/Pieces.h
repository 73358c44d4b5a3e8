// A syntax tree's declarations as pieces that can be given to Clang one by one.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_PIECES_H
#define CUDALINT_LIB_SOURCE_DEVICE_PIECES_H

#include "cudalint/Source/SyntaxTree.h"
#include "llvm/ADT/MapVector.h"
#include <map>

namespace cudalint {

class Prelude;

/// A declaration in a namespace or a class. Of a class it is all but the
/// members, which are pieces of their own.
struct Piece {
  /// Other text for some of its tokens.
  struct Change {
    uint32_t End = 0;
    StringRef Text;
  };
  struct Need {
    StringRef Word;
    /// It follows `.`, `->` or a type's `::`.
    bool IsMember = false;
    /// The one namespace whose declarations it can mean, if that is known.
    const syntax::Scope *Within = nullptr;
  };

  const syntax::Declaration *Whole = nullptr;
  /// The class that it defines, unless that is an enumeration.
  const syntax::Class *Record = nullptr;
  std::vector<Need> Needs;
  /// By their first token.
  std::map<uint32_t, Change> Changes;
  /// Of its tokens.
  uint64_t Fingerprint = 0;
};

class Pieces {
public:
  struct Namesake {
    const syntax::Declaration *Whole = nullptr;
    /// Null if it may matter to the word in any scope, as a member does which
    /// only Clang can tell to hide another.
    const syntax::Scope *Owner = nullptr;
  };

  /// \p Builtin is null for the prelude's own tree.
  Pieces(const syntax::Tree &Syntax, const Prelude *Builtin);

  /// Worked out when first asked for.
  const Piece &of(const syntax::Declaration &Whole);
  /// The declarations that device code may mean by a word: those of that name,
  /// and the operators for a type, a namespace or a suffix of that name.
  ArrayRef<Namesake> named(StringRef Word);
  /// The members that a class needs whether or not they are named.
  SmallVector<const syntax::Declaration *>
  essentials(const syntax::Class &Record);
  /// What every slice has: using-directives, and global operators on any type.
  ArrayRef<const syntax::Declaration *> common() const { return Common; }

  /// The class that must be in a slice for the declaration to be; or null.
  static const syntax::Declaration *ownerOf(const syntax::Declaration &Member);

  const syntax::Tree &Syntax;

private:
  void index(const syntax::Node &Outer);
  void indexOperator(const syntax::Routine &Function,
                     const syntax::Declaration &Whole);
  void needNamespaces(Piece &Made) const;
  bool mayServeDevice(const syntax::Decl &Named) const;
  void findChanges(const syntax::Node &Part, Piece &Into) const;
  bool isUnknownType(const syntax::Name &Named) const;

  const Prelude *Builtin;
  std::vector<const syntax::Declaration *> Common;
  /// The first using-directive for each namespace.
  llvm::MapVector<StringRef, uint32_t> Directives;
  /// Operators and using-declarations, which the tree does not list by word.
  llvm::DenseMap<StringRef, SmallVector<const syntax::Declaration *, 1>>
      Unnamed;
  llvm::DenseMap<StringRef, std::vector<Namesake>> ByWord;
  llvm::DenseMap<const syntax::Declaration *, std::unique_ptr<Piece>> Known;
};

} // namespace cudalint

#endif
