#include "Kernels/RaceFixes.h"
#include "Fixes/SourceEdits.h"

namespace cudalint::kernels {

using namespace syntax;
using Step = Kernel::Step;

/// The statement, directly in a block or under a control statement, that a step
/// comes from.
static const Node *statementOf(const Code &Device, const Step &Made) {
  const TokenList &Tokens = Device.tokens();
  StringRef Text = Made.Where.text();
  for (uint32_t At = 0; At < Tokens.size(); ++At) {
    if ((!Tokens[At].is(Text) && !Device.source().isFromMacro(Tokens[At])) ||
        Device.place(At) != Made.Where)
      continue;
    const Node *Inner = &Device.tree().nodeAt(At);
    while (Inner && !isStatement(*Inner))
      Inner = Inner->Parent;
    return Inner;
  }
  return nullptr;
}

/// Whether two threads, of one warp or of any, may disagree on the test.
static bool splits(Trace &In, Test Holds, Test HasLeft, bool IsForWarp) {
  Terms &All = In.All;
  unsigned Traits = All[Holds].Traits;
  if (!(Traits & (OnThread | OnOwnUnknown | OnOwnData)))
    return false;
  Solution Answer =
      In.Asker.solve(IsForWarp ? In.inOneWarp() : Test::True,
                     All.all({Holds, !All.twin(Holds), !All.twin(HasLeft)}));
  return Answer.Found || Answer.IsOpen;
}

static bool mayRunOnHost(const Node &Statement) {
  const Routine *Around = enclosingFunction(Statement);
  return Around && specifiersOf(*Around) & Host;
}

/// Whether the step is a helper that the kernel also calls with only some of
/// its threads.
static bool isCalledApart(Trace &In, const Step &Helper, Test HasLeft,
                          bool IsForWarp) {
  return Helper.Does == Step::Kind::Helper &&
         llvm::any_of(In.Scopes, [&](const Scope &Each) {
           return Each.Of != &Helper && Each.Of->Does == Step::Kind::Helper &&
                  Each.Of->Other == Helper.Other &&
                  splits(In, Each.Before, HasLeft, IsForWarp);
         });
}

/// `a[i] += b` becomes a read, a barrier, a write and another barrier.
static std::optional<Edit> split(const Code &Device, const Node &Statement,
                                 Span Written, const std::string &Barrier) {
  const auto *Whole = as<Evaluation>(&Statement);
  const auto *Assignment = Whole ? as<Binary>(Whole->Expression) : nullptr;
  if (!Assignment || !Assignment->IsAssignment || as<List>(Assignment->Right))
    return std::nullopt;
  Span All = typedSpan(Device, Statement),
       Left = typedSpan(Device, *Assignment->Left),
       Right = typedSpan(Device, *Assignment->Right);
  if (!All || !Left.contains(Written) || !Right)
    return std::nullopt;
  std::string Name = unusedName(Device, "other");
  return Edit{
      All,
      blockAt(
          All,
          {("auto " + Name + " = " + Right.text() + ";").str(), Barrier,
           (Left.text() + " " + Assignment->Operator + " " + Name + ";").str(),
           Barrier})};
}

std::optional<Fix> separate(const Race &Found, Trace &In, const Code &Device) {
  SmallVector<const Scope *> First = scopesOf(Found.Earlier),
                             Second = scopesOf(Found.Later);
  size_t Level = std::ranges::mismatch(First, Second).in1 - First.begin();
  auto StepAt = [&](ArrayRef<const Scope *> Chain, const Event &Access) {
    return Level < Chain.size() ? Chain[Level]->Of : Access.From;
  };
  bool IsCarried = false;
  if (StepAt(First, Found.Earlier) == StepAt(Second, Found.Later)) {
    // The two are on the sides of one branch, or are one write.
    if (StepAt(First, Found.Earlier)->Does != Step::Kind::Loop)
      return std::nullopt;
    IsCarried = true;
    ++Level;
  }
  const Node *Statement = statementOf(Device, *StepAt(Second, Found.Later));
  const Node *Other = statementOf(Device, *StepAt(First, Found.Earlier));
  if (!Statement || !Other || Found.IsContended || mayRunOnHost(*Statement))
    return std::nullopt;
  Test Reached =
      Level < Second.size() ? Second[Level]->Before : Found.Later.On.Holds;
  if (splits(In, Reached, Found.Later.HasLeft, Found.IsWarpBarrierEnough))
    return std::nullopt;

  std::string Barrier =
      Found.IsWarpBarrierEnough ? "__syncwarp();" : "__syncthreads();";
  ArrayRef<const Scope *> Around = ArrayRef(Second).take_front(Level);
  // A jump that this launch makes alike for all may part the threads of
  // another.
  auto MayJump = [&](const Step &Branch) {
    return Branch.Does == Step::Kind::Branch &&
           In.Setting.leaningOf(Branch.Operand).ThreadAxes &&
           hasAny(Branch, [](const Step &Each) {
             return Each.Does == Step::Kind::Break ||
                    Each.Does == Step::Kind::Continue;
           });
  };
  if (llvm::any_of(Around, [&](const Scope *Each) {
        return Each->Run && llvm::any_of(Each->Of->Body, MayJump);
      }))
    return std::nullopt;
  if (llvm::any_of(Around, [&](const Scope *Each) {
        return isCalledApart(In, *Each->Of, Found.Later.HasLeft,
                             Found.IsWarpBarrierEnough);
      }))
    return std::nullopt;
  // A helper has other callers, and another launch may part the threads.
  bool IsSafe =
      !Found.IsWarpBarrierEnough &&
      In.All[Reached].Traits == (In.All[Reached].Traits & ~PerThread) &&
      llvm::none_of(Around, [&](const Scope *Each) {
        return Each->Of->Does == Step::Kind::Helper ||
               In.Setting.leaningOf(Each->Of->Operand).ThreadAxes;
      });
  if (!IsCarried && Statement == Other) {
    std::optional<Edit> Change =
        Found.Earlier.Is == Event::Kind::Read && Level == Second.size()
            ? split(Device, *Statement, Found.Later.From->Where, Barrier)
            : std::nullopt;
    if (!Change)
      return std::nullopt;
    return Fix{
        false, "read, wait for the other threads, and then write", {*Change}};
  }
  // In a loop's own test, the access comes before any statement of its body.
  if (IsCarried && as<Loop>(Statement) &&
      StepAt(Second, Found.Later)->Does != Step::Kind::Loop)
    return std::nullopt;
  std::vector<Edit> Edits =
      insertBefore(Device, *Statement, Barrier, /*ForAllBranches=*/true);
  if (Edits.empty())
    return std::nullopt;
  return Fix{IsSafe, "add " + StringRef(Barrier).drop_back().str(),
             std::move(Edits)};
}

} // namespace cudalint::kernels
