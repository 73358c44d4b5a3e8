#include "Device/KernelBuilder.h"
#include "cudalint/Source/Constants.h"

namespace cudalint {

using Value = Kernel::Value;
using ValueId = Kernel::ValueId;
using Slot = KernelBuilder::State::Slot;

/// Each access through a fork is made once for each way.
static constexpr unsigned MaxWaysOfFork = 4;

static int64_t wrap(int64_t Number, uint8_t Bits, bool IsUnsigned) {
  if (Bits == 1)
    return Number != 0;
  return IsUnsigned ? Number & llvm::maskTrailingOnes<uint64_t>(Bits)
                    : llvm::SignExtend64(Number, Bits);
}

/// The result of \p Operation on constants. \p Like has its operands' width.
static std::optional<int64_t> fold(const Value &Operation, const Value &Like,
                                   std::optional<int64_t> Left,
                                   std::optional<int64_t> Right) {
  StringRef Operator = Operation.Operator;
  if (Operator == "&&" || Operator == "||") {
    bool Decides = Operator == "||";
    if ((Left && !*Left != Decides) || (Right && !*Right != Decides))
      return Decides;
    return Left && Right ? std::optional<int64_t>(!Decides) : std::nullopt;
  }
  if (!Left || !Right || !Operation.Bits)
    return std::nullopt;
  auto Wide = [&](int64_t Number) {
    return llvm::APSInt(llvm::APInt(64, Number, true),
                        Like.IsUnsigned && Like.Bits == 64);
  };
  syntax::Number Exact =
      syntax::applyOperator(Operator, Wide(*Left), Wide(*Right));
  if (!Exact)
    return std::nullopt;
  return wrap(Exact->getSExtValue(), Operation.Bits, Operation.IsUnsigned);
}

ValueId KernelBuilder::add(Value Fresh) {
  Result.Values.push_back(Fresh);
  return Result.Values.size() - 1;
}

std::optional<int64_t> KernelBuilder::constantOf(ValueId Id) const {
  const Value &Each = (*this)[Id];
  return Each.Is == Value::Kind::Constant ? std::optional(Each.Number)
                                          : std::nullopt;
}

ValueId KernelBuilder::constant(int64_t Number, Width Of) {
  return Of.Bits ? leaf(Value::Kind::Constant,
                        wrap(Number, Of.Bits, Of.IsUnsigned), Of)
                 : Kernel::Unknown;
}

ValueId KernelBuilder::leaf(Value::Kind Is, int64_t Number, Width Of) {
  bool IsRunTime = Is != Value::Kind::Constant && Is != Value::Kind::Symbol;
  Value Fresh{Is,        Of.Bits, Of.IsUnsigned, Is == Value::Kind::ThreadIndex,
              IsRunTime, {},      Number};
  if (Is > Value::Kind::GridSize)
    return add(Fresh);
  ValueId &Known =
      Leaves[{unsigned(Is) << 16 | Of.Bits << 1 | Of.IsUnsigned, Number}];
  return Known ? Known : Known = add(Fresh);
}

ValueId KernelBuilder::operation(StringRef Operator, ValueId Left,
                                 ValueId Right, Width Of) {
  if (!Of.Bits)
    return derived(llvm::hash_value(Operator), Left, Right);
  Value Joined{Value::Kind::Operation, Of.Bits, Of.IsUnsigned};
  Joined.Operator = Operator;
  Joined.Operands = {Left, Right};
  const Value First = (*this)[Left], Second = (*this)[Right];
  if (std::optional<int64_t> Number =
          fold(Joined, First, constantOf(Left), constantOf(Right)))
    return constant(*Number, Of);
  // `0 * x` and `x & 0` do not depend on x.
  if ((Operator == "*" || Operator == "&") &&
      (constantOf(Left) == 0 || constantOf(Right) == 0))
    return constant(0, Of);
  if ((Operator == "%" && constantOf(Right) == 1) ||
      (Operator == "-" && Left && Left == Right))
    return constant(0, Of);
  if (Operator == "+" && constantOf(Left) == 0 && Second.Bits == Of.Bits)
    return Right;
  if (!Left && !Right)
    return Kernel::Unknown;
  Joined.DependsOnThread = First.DependsOnThread || Second.DependsOnThread;
  auto IsOpen = [](const Value &Side) {
    return Side.IsRunTime || Side.Is == Value::Kind::Constant;
  };
  Joined.IsRunTime = Operator == "&&" || Operator == "||"
                         ? IsOpen(First) && IsOpen(Second)
                         : First.IsRunTime || Second.IsRunTime;
  return add(Joined);
}

ValueId KernelBuilder::convert(ValueId From, Width To) {
  const Value Old = (*this)[From];
  if (!From || (Old.Bits == To.Bits && Old.IsUnsigned == To.IsUnsigned))
    return From;
  if (isPrivate(From))
    return Kernel::Unknown;
  if (isFork(From))
    return choice(Old.Operands[0], convert(Old.Operands[1], To),
                  convert(Old.Operands[2], To));
  // Where a memory starts is data, which all threads agree on.
  if (Old.Is == Value::Kind::Address) {
    ValueId Start = loaded(constant(-1 - Old.Number), Width::offset());
    return convert(
        To.Bits == 1 ? Start
                     : operation("+", Start, Old.Operands[0], Width::offset()),
        To);
  }
  return operation(To.Bits == 1 ? "!=" : "+", From, constant(0), To);
}

bool KernelBuilder::isPlace(ValueId Id) const {
  return (*this)[Id].Is == Value::Kind::Address || isFork(Id);
}

bool KernelBuilder::mayBeShared(ValueId Address) const {
  const Value &Each = (*this)[Address];
  return isFork(Address) ||
         (Each.Is == Value::Kind::Address &&
          Result.Memories[Each.Number].Is == Kernel::Memory::Space::Shared);
}

ValueId KernelBuilder::areSamePlace(ValueId Left, ValueId Right) {
  if (isFork(Right))
    std::swap(Left, Right);
  if (isFork(Left)) {
    auto [Test, Then, Else] = (*this)[Left].Operands;
    return choice(Test, areSamePlace(Then, Right), areSamePlace(Else, Right));
  }
  if (isPlace(Left) && isPlace(Right) &&
      (*this)[Left].Number != (*this)[Right].Number &&
      (mayBeShared(Left) || mayBeShared(Right)))
    return constant(0, Width::boolean());
  return operation("==", convert(Left, Width::offset()),
                   convert(Right, Width::offset()), Width::boolean());
}

/// Only a choice that may lead into shared memory is worth following.
ValueId KernelBuilder::fork(ValueId Test, ValueId Then, ValueId Else) {
  auto IsFollowed = [&](ValueId Way) {
    return constantOf(Way) == 0 || (isPlace(Way) && !isPrivate(Way));
  };
  unsigned Ways = WaysOfFork.lookup_or(Then, 1) + WaysOfFork.lookup_or(Else, 1);
  if (Test && Ways <= MaxWaysOfFork && IsFollowed(Then) && IsFollowed(Else) &&
      (mayBeShared(Then) || mayBeShared(Else))) {
    ValueId Fork =
        add({.Is = Value::Kind::Choice, .Operands = {Test, Then, Else}});
    WaysOfFork[Fork] = Ways;
    return Fork;
  }
  for (ValueId Way : {Then, Else}) {
    escape(Way);
    lose(Way);
  }
  return Kernel::Unknown;
}

ValueId KernelBuilder::choice(ValueId Test, ValueId Then, ValueId Else) {
  if (std::optional<int64_t> Holds = constantOf(Test))
    return *Holds ? Then : Else;
  if (Then == Else ||
      (constantOf(Then) && constantOf(Then) == constantOf(Else)))
    return Then;
  Value Either = (*this)[Then], Other = (*this)[Else];
  if (Either.Is == Value::Kind::Address && Other.Is == Either.Is &&
      Either.Number == Other.Number)
    return withOffset(Then,
                      choice(Test, Either.Operands[0], Other.Operands[0]));
  if (isPlace(Then) || isPlace(Else))
    return fork(Test, Then, Else);
  // Where one side is not followed, the threads may agree after all.
  if (!Then || !Else)
    return Kernel::Unknown;
  Either.Is = Value::Kind::Choice;
  Either.Operator = {};
  Either.Operands = {Test, Then, Else};
  Either.DependsOnThread |=
      Other.DependsOnThread || (*this)[Test].DependsOnThread;
  Either.IsRunTime =
      (*this)[Test].IsRunTime || (Either.IsRunTime && Other.IsRunTime);
  return add(Either);
}

ValueId KernelBuilder::derived(int64_t Function, ValueId First,
                               ValueId Second) {
  Value Joined{Value::Kind::Derived};
  Joined.Number = Function;
  Joined.Operands = {First, Second};
  for (ValueId Each : {First, Second}) {
    if (isPlace(Each))
      return Kernel::Unknown;
    Joined.DependsOnThread |= (*this)[Each].DependsOnThread;
    Joined.IsRunTime |= (*this)[Each].IsRunTime;
  }
  return First || Second ? add(Joined) : Kernel::Unknown;
}

ValueId KernelBuilder::loaded(ValueId Address, Width Of) {
  ValueId Fresh = leaf(Value::Kind::Loaded, 0, Of);
  Result.Values[Fresh].Operands[0] = Address;
  return Fresh;
}

ValueId KernelBuilder::inLoop(Value::Kind Is, uint32_t Loop, ValueId Like,
                              std::array<ValueId, 3> Operands) {
  Value Fresh = (*this)[Like];
  Fresh.Is = Is;
  Fresh.Operator = {};
  Fresh.Number = Loop;
  Fresh.Operands = Operands;
  return add(Fresh);
}

ValueId KernelBuilder::withOffset(ValueId Address, ValueId Offset) {
  Value Moved = (*this)[Address];
  Moved.Operands[0] = Offset;
  return add(Moved);
}

ValueId KernelBuilder::allocate(Kernel::Memory Fresh) {
  Result.Memories.push_back(std::move(Fresh));
  Value Start{Value::Kind::Address};
  Start.Number = Result.Memories.size() - 1;
  Start.Operands[0] = constant(0);
  return add(Start);
}

ValueId KernelBuilder::advance(ValueId Address, ValueId Bytes) {
  Value Moved = (*this)[Address];
  if (constantOf(Bytes) == 0)
    return Address;
  if (isFork(Address)) {
    auto Along = [&](ValueId Way) {
      return isPlace(Way) ? advance(Way, Bytes) : Way;
    };
    return fork(Moved.Operands[0], Along(Moved.Operands[1]),
                Along(Moved.Operands[2]));
  }
  // A pointer that was read from memory leads to more such memory.
  if (Moved.Is != Value::Kind::Address)
    return Moved.IsRunTime ? operation("+", Address, Bytes, Width::offset())
                           : Kernel::Unknown;
  return withOffset(Address,
                    operation("+", Moved.Operands[0], Bytes, Width::offset()));
}

bool KernelBuilder::isPrivate(ValueId Address) const {
  const Value &Each = (*this)[Address];
  return Each.Is == Value::Kind::Address &&
         Result.Memories[Each.Number].Is == Kernel::Memory::Space::Private;
}

static auto placeOf(const Slot &Each) {
  return std::pair(Each.Memory, Each.Offset);
}

std::pair<size_t, size_t> KernelBuilder::slotsOf(uint32_t Memory) const {
  auto [First, Last] =
      std::ranges::equal_range(Now.Slots, Memory, {}, &Slot::Memory);
  return {First - Now.Slots.begin(), Last - Now.Slots.begin()};
}

ValueId KernelBuilder::load(ValueId Address) {
  if (!isPrivate(Address))
    return Kernel::Unknown;
  std::optional<int64_t> Offset = constantOf((*this)[Address].Operands[0]);
  for (const Slot &Each : contentsOf(Address)) {
    if (Each.Offset == Offset)
      return Each.Holds;
    if (!Offset)
      lose(Each.Holds);
  }
  return Kernel::Unknown;
}

void KernelBuilder::store(ValueId Address, ValueId Holds) {
  std::optional<int64_t> Offset = isPrivate(Address)
                                      ? constantOf((*this)[Address].Operands[0])
                                      : std::nullopt;
  if (!Offset) {
    escape(Holds);
    lose(Holds);
    return forget(Address);
  }
  Slot Fresh{uint32_t((*this)[Address].Number), *Offset, Holds};
  auto At = std::ranges::lower_bound(Now.Slots, placeOf(Fresh), {}, placeOf);
  if (At != Now.Slots.end() && placeOf(*At) == placeOf(Fresh))
    At->Holds = Holds;
  else if (Holds)
    Now.Slots.insert(At, Fresh);
}

void KernelBuilder::copy(ValueId To, ValueId From, uint64_t Bytes) {
  if (!isPrivate(To) || !Bytes || !constantOf((*this)[To].Operands[0]) ||
      !constantOf((*this)[From].Operands[0]))
    for (const Slot &Each : contentsOf(From))
      lose(Each.Holds);
  if (!isPrivate(To))
    return;
  auto SlotsAt = [&](ValueId Address) {
    SmallVector<Slot> Found;
    std::optional<int64_t> Start =
        isPrivate(Address) ? constantOf((*this)[Address].Operands[0])
                           : std::nullopt;
    for (auto [At, End] = slotsOf((*this)[Address].Number); Start && At < End;
         ++At)
      if (uint64_t Offset = Now.Slots[At].Offset - uint64_t(*Start);
          Offset < Bytes)
        Found.push_back({0, int64_t(Offset), Now.Slots[At].Holds});
    return Found;
  };
  SmallVector<Slot> Copied = SlotsAt(From);
  if (!Bytes || !constantOf((*this)[To].Operands[0]))
    return forget(To);
  for (const Slot &Old : SlotsAt(To))
    store(advance(To, constant(Old.Offset)), Kernel::Unknown);
  for (const Slot &Each : Copied)
    store(advance(To, constant(Each.Offset)), Each.Holds);
}

ArrayRef<Slot> KernelBuilder::contentsOf(ValueId Address) const {
  if (!isPrivate(Address))
    return {};
  auto [First, End] = slotsOf((*this)[Address].Number);
  return ArrayRef(Now.Slots).slice(First, End - First);
}

ValueId KernelBuilder::addressOf(const Slot &Held) {
  Value Address{Value::Kind::Address};
  Address.Number = Held.Memory;
  Address.Operands[0] = constant(Held.Offset);
  return add(Address);
}

void KernelBuilder::forget(ValueId Address) {
  for (const Slot &Each : contentsOf(Address))
    lose(Each.Holds);
  erase(Address);
}

void KernelBuilder::erase(ValueId Address) {
  if (!isPrivate(Address))
    return;
  auto [First, End] = slotsOf((*this)[Address].Number);
  Now.Slots.erase(Now.Slots.begin() + First, Now.Slots.begin() + End);
}

void KernelBuilder::escape(ValueId Address) {
  if (isPrivate(Address) && llvm::none_of(Escaped, [&](ValueId Known) {
        return (*this)[Known].Number == (*this)[Address].Number;
      }))
    Escaped.push_back(Address);
}

void KernelBuilder::forgetEscaped() {
  for (ValueId Address : Escaped)
    forget(Address);
}

void KernelBuilder::release(size_t First) {
  Now.Slots.resize(slotsOf(First).first);
  llvm::erase_if(Escaped, [&](ValueId Each) {
    return size_t((*this)[Each].Number) >= First;
  });
}

KernelBuilder::State KernelBuilder::merge(ValueId Test, const State &Then,
                                          const State &Else) {
  if (!Then.IsReachable || !Else.IsReachable)
    return Then.IsReachable ? Then : Else;
  State Both;
  auto Other = Else.Slots.begin();
  for (const Slot &Each : Then.Slots) {
    while (Other != Else.Slots.end() && placeOf(*Other) < placeOf(Each))
      ++Other;
    if (Other == Else.Slots.end() || placeOf(*Other) != placeOf(Each))
      lose(Each.Holds);
    else if (ValueId Holds = choice(Test, Each.Holds, Other->Holds))
      Both.Slots.push_back({Each.Memory, Each.Offset, Holds});
  }
  return Both;
}

void KernelBuilder::add(Step Next) {
  if (Now.IsReachable)
    Into->push_back(std::move(Next));
}

std::vector<Kernel::Step> KernelBuilder::collect(function_ref<void()> Add) {
  std::vector<Step> Steps;
  llvm::SaveAndRestore Inner(Into, &Steps);
  Add();
  return Steps;
}

} // namespace cudalint
