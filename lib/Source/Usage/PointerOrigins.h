// Whether a pointer is sure to point into the host's memory or the device's.
// Managed, pinned and registered memory is both, so it has no origin.

#ifndef CUDALINT_LIB_SOURCE_USAGE_POINTERORIGINS_H
#define CUDALINT_LIB_SOURCE_USAGE_POINTERORIGINS_H

#include "Usage/Code.h"

namespace cudalint {

struct Origin {
  bool IsOnDevice = false;
  /// The allocation, or the name of the variable that holds the memory.
  uint32_t Token = 0;
};

inline bool isDeviceAllocator(const Token &Name) {
  return Name.isAny({"cudaMalloc", "cudaMallocAsync", "cudaMallocPitch"});
}

class PointerOrigins {
public:
  explicit PointerOrigins(const Code &In) : In(In), Tokens(In.Tokens) {}

  std::optional<Origin> of(Range Expression);
  /// The `a->b.c` that the expression is an address in; empty if it has none.
  Range variableIn(Range Expression) const;

private:
  class Values;

  Range pathAt(uint32_t At) const;
  std::optional<Origin> ofExpression(Range Expression);
  std::optional<Origin> ofStorage(Range Path) const;
  std::optional<Origin> ofElements(Range Path);
  std::optional<Origin> ofVector(Range Path) const;
  std::optional<Origin> ofVariable(uint32_t Use, const Declarator &Pointer);
  std::optional<Origin> ofField(Range Path);
  std::optional<Origin> ofResult(const Definition &Function);
  void addWrites(const Declarator &Pointer, Values &Found);
  void addArguments(const Definition &Function, const Declarator &Parameter,
                    Values &Found);
  void addUse(Range Path, Values &Found);
  bool mayBeTakenByReference(Range Path) const;

  const Code &In;
  const TokenList &Tokens;
  /// By the token that declares the pointer.
  llvm::DenseMap<uint32_t, std::optional<Origin>> OfVariable;
  std::optional<bool> RegistersMemory;
  unsigned Depth = 0;
};

} // namespace cudalint

#endif
