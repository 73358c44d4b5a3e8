// What the host's code shows of a launch: its sizes, its arguments, and the
// count that its grid was rounded up from.

#include "Device/DeviceCode.h"
#include "Device/TestedValues.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Architecture.h"
#include "cudalint/Source/Products.h"

namespace cudalint {

using namespace syntax;
using Size = KernelLaunch::Size;

namespace {

/// `ceil(Count / Divisor)`
struct Rounded {
  Product Count;
  int64_t Divisor = 0;
  /// `n / 256 + 1` may be meant for n + 1 threads.
  bool MayBeOneMore = false;
};

/// Numbers, and at most one thing that is added to them.
struct Sum {
  int64_t Constant = 0;
  Operand Rest;
};

/// An operand that is compared with many others, and so is followed only once.
class Factored : public Operand {
public:
  Factored(Operand Value = {}) : Operand(std::move(Value)) {}

  const Product &product() const {
    return Factors ? *Factors : Factors.emplace(Product::of(*this));
  }
  const Operand &original() const {
    return Original ? *Original : Original.emplace(originalOf(*this));
  }

private:
  mutable std::optional<Product> Factors;
  mutable std::optional<Operand> Original;
};

} // namespace

static bool addTerms(const Operand &Given, int64_t Sign, Sum &Into) {
  if (Size Number = constantOf(Given.Expression, Given.In))
    return !llvm::AddOverflow(Into.Constant, Sign * (*Number % INT32_MAX),
                              Into.Constant);
  // A variable that holds a sum is the count, and is not taken apart.
  const auto *Joined = as<Binary>(withoutCasts(Given.Expression));
  if (Joined && isOneOf(Joined->Operator, {"+", "-"}))
    return addTerms({Joined->Left, Given.In}, Sign, Into) &&
           addTerms({Joined->Right, Given.In},
                    Joined->Operator == "+" ? Sign : -Sign, Into);
  return Sign > 0 && !std::exchange(Into.Rest, Given).Expression;
}

static std::optional<Rounded> roundedUp(const Operand &Grid) {
  Operand Value = originalOf(Grid);
  const auto *Call = as<Invocation>(Value.Expression);
  if (Call && Call->Arguments->size() == 2 &&
      isOneOf(Call->foreignName(), {"ceil_div", "ceildiv", "ATenCeilDiv",
                                    "THCCeilDiv", "DivideAndRoundUp"})) {
    Size Divisor = constantOf((*Call->Arguments)[1], Value.In);
    if (!Divisor)
      return std::nullopt;
    return Rounded{Product::of({(*Call->Arguments)[0], Value.In}), *Divisor};
  }
  // `ceil(n / 256.0)`
  if (Call && Call->Arguments->size() == 1 &&
      isOneOf(Call->foreignName(), {"ceil", "ceilf"})) {
    const auto *Ratio = as<Binary>(withoutCasts((*Call->Arguments)[0]));
    if (!Ratio || Ratio->Operator != "/" || zeroOf(typeOf(Ratio, Value.In)))
      return std::nullopt;
    Size Divisor = constantOf(withoutCasts(Ratio->Right), Value.In);
    if (int64_t Whole = 0;
        as<Literal>(Ratio->Right) &&
        llvm::to_integer(
            as<Literal>(Ratio->Right)->Text.rtrim('f').rtrim('0').drop_back(),
            Whole, 10) &&
        !Divisor)
      Divisor = Whole;
    if (!Divisor)
      return std::nullopt;
    return Rounded{Product::of({Ratio->Left, Value.In}), *Divisor};
  }
  if (Operand Returned = Call ? returnedBy(*Call, Value.In) : Operand();
      Returned.Expression)
    Value = originalOf(Returned);

  // `(n + 255) / 256`, or `(n - 1) / 256 + 1`.
  Sum Outer, Inner;
  // `n % 256 ? n / 256 + 1 : n / 256` is like the second.
  if (const auto *Choice = as<Conditional>(Value.Expression);
      Choice && Choice->Then &&
      !Value.In.tree()
           .Tokens.slice(Choice->Test->Tokens)
           .drop_until([](const Token &Each) { return Each.is("%"); })
           .empty()) {
    Value.Expression = Choice->Then->Tokens.size() > Choice->Else->Tokens.size()
                           ? Choice->Then
                           : Choice->Else;
    Inner.Constant = -1;
  }
  if (!Value.Expression || !addTerms(Value, 1, Outer))
    return std::nullopt;
  const auto *Quotient = as<Binary>(withoutCasts(Outer.Rest.Expression));
  Size Divisor = Quotient && Quotient->Operator == "/"
                     ? constantOf(Quotient->Right, Outer.Rest.In)
                     : std::nullopt;
  if (Divisor < 2 || Divisor > INT16_MAX ||
      !addTerms({Quotient->Left, Outer.Rest.In}, 1, Inner) ||
      !Inner.Rest.Expression)
    return std::nullopt;
  int64_t Added = Inner.Constant + Outer.Constant * *Divisor;
  if (Added != *Divisor - 1 && Added != *Divisor)
    return std::nullopt;
  return Rounded{Product::of(Inner.Rest), *Divisor, Added == *Divisor};
}

/// Whether the function may see to it that the count is a multiple of the
/// divisor, or that its buffers are as long as the grid.
static bool isAllowedFor(const Rounded &Grid, const Operand &Blocks,
                         const Routine &Function) {
  // A power of two, a part of a length, or a setting that never changes.
  bool Found = llvm::any_of(Grid.Count.Unknowns, [&](const Operand &Each) {
    const auto *Named = as<Name>(Each.Expression);
    const auto *Object = Named ? as<Variable>(Named->Meant) : nullptr;
    const auto *Joined = as<Binary>(Each.Expression);
    return (Object && Object->Use == Variable::Role::Global) ||
           isMultipleOf(Each, Grid.Divisor) ||
           (Joined &&
            (Joined->Operator == "<<" ||
             (Joined->Operator == "/" && Grid.Count.Unknowns.size() == 1 &&
              !Each.In.tree().Tokens.mentions("sizeof", Joined->Tokens))));
  });
  const Node *Quotient = originalOf(Blocks).Expression;
  auto IsBlocks = [&](const Node *Side) {
    return originalOf({Side, Blocks.In}).Expression == Quotient;
  };
  walk(Function.body(), [&](const Node &Each) {
    const auto *Joined = as<Binary>(&Each);
    if (Joined && isOneOf(Joined->Operator, {"%", "&"}))
      Found |=
          std::abs(constantOf(Joined->Right, Blocks.In).value_or(Grid.Divisor) %
                   INT32_MAX) >= Grid.Divisor - 1;
    Found |= Joined && Joined->Operator == "*" &&
             (IsBlocks(Joined->Left) || IsBlocks(Joined->Right));
    return !Found;
  });
  return Found;
}

static const Variable *globalOf(const Factored &Given) {
  const auto *Named =
      Given.Expression ? as<Name>(Given.original().Expression) : nullptr;
  const auto *Holder = Named ? as<Variable>(Named->Meant) : nullptr;
  return Holder && Holder->Use == Variable::Role::Global ? Holder : nullptr;
}

static bool isSameValue(const Factored &One, const Factored &Other) {
  return One.Expression && Other.Expression &&
         (One.product().over(Other.product()) == 1 ||
          (globalOf(One) && globalOf(One) == globalOf(Other)));
}

/// Within one launch it has one value, however it came by that.
static bool isSameVariable(const Node *One, const Node *Other) {
  const auto *First = as<Name>(One), *Second = as<Name>(Other);
  return First && Second && as<Variable>(First->Meant) &&
         First->Meant == Second->Meant;
}

/// Whether \p Whole is computed from the variable \p Part, and is not just
/// that. A count with a limit fits only a grid of one block.
static bool isPartOf(const Operand &Part, const Operand &Whole,
                     bool IsOneBlock) {
  auto IsPart = [&](const Node *Each) {
    return isSameVariable(Each, Part.Expression);
  };
  bool Is = false;
  walk(Whole.Expression, [&](const Node &Each) {
    const auto *Choice = as<Conditional>(&Each);
    const auto *Call = as<Invocation>(&Each);
    bool Limits = (Choice && (IsPart(Choice->Then) || IsPart(Choice->Else))) ||
                  (Call && Call->name() &&
                   Call->name()->Spelling.equals_insensitive("min") &&
                   llvm::any_of(Call->Arguments->Children, IsPart));
    if (Limits && !IsOneBlock)
      return false;
    Is |= &Each != Whole.Expression && IsPart(&Each);
    return !Is;
  });
  return Is;
}

/// As KernelLaunch::Argument::CoversGrid: \p Count is `blocks * threads`, or
/// the blocks are `count / threads`, perhaps with more divisions.
static int64_t coverOf(const Factored &Count, const Factored &Blocks,
                       const Factored &Threads) {
  if (!Blocks.Expression || !Threads.Expression)
    return 0;
  Product All = Blocks.product();
  const Product &InBlock = Threads.product();
  llvm::append_range(All.Unknowns, InBlock.Unknowns);
  if (!llvm::MulOverflow(All.Constant, InBlock.Constant, All.Constant) &&
      Count.product().over(All) == 1)
    return 1;
  bool ByThreads = false;
  int64_t Factor = 1;
  Operand Value = Blocks.original();
  while (!ByThreads || !isSameValue(Value, Count)) {
    const auto *Quotient = as<Binary>(Value.Expression);
    if (!Quotient || !isOneOf(Quotient->Operator, {"/", ">>"}))
      return 0;
    bool IsShift = Quotient->Operator == ">>";
    int64_t By = constantOf(Quotient->Right, Value.In).value_or(0);
    if (!ByThreads && !IsShift &&
        isSameValue(Operand{Quotient->Right, Value.In}, Threads))
      ByThreads = true;
    else if (By > 0 && By < (IsShift ? 31 : INT32_MAX) && Factor < INT32_MAX)
      Factor *= IsShift ? int64_t(1) << By : By;
    Value = originalOf({Quotient->Left, Value.In});
  }
  return Factor;
}

/// Likewise, for the least of the values that the unit gives to a global grid.
static int64_t coverOfAny(const Factored &Count, const Factored &Blocks,
                          const Factored &Threads) {
  const Variable *Holder = globalOf(Blocks);
  if (int64_t Own = coverOf(Count, Blocks, Threads); Own || !Holder)
    return Own;
  std::optional<int64_t> Least;
  for (const Name *Each : Blocks.In.tree().namesOf(Holder->Spelling)) {
    if (Each->Meant != Holder)
      continue;
    Use Made = classify(*Each, Blocks.In);
    if (Made.How != Use::Kind::Read)
      Least = std::min(Least.value_or(INT64_MAX),
                       coverOf(Count, Operand{Made.Value, Blocks.In}, Threads));
  }
  return Least.value_or(0);
}

/// The size in the one allocation of a local pointer that nothing else changes.
static Operand allocationOf(const Operand &Pointer) {
  Operand Original = originalOf(Pointer);
  const auto *Named = as<Name>(Original.Expression);
  const auto *Holder = Named ? as<Variable>(Named->Meant) : nullptr;
  if (!Holder || Holder->Use != Variable::Role::Local)
    return {};
  const Node *Bytes = nullptr;
  for (const Name *Each : mentionsOf(*Holder, Original.In)) {
    Use Mention = classify(*Each, Original.In);
    if (Mention.How == Use::Kind::Read)
      continue;
    if (Bytes || Mention.How != Use::Kind::Exposed || !Mention.Taker ||
        !isOneOf(Mention.Taker->foreignName(),
                 {"cudaMalloc", "cudaMallocManaged", "cudaMallocAsync"}))
      return {};
    Bytes = (*Mention.Taker->Arguments)[1];
  }
  return {Bytes, Original.In};
}

static KernelLaunch::Argument describe(const Factored &Given,
                                       ArrayRef<std::optional<Rounded>> Grid) {
  KernelLaunch::Argument Result{constantOf(Given.Expression, Given.In)};
  if (!Result.Value)
    Result.Value = testedValueOf(Given);
  if (!Result.Value)
    Result.Most = testedLimitOf(Given);
  Operand Bytes = Result.Value ? Operand() : allocationOf(Given);
  if (Bytes.Expression)
    Result.Bytes = constantOf(Bytes.Expression, Bytes.In);
  for (auto [Axis, Each] : llvm::enumerate(Grid)) {
    if (!Each || Result.Value ||
        (Result.Bytes && !llvm::is_contained(Result.IsCount, true)))
      continue;
    Size Times = (Bytes.Expression ? Product::of(Bytes) : Given.product())
                     .over(Each->Count);
    Result.IsCount[Axis] = Bytes.Expression ? Times.has_value()
                                            : Times == 1 && !Each->MayBeOneMore;
    if (Bytes.Expression && Times)
      Result.Bytes = Times;
    // An allocation of another length may have room to spare.
    else if (Bytes.Expression && !Result.Bytes)
      Result.Bytes = KernelLaunch::Ample;
  }
  return Result;
}

/// Whether it is `(n / 8 + 1) * 8` or the like, in a block of eight warps.
static bool isRoundedToWarps(const Factored &Given, Size Threads) {
  const Operand &Value = Given.original();
  const auto *Scaled = as<Binary>(Value.Expression);
  if (Threads <= WarpSize || !Scaled || Scaled->Operator != "*" ||
      !isMultipleOf(Value, *Threads / WarpSize))
    return false;
  return llvm::any_of(Value.In.tree().Tokens.slice(Scaled->Tokens),
                      [](const Token &Each) { return Each.is("/"); });
}

static KernelLaunch describe(const LaunchSite &Site, const Frame &In) {
  KernelLaunch Result{Site.Where, LaunchSite::valuesOf(Site.Grid, In),
                      Site.launchableBlock(In)};
  Result.SharedBytes = Site.chevrons() && !Site.SharedBytes.Expression &&
                               !Site.chevrons()->Configuration->expandsPack()
                           ? 0
                           : LaunchSite::valueOf(Site.SharedBytes, In);

  std::array<std::optional<Rounded>, 3> Grid;
  std::array<std::pair<Factored, Factored>, 3> Sizes;
  for (auto [Axis, Blocks] : llvm::enumerate(Result.Grid)) {
    if (Blocks < 1 || Blocks > INT32_MAX)
      Blocks.reset();
    const auto &[Whole, Path] = Site.Grid[Axis];
    Operand From = Blocks         ? Operand()
                   : Path.empty() ? Operand{Whole, In}
                                  : sourceOf(Whole, Path, In);
    // A library's function is not known to give a number.
    if (!Blocks && !Axis && as<Invocation>(Whole) &&
        !isOneOf(as<Invocation>(Whole)->foreignName(), {"", "dim3"}))
      From = {Whole, In};
    const auto &[Block, Field] = Site.Block[Axis];
    Sizes[Axis] = {From, Field.empty() ? Operand{Block, In}
                                       : sourceOf(Block, Field, In)};
    std::optional<Rounded> Found =
        From.Expression ? roundedUp(From) : std::nullopt;
    const Routine *Launcher = enclosingFunction(*Site.Whole);
    if (Found && Found->Divisor > 1 && Found->Count.Constant % Found->Divisor &&
        Launcher && !isAllowedFor(*Found, From, *Launcher)) {
      Result.RoundedBy[Axis] = Found->Divisor;
      Grid[Axis] = std::move(Found);
    }
  }
  for (const Node *Each : Site.Arguments) {
    Factored Passed(Operand{Each, In});
    KernelLaunch::Argument &Given =
        Result.Arguments.emplace_back(describe(Passed, Grid));
    Given.MayFitBlock =
        !Given.Value &&
        (isTestedForRemainder(Passed, Result.Block[0].value_or(1)) ||
         isRoundedToWarps(Passed, Result.Block[0]));
    for (auto [Axis, OfAxis] : llvm::enumerate(Sizes)) {
      const auto &[Blocks, Threads] = OfAxis;
      Given.CoversGrid[Axis] = coverOfAny(Passed, Blocks, Threads);
      Given.MayFitBlock |=
          !Result.Block[Axis] &&
          isPartOf(Passed,
                   Threads.Expression
                       ? Threads.original()
                       : Operand{Site.Block[Axis].Expression, In},
                   Result.Grid[Axis] == 1);
      if (!Given.Value && !Result.Block[Axis] && isSameValue(Passed, Threads))
        Given.BlockAxis = Axis;
      else if (!Given.Value && !Result.Grid[Axis] &&
               (isSameValue(Passed, Blocks) ||
                (!Axis && isSameVariable(Each, Site.Grid[0].Expression))))
        Given.GridAxis = Axis;
    }
  }
  return Result;
}

KernelLaunch launchOf(Code &In, const FunctionInstance &Use) {
  for (const LaunchSite &Site : In.launches())
    if (Site.Kernel && Site.Kernel->contains(*Use.Site))
      return describe(Site, Use.Caller);
  return {};
}

} // namespace cudalint
