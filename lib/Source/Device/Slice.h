// The declarations that some kernels need, and no others, as text for Clang.
// That keeps host code and its absent headers out, and makes Clang's work
// small.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_SLICE_H
#define CUDALINT_LIB_SOURCE_DEVICE_SLICE_H

#include "Device/Prelude.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint {

struct SliceText {
  std::string Text;
  /// The prelude's part comes first, and ends here.
  uint32_t ProjectStart = 0;
  /// For each byte of the project's part, the index of its token.
  std::vector<uint32_t> Tokens;

  /// NoIndex outside that part.
  uint32_t tokenAt(uint32_t Offset) const {
    return Offset - ProjectStart < Tokens.size() ? Tokens[Offset - ProjectStart]
                                                 : NoIndex;
  }
};

class Slice {
public:
  /// It stops growing once its size is past \p Limit.
  Slice(Pieces &Project, Prelude &Builtin, size_t Limit = SIZE_MAX);

  /// These add all that the declarations need in turn.
  void add(const syntax::Declaration &Whole);
  void addWordsOf(StringRef Text);

  /// The project's, in the order in which they were added.
  ArrayRef<const syntax::Declaration *> declarations() const {
    return Own.Chosen.getArrayRef();
  }
  /// In tokens of the project.
  size_t size() const { return Size; }
  SliceText write() const;

private:
  struct Side {
    explicit Side(Pieces &From) : From(From) {}

    Pieces &From;
    llvm::SetVector<const syntax::Declaration *> Chosen;
    /// Members that are named, by the class that they wait for.
    llvm::DenseMap<const syntax::Declaration *,
                   SmallVector<const syntax::Declaration *, 2>>
        Waiting;
    size_t Done = 0;
  };
  class Writer;

  void choose(Side &In, const syntax::Declaration &Whole);
  void need(Piece::Need Wanted);
  void complete();

  Prelude &Builtin;
  Side Own, Library;
  size_t Size = 0, Limit;
  /// The needs that have been met, by the address that a word's tokens share.
  llvm::DenseSet<
      std::pair<const char *, llvm::PointerIntPair<const syntax::Scope *, 1>>>
      Met;
  std::vector<StringRef> Macros;
};

} // namespace cudalint

#endif
