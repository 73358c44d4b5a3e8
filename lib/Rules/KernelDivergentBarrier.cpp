#include "Kernels/Divergence.h"
#include "Kernels/KernelChecks.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Rules/Causes.h"

namespace cudalint::kernels {

using Step = Kernel::Step;

static constexpr StringRef RestsOnTemplate =
    "the verdict depends on the block and on template arguments, which no "
    "launch shows";

/// Whether a thread that takes these steps may wait at some barrier.
static bool mayWait(ArrayRef<Step> Steps) {
  return hasAny(Steps, [](const Step &Each) {
    std::optional<Event::Kind> Is = orderingOf(Each);
    return Is == Event::Kind::Barrier || Is == Event::Kind::Unclear;
  });
}

static bool anyBarrierFrom(const Trace &In, const Event &First,
                           function_ref<bool(const Event &)> Matches) {
  return std::any_of(&First, In.Events.data() + In.Events.size(),
                     [&](const Event &Each) {
                       return Each.Is == Event::Kind::Barrier && Matches(Each);
                     });
}

/// Threads that have left the kernel count as arrived, so it takes another
/// barrier to keep those that have left the loop.
static bool isFollowedByBarrier(const Trace &In, const Event &Barrier,
                                const Scope &Round) {
  return anyBarrierFrom(In, Barrier, [&](const Event &Later) {
    return llvm::none_of(scopesOf(Later), [&](const Scope *Each) {
      return Each->Run == Round.Run;
    });
  });
}

/// The axes along which no thread's index in the grid reaches the value, which
/// is a parameter or a fraction of one.
static unsigned axesCoveredBy(const Scenarios &Setting, Kernel::ValueId Id) {
  const Kernel &Form = Setting.Form;
  const Kernel::Value *Count = &Form.Values[unconverted(Form, Id)];
  int64_t Divisor = 1;
  if (isOneOf(Count->Operator, {"/", ">>"})) {
    const Kernel::Value &By =
        Form.Values[unconverted(Form, Count->Operands[1])];
    bool IsShift = Count->Operator == ">>";
    if (By.Is != Kernel::Value::Kind::Constant || By.Number < 1 ||
        (IsShift && By.Number > 30))
      return 0;
    Divisor = IsShift ? int64_t(1) << By.Number : By.Number;
    Count = &Form.Values[unconverted(Form, Count->Operands[0])];
  }
  unsigned Axes = 0;
  for (auto [Own, Given] : llvm::zip(Form.Parameters, Setting.Launch.Arguments))
    if (Count->Is == Kernel::Value::Kind::Parameter &&
        Own.Is == Kernel::Parameter::Kind::Integer &&
        Own.Number == Count->Number)
      for (auto [Axis, Most] : llvm::enumerate(Given.CoversGrid))
        Axes |= unsigned(Divisor <= Most) << Axis;
  return Axes;
}

/// Whether all that the test asks of a thread is `index < count`, along axes on
/// which the launch has no thread beyond its count.
static bool passesAllThreads(const Scenarios &Setting, Kernel::ValueId Id) {
  if (!Setting.leaningOf(Id).ThreadAxes)
    return true;
  ArrayRef<Kernel::Value> Values = Setting.Form.Values;
  const Kernel::Value &Asked = Values[unconverted(Setting.Form, Id)];
  Kernel::ValueId Index = Asked.Operands[0], Count = Asked.Operands[1];
  if (Asked.Operator == "&&")
    return passesAllThreads(Setting, Index) && passesAllThreads(Setting, Count);
  if (Asked.Operator == ">")
    std::swap(Index, Count);
  else if (Asked.Operator != "<")
    return false;
  // `index + 1 < count` keeps a thread out.
  if (const Kernel::Value &Sum = Values[unconverted(Setting.Form, Index)];
      Sum.Operator == "+" &&
      Values[unconverted(Setting.Form, Sum.Operands[1])].Is ==
          Kernel::Value::Kind::Constant)
    return false;
  Leaning Of = Setting.leaningOf(Index);
  return !(Of.ThreadAxes & ~(Of.BlockAxes & axesCoveredBy(Setting, Count))) &&
         !Of.OnLoop;
}

/// Whether threads with roles of their own meet at barriers in other branches,
/// or in an earlier one of a chain that may cover a block of unknown size.
static bool hasRoles(const Scenarios &Setting, const Scope &Side) {
  const Scope *Outer = Side.Outer;
  return mayWait(otherSideOf(Side)) ||
         (Outer &&
          !llvm::all_of(
              Setting.Launch.Block,
              [](KernelLaunch::Size Each) { return Each.has_value(); }) &&
          Outer->IsElse && Outer->Of->Else.size() == 1 &&
          Setting.leaningOf(Outer->Of->Operand).ThreadAxes &&
          hasRoles(Setting, *Outer));
}

/// Whether the branch returns, and the other threads go on to a barrier.
static bool isMatchedLater(const Trace &In, const Event &Barrier,
                           const Scope &Side) {
  ArrayRef<Step> Own = Side.IsElse ? Side.Of->Else : Side.Of->Body;
  return !Own.empty() && Own.back().Does == Step::Kind::Return &&
         anyBarrierFrom(In, Barrier, [&](const Event &Later) {
           return Later.In == Side.Outer;
         });
}

/// Where the launch does not show the block, a test against a large number may
/// be one against its size.
static Test isTwinInAnyBlock(Trace &In) {
  constexpr int64_t SmallestUsualBlock = 128;
  return In.Setting.Launch.Block[0]
             ? Test::True
             : In.All.less(In.All.twin(In.Values.thread(0)),
                           In.All.constant(SmallestUsualBlock));
}

/// Whether it only tests the grid's row, in a block that may have one row.
static bool testsSupposedRows(const Scenarios &Setting, const Scope &Side) {
  constexpr unsigned Rows = 1 << 1;
  Leaning On = Setting.leaningOf(Side.Of->Operand);
  return !Setting.Launch.Block[1] && On.ThreadAxes == Rows &&
         On.BlockAxes & Rows;
}

/// Whether the loop runs up to what the block has computed in shared memory,
/// where it may well have rounded the count.
static bool hasSharedCount(const Kernel &Form, const Scope &Round) {
  const Kernel::Value &Asked =
      Form.Values[unconverted(Form, Round.Of->Operand)];
  if (Asked.Operator != "<")
    return false;
  const Kernel::Value &Count =
      Form.Values[unconverted(Form, Asked.Operands[1])];
  const Kernel::Value &From = Form.Values[Count.Operands[0]];
  return Count.Is == Kernel::Value::Kind::Loaded &&
         From.Is == Kernel::Value::Kind::Address &&
         Form.Memories[From.Number].Is == Kernel::Memory::Space::Shared &&
         hasAny(Form.Steps, [&](const Step &Each) {
           const Kernel::Value &To = Form.Values[Each.Operand];
           return To.Is == Kernel::Value::Kind::Address &&
                  To.Number == From.Number &&
                  Form.Values[unconverted(Form, Each.Stored)].Is ==
                      Kernel::Value::Kind::Operation;
         });
}

/// Whether the loop runs up to a template's parameter that no launch shows.
/// Such a count is chosen as a multiple of the block.
static bool hasTemplateCount(const Scenarios &Setting, const Scope &Round) {
  const Kernel &Form = Setting.Form;
  const Kernel::Value &Asked =
      Form.Values[unconverted(Form, Round.Of->Operand)];
  return Asked.Operator == "<" && !Form.Values[Asked.Operands[1]].IsRunTime &&
         Setting.leaningOf(Asked.Operands[1]).OnTemplateValue;
}

static std::optional<Parting> partingAt(Trace &In, const Event &Barrier) {
  return findParting(In, Barrier, isTwinInAnyBlock(In), [&](const Scope &Each) {
    return Each.Run ? isFollowedByBarrier(In, Barrier, Each) &&
                          !hasSharedCount(In.Setting.Form, Each)
                    : !hasRoles(In.Setting, Each) &&
                          !isMatchedLater(In, Barrier, Each) &&
                          !testsSupposedRows(In.Setting, Each) &&
                          !passesAllThreads(In.Setting, Each.Of->Operand);
  });
}

static Finding describe(const Launched &Judged, Trace &In, Parting &Found) {
  Finding Result{
      Found.Call.Where,
      Found.At.Run
          ? "this barrier is in a loop that threads run different rounds of, "
            "so the block may hang or read stale data; give all threads the "
            "same count"
          : "this barrier is under a condition that depends on threadIdx, "
            "so the block may hang or read stale data; move it out of the "
            "branch",
      {Found.describe(In)}};
  Result.Cause = Judged.Instance.IsKernel &&
                         othersLeave(In.Setting.Form, Found.At,
                                     [](const Step &Next) {
                                       return Next.Does == Step::Kind::Return;
                                     })
                     ? OthersLeaveKernel.str()
                     : Result.Message;
  Judged.attach(Result, In, Found.Values, Found.Asked, "synccheck");
  return Result;
}

static void run(Launched &Judged, std::vector<Finding> &Found) {
  llvm::SmallDenseSet<const Step *, 4> Told;
  auto Search = [&](Trace &In, bool NeedsBoth) {
    for (const Event &Each : In.Events) {
      if (Each.Is != Event::Kind::Barrier || Told.contains(Each.From))
        continue;
      std::optional<Parting> Parted = partingAt(In, Each);
      auto PartsToo = [&](const Event &Same) {
        return Same.From == Each.From && partingAt(Judged.modest(), Same);
      };
      if (Parted &&
          (!NeedsBoth || llvm::any_of(Judged.modest().Events, PartsToo))) {
        Told.insert(Each.From);
        if (Parted->At.Run && hasTemplateCount(Judged.Setting, Parted->At))
          Judged.leaveUnjudged(Each.From->Where, RestsOnTemplate);
        else if (Judged.Setting.leaningOf(Parted->At.Of->Operand).OnFitted)
          Judged.leaveUnjudged(Each.From->Where,
                               "the host may have fitted a count to the block");
        // A loop's count is one cause, however many barriers it has.
        else if (!Parted->At.Run || Told.insert(Parted->At.Of).second)
          Found.push_back(describe(Judged, In, *Parted));
      }
    }
  };
  Search(Judged.generous(), true);
  for (Scenario &Each : Judged.Setting.specialCases()) {
    Trace Special(Judged.Setting, std::move(Each));
    Search(Special, false);
  }
  Judged.withdrawIfAsserted(Found);
  if (!Found.empty() && Judged.Instance.IsKernel &&
      Judged.Setting.testsRowAgainstTemplate()) {
    Judged.leaveUnjudged(Found.front().Where, RestsOnTemplate);
    Found.clear();
  }
}

static constexpr StringRef Words[] = {"__syncthreads",
                                      "__syncthreads_and",
                                      "__syncthreads_or",
                                      "__syncthreads_count",
                                      "sync",
                                      "synchronize"};

static void findSuspects(Code &Device,
                         llvm::SmallVectorImpl<uint32_t> &Tokens) {
  findCallsUnderTests(Device.tree(), Words, Tokens);
}

const Check DivergentBarriers = {Words, findSuspects, run,
                                 /*TakesHelpers=*/true};

} // namespace cudalint::kernels

const cudalint::RuleSteps cudalint::KernelDivergentBarrier =
    kernels::StepsOf<kernels::DivergentBarriers>;
