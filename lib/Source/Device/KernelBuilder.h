// Builds a Kernel's values and steps, and remembers what a thread's own
// variables hold on the way.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_KERNELBUILDER_H
#define CUDALINT_LIB_SOURCE_DEVICE_KERNELBUILDER_H

#include "cudalint/Source/Kernel.h"
#include "llvm/ADT/DenseMap.h"

namespace cudalint {

/// The width and sign of an integer; no bits for anything else.
struct Width {
  uint8_t Bits = 0;
  bool IsUnsigned = false;

  static constexpr Width offset() { return {64, false}; }
  static constexpr Width boolean() { return {1, true}; }
};

class KernelBuilder {
public:
  using ValueId = Kernel::ValueId;
  using Step = Kernel::Step;

  /// What the private memories hold on one path.
  struct State {
    struct Slot {
      uint32_t Memory = 0;
      int64_t Offset = 0;
      ValueId Holds = 0;
    };

    /// Ascending. What is not here is unknown.
    std::vector<Slot> Slots;
    bool IsReachable = true;
  };

  explicit KernelBuilder(Kernel &Result)
      : Result(Result), Into(&Result.Steps) {}

  const Kernel::Value &operator[](ValueId Id) const {
    return Result.Values[Id];
  }
  std::optional<int64_t> constantOf(ValueId Id) const;

  ValueId constant(int64_t Number, Width Of = Width::offset());
  /// A value with no operands.
  ValueId leaf(Kernel::Value::Kind Is, int64_t Number, Width Of);
  ValueId operation(StringRef Operator, ValueId Left, ValueId Right, Width Of);
  ValueId convert(ValueId From, Width To);
  ValueId choice(ValueId Test, ValueId Then, ValueId Else);
  /// Some function of the two, which \p Function tells from others.
  ValueId derived(int64_t Function, ValueId First, ValueId Second);
  ValueId loaded(ValueId Address, Width Of);
  /// A value like \p Like, but for its kind, its number and its operands.
  ValueId inLoop(Kernel::Value::Kind Is, uint32_t Loop, ValueId Like,
                 std::array<ValueId, 3> Operands);
  /// The address in the same memory that has this offset.
  ValueId withOffset(ValueId Address, ValueId Offset);

  /// The address of a new memory.
  ValueId allocate(Kernel::Memory Fresh);
  /// Moves an address by a number of bytes.
  ValueId advance(ValueId Address, ValueId Bytes);
  bool isPrivate(ValueId Address) const;
  /// Whether it chooses between the addresses of two memories, or one and null.
  bool isFork(ValueId Address) const { return WaysOfFork.contains(Address); }
  /// Whether it is an address or a fork.
  bool isPlace(ValueId Id) const;
  /// The test that two places are one.
  ValueId areSamePlace(ValueId Left, ValueId Right);
  /// Whether it is an address in shared memory, or may choose one.
  bool mayBeShared(ValueId Address) const;
  /// What is made of the address is not followed.
  void lose(ValueId Address) { HasLostShared |= mayBeShared(Address); }

  /// These three are for private memory, and ignore any other. At an unknown
  /// offset, they lose the addresses that they may move.
  ValueId load(ValueId Address);
  void store(ValueId Address, ValueId Holds);
  void copy(ValueId To, ValueId From, uint64_t Bytes);
  /// What is known of the memory that the address is in.
  ArrayRef<State::Slot> contentsOf(ValueId Address) const;
  ValueId addressOf(const State::Slot &Held);
  /// Forgets all of the memory that the address is in.
  void forget(ValueId Address);
  /// Likewise, for a caller that restores or loses each of its addresses.
  void erase(ValueId Address);
  /// A pointer to the memory may be kept where it is not followed.
  void escape(ValueId Address);
  void forgetEscaped();
  /// Drops the private memories from the one with this index on.
  void release(size_t First);

  /// The state where paths meet, of which the first had \p Test hold.
  State merge(ValueId Test, const State &Then, const State &Else);

  /// Does nothing where no path leads.
  void add(Step Next);
  /// The steps that \p Add adds.
  std::vector<Step> collect(function_ref<void()> Add);

  Kernel &Result;
  State Now;
  /// A pointer that is not followed may lead into shared memory.
  bool HasLostShared = false;

private:
  ValueId add(Kernel::Value Fresh);
  ValueId fork(ValueId Test, ValueId Then, ValueId Else);
  std::pair<size_t, size_t> slotsOf(uint32_t Memory) const;

  std::vector<Step> *Into;
  SmallVector<ValueId> Escaped;
  llvm::DenseMap<ValueId, unsigned> WaysOfFork;
  /// Constants and built-in variables, by their kind, width and number.
  llvm::DenseMap<std::pair<unsigned, int64_t>, ValueId> Leaves;
};

} // namespace cudalint

#endif
