// What a piece of work has looked up outside functions. If another unit gives
// the same answers, the work need not be done again.

#ifndef CUDALINT_SOURCE_LOOKUPS_H
#define CUDALINT_SOURCE_LOOKUPS_H

#include "cudalint/Source/Facts.h"
#include "llvm/Support/Allocator.h"

namespace cudalint::syntax {

class Scope;

struct Lookup {
  /// Null for Tree::declared.
  const Scope *In = nullptr;
  /// NoIndex for all members.
  uint32_t Word = NoIndex;

  bool operator==(const Lookup &) const = default;
};

class LookupLog {
public:
  struct Record {
    /// Each once.
    ArrayRef<Lookup> Made;
    uint32_t LastRepeated = 0;

    /// Whether the work has leant on, or has changed, more than lookups show.
    bool isUnrepeatable() const { return llvm::is_contained(Made, Lookup()); }
  };

  /// It counts for any recording around it, too.
  Record record(function_ref<void()> Work);
  void note(Lookup Made) {
    if (Depth)
      Recent.push_back(Made);
  }
  void noteUnrepeatable() { note({}); }
  /// For work whose kept result is used again.
  void repeat(Record &Earlier) {
    if (Depth && std::exchange(Earlier.LastRepeated, Count) != Count)
      llvm::append_range(Recent, Earlier.Made);
  }

private:
  llvm::BumpPtrAllocator Arena;
  std::vector<Lookup> Recent;
  unsigned Depth = 0;
  /// Of the recordings that have begun.
  uint32_t Count = 0;
};

} // namespace cudalint::syntax

#endif
