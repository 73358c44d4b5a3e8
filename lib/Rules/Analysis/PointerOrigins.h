// Where a pointer's memory comes from, as far as one unit shows all that the
// pointer may be given.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_POINTERORIGINS_H
#define CUDALINT_LIB_RULES_ANALYSIS_POINTERORIGINS_H

#include "cudalint/Source/Code.h"

namespace cudalint {

struct Origin {
  enum Allocator : unsigned {
    Device = 1 << 0,
    Managed = 1 << 1,
    Pinned = 1 << 2,
    Malloc = 1 << 3,
    New = 1 << 4,
    /// A variable, an array or a container.
    Storage = 1 << 5,
    Pageable = Malloc | New | Storage,
    Unknown = 1 << 6,
  };

  /// All that it may come from. A null pointer comes from none.
  unsigned Allocators = 0;
  /// The first allocation, or the variable that holds the memory.
  const syntax::Node *First = nullptr;

  /// Whether it is sure to come from one of these.
  bool isFrom(unsigned Any) const { return Allocators && !(Allocators & ~Any); }
  void add(Origin Other) {
    Allocators |= Other.Allocators;
    First = First ? First : Other.First;
  }
};

class PointerOrigins {
public:
  explicit PointerOrigins(const Code &In) : In(In), Empty(In.frame()) {}

  Origin of(const syntax::Node *Pointer);
  /// The `a->b.c` that the pointer is an address in, or else the pointer.
  static const syntax::Node &subjectOf(const syntax::Node &Pointer);

private:
  Origin ofAllocation(const syntax::New &Made) const;
  Origin ofCall(const syntax::Invocation &Call);
  Origin ofAddress(const syntax::Node *Object);
  Origin ofStorage(const syntax::Variable &Object) const;
  Origin ofContainer(const syntax::Node *Container);
  Origin ofVariable(const syntax::Variable &Pointer);
  Origin ofElements(const syntax::Variable &Pointers);
  Origin ofArguments(const syntax::Variable &Parameter);
  Origin ofField(const syntax::Place &Field, const syntax::Node &Reader);
  Origin ofUse(const syntax::Use &Mention);

  const Code &In;
  const syntax::Frame &Empty;
  llvm::DenseMap<const syntax::Variable *, Origin> Known;
  unsigned Depth = 0;
};

} // namespace cudalint

#endif
