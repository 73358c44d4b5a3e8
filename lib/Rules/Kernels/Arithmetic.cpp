#include "Kernels/Arithmetic.h"
#include "cudalint/Core/Strings.h"

namespace cudalint::kernels {

/// The one number of the type's range that the term stands for.
static Term wrapped(Terms &All, Typed Given) {
  auto [Value, Like] = Given;
  if (Like.Bits <= 1)
    return Value;
  // The top of 64 bits only has to be above all else.
  int64_t Count = int64_t(1) << std::min<int>(Like.Bits, 56);
  int64_t Least = Like.IsUnsigned ? 0 : -Count / 2;
  Interval Range = All[Value].Range;
  // Sizes are taken not to overflow; another rule sees to that.
  bool IsSize = Like.Bits >= 32 && (All[Value].Traits & ~(OnThread | OnRound));
  // Nor is one that the host gives taken to be negative.
  if (IsSize && !(All[Value].Traits & (PerThread | OnRound)))
    return Value;
  if (IsSize || (Range.Least >= Least - Count && Range.Most < Least + Count))
    return IsSize && !Like.IsUnsigned
               ? Value
               : All.choice(All.atLeast(Value, All.constant(Least)), Value,
                            All.plus(Value, Count));
  return All.plus(All.remainder(All.plus(Value, -Least), Count), Least);
}

/// As C++ divides, towards zero.
static Term divided(Terms &All, Term Left, int64_t Divisor) {
  Test IsPositive = All.atLeast(Left, {});
  Term Down = All.quotient(Left, Divisor);
  return IsPositive == Test::True
             ? Down
             : All.choice(IsPositive, Down,
                          All.quotient(All.plus(Left, Divisor - 1), Divisor));
}

/// `Left & Mask`, as the sum of the mask's runs of bits.
static Term masked(Terms &All, Term Left, int64_t Mask) {
  if (Mask < 0)
    return All.add(Left, masked(All, Left, ~Mask), -1);
  Term Result = {};
  while (Mask) {
    int Low = llvm::countr_zero(uint64_t(Mask));
    int64_t High = int64_t(1)
                   << (Low + llvm::countr_one(uint64_t(Mask) >> Low));
    Result = All.add(Result, All.remainder(Left, High));
    Result = All.add(Result, All.remainder(Left, int64_t(1) << Low), -1);
    Mask &= -High;
  }
  return Result;
}

static Term bitwise(Terms &All, char Operator, Term Left, Term Right) {
  auto IsTruth = [&](Term Side) {
    return All[Side].Range.Least >= 0 && All[Side].Range.Most <= 1;
  };
  // Bits that one side cannot have, as in `(row << 5) | lane`.
  auto IsBelow = [&](Term Low, Term High) {
    auto [Least, Most] = All[Low].Range;
    return Least >= 0 && Most <= INT32_MAX &&
           All.remainder(High, int64_t(llvm::NextPowerOf2(Most))) == Term::Zero;
  };
  Term Common = {};
  if (std::optional<int64_t> Mask = All.constantOf(Right))
    Common = masked(All, Left, *Mask);
  else if (All.constantOf(Left))
    return bitwise(All, Operator, Right, Left);
  else if (IsTruth(Left) && IsTruth(Right))
    Common = All.choice(All.isTrue(Left), Right, {});
  else if (!IsBelow(Left, Right) && !IsBelow(Right, Left))
    return All.nonlinear(Operator, Left, Right);
  return Operator == '&'
             ? Common
             : All.add(All.add(Left, Right), Common, Operator == '|' ? -1 : -2);
}

static Test compare(Terms &All, StringRef Operator, Term Left, Term Right) {
  if (Operator == "==" || Operator == "!=")
    return Operator == "==" ? All.equal(Left, Right) : !All.equal(Left, Right);
  if (Operator == ">" || Operator == "<=")
    std::swap(Left, Right);
  return Operator.ends_with("=") ? All.atLeast(Left, Right)
                                 : All.less(Left, Right);
}

/// `x + 0xffffffff` is `x - 1`.
static Term nearestZero(Terms &All, Term Value, unsigned Bits) {
  std::optional<int64_t> Number = All.constantOf(Value);
  return Number && Bits == 32 ? All.constant(llvm::SignExtend64<32>(*Number))
                              : Value;
}

static Term product(Terms &All, Term Left, Term Right) {
  if (All.constantOf(Left))
    std::swap(Left, Right);
  std::optional<int64_t> Factor = All.constantOf(Right);
  return Factor ? All.times(Left, *Factor) : All.nonlinear('*', Left, Right);
}

Term apply(Terms &All, const Kernel::Value &Operation, Typed Left,
           Typed Right) {
  StringRef Operator = Operation.Operator;
  if (Operator == "&&" || Operator == "||") {
    Test First = All.isTrue(Left.Value), Second = All.isTrue(Right.Value);
    return All.asNumber(Operator == "&&" ? All.both(First, Second)
                                         : All.either(First, Second));
  }
  if (Operator == "+" && Right.Value == Term::Zero &&
      Operation.Bits != Left.Like.Bits)
    return wrapped(
        All,
        {Left.Value, Operation.Bits < Left.Like.Bits ? Operation : Left.Like});
  if (isOneOf(Operator, {"+", "-", "*", "&", "|", "^"})) {
    Term First = nearestZero(All, Left.Value, Operation.Bits);
    Term Second = nearestZero(All, Right.Value, Operation.Bits);
    if (Operator == "+" || Operator == "-")
      return All.add(First, Second, Operator == "+" ? 1 : -1);
    return Operator == "*" ? product(All, First, Second)
                           : bitwise(All, Operator[0], First, Second);
  }

  Term First = Operator == "<<" ? Left.Value : wrapped(All, Left);
  Term Second = wrapped(All, Right);
  if (isOneOf(Operator, {"==", "!=", "<", "<=", ">", ">="}))
    return All.asNumber(compare(All, Operator, First, Second));
  std::optional<int64_t> By = All.constantOf(Second);
  if (isOneOf(Operator, {"<<", ">>"}) && By >= 0 && By < 56)
    return Operator == "<<" ? All.times(First, int64_t(1) << *By)
                            : All.quotient(First, int64_t(1) << *By);
  if (isOneOf(Operator, {"/", "%"}) && By > 0) {
    Term Quotient = divided(All, First, *By);
    return Operator == "/" ? Quotient : All.add(First, Quotient, -*By);
  }
  if (isOneOf(Operator, {"/", "%", "<<", ">>"}))
    return All.nonlinear(Operator[0], First, Second);
  return All.unknown(All[First].Traits | All[Second].Traits);
}

} // namespace cudalint::kernels
