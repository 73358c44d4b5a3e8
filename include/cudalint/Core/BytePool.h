// Byte strings that many archives have in common, each kept once.

#ifndef CUDALINT_CORE_BYTEPOOL_H
#define CUDALINT_CORE_BYTEPOOL_H

#include "cudalint/Core/LLVM.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cudalint {

class BytePool {
public:
  /// What an item is known by. It is never one of DenseMap's reserved keys.
  static uint64_t hashOf(StringRef Bytes);

  uint64_t add(StringRef Bytes);
  std::optional<StringRef> find(uint64_t Hash);
  size_t size() const { return Items.size(); }

  /// Notes which item holds the bytes of an object.
  void noteValue(const std::shared_ptr<const void> &Value, uint64_t Hash) {
    Values[Value.get()] = {Value, Hash};
  }
  std::optional<uint64_t> hashOfValue(const void *Value) const;

  /// The items from the \p First on, in the order in which they came.
  std::string pack(size_t First = 0) const;
  /// Leaves out the items that were never found, once they are the greater
  /// part.
  std::string packWithoutStale() const;
  /// Adds the items of the pack that \p Bytes starts with, and returns the
  /// rest.
  StringRef unpack(StringRef Bytes);

private:
  struct Item {
    StringRef Bytes;
    bool WasFound = false;
  };

  llvm::BumpPtrAllocator Memory;
  std::vector<Item> Items;
  llvm::DenseMap<uint64_t, size_t> IndexOfHash;
  llvm::DenseMap<const void *, std::pair<std::weak_ptr<const void>, uint64_t>>
      Values;
};

} // namespace cudalint

#endif
