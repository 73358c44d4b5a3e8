// Device code as the rules see it: accesses, barriers, loops and conditions,
// with helpers inlined. Nothing here needs Clang.

#ifndef CUDALINT_SOURCE_KERNEL_H
#define CUDALINT_SOURCE_KERNEL_H

#include "cudalint/Source/InlinePtx.h"
#include <array>

namespace cudalint {

struct Kernel {
  /// An index in Values. A value's operands come before it, but for the
  /// second of a Carried one.
  using ValueId = uint32_t;
  /// What is not followed. Two such values need not be equal.
  static constexpr ValueId Unknown = 0;
  /// The Number of a Symbol that is a `sizeof`.
  static constexpr int64_t SizeOfType = -1;

  struct Value {
    enum class Kind : uint8_t {
      Unknown,
      Constant,
      /// For these four, Number is the axis.
      ThreadIndex,
      BlockIndex,
      BlockSize,
      GridSize,
      /// What the launch passes.
      Parameter,
      /// A template's parameter that no launch gives a value, or what depends
      /// on one.
      Symbol,
      /// A variable at the start of a round of the loop with this Number: the
      /// first operand at first, and then the second of the round before.
      Carried,
      /// The same after the loop. The first operand is the Carried value, and
      /// the third the loop's test. Where that test alone does not tell the
      /// last round, the second is derived from what does; else it is the
      /// first.
      Final,
      /// What was read from shared or global memory, at the first operand.
      Loaded,
      /// Operator, as C++ spells it, on two operands.
      Operation,
      /// The first operand chooses the second or the third. No step has one
      /// that chooses between addresses.
      Choice,
      /// Some function of two operands, such as a floating-point one. Number
      /// tells one function from another.
      Derived,
      /// The first operand is an offset in bytes into Memories[Number].
      Address,
    };

    Kind Is = Kind::Unknown;
    /// Of an integer. An operation "+" with 0 converts to them.
    uint8_t Bits = 0;
    bool IsUnsigned = false;
    /// It is computed from `threadIdx`.
    bool DependsOnThread = false;
    /// No compiler can know it.
    bool IsRunTime = false;
    StringRef Operator;
    int64_t Number = 0;
    std::array<ValueId, 3> Operands = {};
  };

  struct Memory {
    enum class Space : uint8_t { Private, Shared, Global };

    Space Is = Space::Private;
    std::string Name;
    /// In bytes. Dynamic shared memory, which is one array, has none.
    std::optional<uint64_t> Size;
    /// For an array, the bytes of one element.
    uint32_t ElementSize = 0;
    /// Its elements are a template's type, whose size is made up.
    bool HasStandIns = false;
    /// It is `extern __shared__`, and has the size that the launch gives.
    bool IsDynamic = false;
  };

  struct Parameter {
    enum class Kind : uint8_t { Integer, Real, Pointer, Other };

    Kind Is = Kind::Other;
    std::string Name;
    /// An integer's Value::Number, or a pointer's index in Memories.
    int64_t Number = 0;
  };

  struct Step {
    enum class Kind : uint8_t {
      /// Of Bytes at the Address that is the Operand, if that is known.
      Read,
      Write,
      /// An element of a private array, which may be past its end.
      Element,
      /// One for the whole block.
      Barrier,
      /// Of a function of CUDA or of a library. The Operand is its first
      /// argument, and Types has the type of that or of what it points to.
      Call,
      /// A variable of a library's class template. Types has the arguments.
      Object,
      Assembly,
      /// Body runs if the Operand holds, and Else if not.
      Branch,
      /// Body, which starts with the steps of the test, runs while the Operand
      /// holds.
      Loop,
      /// A function of the project, with its Body.
      Helper,
      /// From the nearest Helper, or from the kernel.
      Return,
      Break,
      Continue,
      /// What could not be followed, and may do anything.
      Unknown,
    };

    Kind Does = Kind::Unknown;
    /// The real compiler might not see it.
    bool IsDoubtful = false;
    /// A Loop's first round runs whatever the Operand is.
    bool TestsLast = false;
    uint32_t Bytes = 0;
    /// Of a Loop. For an access, it tells one type of unknown size from
    /// another, and is 0 if its type and its steps are known.
    uint32_t Number = 0;
    ValueId Operand = Kernel::Unknown;
    /// What a Write puts in shared memory.
    ValueId Stored = Kernel::Unknown;
    Span Where;
    /// For a Branch or a Loop, the word in the test that brings in `threadIdx`.
    /// For a Helper, its name in its definition.
    Span Other;
    std::string Name;
    /// The outermost namespace of a Call's function.
    std::string Library;
    std::vector<std::string> Types;
    std::vector<PtxInstruction> Instructions;
    std::vector<Step> Body, Else;
  };

  /// Its name in its definition.
  Span Where;
  /// The first error in its own body; empty if there is none.
  std::string Problem;
  /// A `goto` or the like skips steps that seem to run.
  bool HasHiddenJumps = false;
  /// The first access through a pointer that is not followed, and may lead into
  /// shared memory.
  Span LostAccess;
  std::vector<Value> Values = {Value()};
  std::vector<Memory> Memories;
  /// None for a device function.
  std::vector<Parameter> Parameters;
  std::vector<Step> Steps;

  /// Frees the values that no step leads to, and renumbers the rest.
  void compact();
  /// A line for each step, for tests and for debugging.
  void print(raw_ostream &Out) const;
};

/// The value under any conversions between integers.
Kernel::ValueId unconverted(const Kernel &Form, Kernel::ValueId Id);

/// Whether \p Is holds for one of the steps, or for one within them.
bool hasAny(ArrayRef<Kernel::Step> Steps,
            function_ref<bool(const Kernel::Step &)> Is);

/// What the host's code shows of one launch.
struct KernelLaunch {
  using Size = std::optional<int64_t>;
  /// The size of an allocation that is taken to be large enough.
  static constexpr int64_t Ample = int64_t(1) << 48;

  struct Argument {
    Size Value;
    /// The host has tested that it is no greater.
    Size Most;
    /// For a pointer, the bytes of its allocation; or those for each element,
    /// if it IsCount.
    Size Bytes;
    /// For each axis, whether the value, or the length of the allocation, is
    /// the count that the grid is rounded up from.
    std::array<bool, 3> IsCount = {};
    /// For each axis, a number by which the value can be divided, and still
    /// be no less than the grid's threads; or 0.
    std::array<int64_t, 3> CoversGrid = {};
    /// The axis along which the block has this many threads.
    Size BlockAxis;
    /// The axis along which the grid has this many blocks.
    Size GridAxis;
    /// The block is computed from it, or the host has rounded it or tested it
    /// for a remainder.
    bool MayFitBlock = false;
  };

  /// Nowhere for a launch that is only supposed.
  Span Where;
  std::array<Size, 3> Grid, Block;
  /// The grid is some count divided by this, and rounded up.
  std::array<Size, 3> RoundedBy;
  Size SharedBytes;
  /// Empty, or one for each parameter.
  std::vector<Argument> Arguments;

  /// Leaves out where it is.
  uint64_t hash() const;
};

} // namespace cudalint

#endif
