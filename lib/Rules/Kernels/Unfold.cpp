// Walks a kernel's steps, and lists what the threads may do to each other.

#include "Kernels/Trace.h"
#include "cudalint/Core/Strings.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::kernels {

using Step = Kernel::Step;
using Value = Kernel::Value;

static constexpr size_t MaxEvents = 6000;
/// Of a loop that is not a progression, such as one that halves its counter.
static constexpr uint32_t MaxRounds = 16;
/// Of a loop whose count is an argument. The host may allow no more.
static constexpr uint32_t SupposedRounds = 2;

namespace {

/// What is among some steps, or within them.
enum Content : unsigned {
  HasEvent = 1 << 0,
  HasOrdering = 1 << 1,
  HasBarrier = 1 << 2,
  HasReturn = 1 << 3,
  HasBreak = 1 << 4,
  HasContinue = 1 << 5,
  HasJump = HasReturn | HasBreak | HasContinue,
};

class Unfolder {
public:
  explicit Unfolder(Trace &Into)
      : Into(Into), Form(Into.Setting.Form), All(Into.All),
        Values(Into.Values) {}

  void run(ArrayRef<Step> Steps) {
    for (const Step &Each : Steps) {
      Into.IsCut |= Into.Events.size() > MaxEvents || Values.isExhausted();
      if (Now.Holds == Test::False || Into.IsCut)
        return;
      if (contentOf(Each))
        run(Each);
    }
  }

private:
  bool isFollowed(const Step &Access) const {
    const Value &Place = Form.Values[Access.Operand];
    if (Place.Is != Value::Kind::Address)
      return false;
    const Kernel::Memory &Whole = Form.Memories[Place.Number];
    return Whole.Is == Kernel::Memory::Space::Shared || Whole.Size ||
           (Whole.Is == Kernel::Memory::Space::Global &&
            Into.Chosen.SeesGlobal);
  }

  std::optional<Event::Kind> accessOf(const Step &Each) const {
    if (!isFollowed(Each))
      return std::nullopt;
    if (Each.Does == Step::Kind::Call)
      return StringRef(Each.Name).contains_insensitive("atomic")
                 ? std::optional(Event::Kind::Atomic)
                 : std::nullopt;
    return Each.Does == Step::Kind::Write ? Event::Kind::Write
                                          : Event::Kind::Read;
  }

  /// A loop that only reads global memory until that changes, as a barrier for
  /// the grid does.
  bool waitsForOtherBlocks(const Step &Loop) {
    auto Waits = [](const Step &Each) {
      return Each.Does == Step::Kind::Read ||
             (Each.Does == Step::Kind::Call &&
              containsAny(Each.Name, {"fence", "atomic", "sleep"}));
    };
    return Form.Values[Loop.Operand].IsRunTime && !Loop.Body.empty() &&
           llvm::all_of(Loop.Body, Waits) && Values.start(Loop.Number).empty();
  }

  unsigned contentOf(const Step &Each) {
    if (auto Known = Contents.find(&Each); Known != Contents.end())
      return Known->second;
    unsigned Found = accessOf(Each) ? HasEvent : 0;
    if (orderingOf(Each))
      Found |= HasEvent | HasOrdering;
    for (const Step &Inner : llvm::concat<const Step>(Each.Body, Each.Else))
      Found |= contentOf(Inner);
    switch (Each.Does) {
    case Step::Kind::Barrier:
      Found |= HasBarrier;
      break;
    case Step::Kind::Return:
      Found |= HasReturn;
      break;
    case Step::Kind::Break:
      Found |= HasBreak;
      break;
    case Step::Kind::Continue:
      Found |= HasContinue;
      break;
    case Step::Kind::Helper:
      Found &= ~HasJump;
      break;
    case Step::Kind::Loop:
      Found &= ~(HasBreak | HasContinue);
      if (waitsForOtherBlocks(Each))
        Found |= HasEvent | HasOrdering;
      break;
    default:
      break;
    }
    return Contents[&Each] = Found;
  }

  Event &add(Event::Kind Is, const Step &From) {
    return Into.Events.emplace_back(Is, &From, In, Now, HasLeft);
  }

  [[nodiscard]] auto enter(Scope Fresh) {
    Fresh.Outer = In;
    return llvm::SaveAndRestore<const Scope *>(
        In, &Into.Scopes.emplace_back(Fresh));
  }

  void run(const Step &Each) {
    switch (Each.Does) {
    case Step::Kind::Branch:
      return runBranch(Each);
    case Step::Kind::Loop:
      return runLoop(Each);
    case Step::Kind::Helper: {
      llvm::SaveAndRestore Restored(Now);
      llvm::SaveAndRestore Inside(IsInHelper, true);
      auto Entered = enter({&Each, nullptr, Now.Holds});
      return run(Each.Body);
    }
    case Step::Kind::Return:
      if (!IsInHelper)
        HasLeft = All.either(HasLeft, Now.Holds);
      [[fallthrough]];
    case Step::Kind::Break:
    case Step::Kind::Continue:
      if (Each.Does != Step::Kind::Return) {
        Test &Taken = Each.Does == Step::Kind::Break ? Broken : Continued;
        Taken = All.either(Taken, Now.Holds);
      }
      Now.Holds = Test::False;
      return;
    default:
      break;
    }
    if (std::optional<Event::Kind> Is = orderingOf(Each)) {
      bool HasMask = Is == Event::Kind::WarpBarrier &&
                     StringRef(Each.Name).starts_with("__");
      Term Mask = HasMask ? Values(Each.Operand) : All.unknown();
      add(*Is, Each).Operand = Mask;
    }
    if (std::optional<Event::Kind> Is = accessOf(Each)) {
      Term Offset = Values(Each.Operand);
      Term Stored = Each.Stored                ? Values(Each.Stored)
                    : Is == Event::Kind::Write ? All.unknown()
                                               : Term::Zero;
      Event &Access = add(*Is, Each);
      Access.Memory = Form.Values[Each.Operand].Number;
      Access.Operand = Offset;
      Access.Stored = Stored;
    }
  }

  void noteLimits(Kernel::ValueId Id, unsigned Depth = 0) {
    const Value &Each = Form.Values[unconverted(Form, Id)];
    Leaning On = Into.Setting.leaningOf(Id);
    Now.TestedBlockAxes |= On.BlockAxes;
    if (!On.OnUnshown)
      return;
    if (Depth < 8 && isOneOf(Each.Operator, {"&&", "||", "==", "!="})) {
      // `index == count - 1` picks one thread.
      Now.ComparesUnshown |= Each.Operator == "==" && On.ThreadAxes;
      noteLimits(Each.Operands[0], Depth + 1);
      noteLimits(Each.Operands[1], Depth + 1);
    } else if (Depth < 8 && Each.Is == Value::Kind::Choice && Each.Bits > 1) {
      // An integer that serves as a flag stands for the tests that set it.
      for (Kernel::ValueId Operand : Each.Operands)
        noteLimits(Operand, Depth + 1);
    } else if (Each.Bits == 1 && Each.Is != Value::Kind::Parameter &&
               Each.Is != Value::Kind::Symbol) {
      Now.ComparesUnshown = true;
      Now.IsLimited |= !On.BlockAxes;
      // Data that a thread has read for itself limits no index.
      if (!On.BlockAxes && Each.DependsOnThread)
        Now.LimitedAxes |= On.ThreadAxes;
    }
  }

  /// A test that is not followed is the same for all if a barrier is under it.
  Test testOf(const Step &Choosing) {
    noteLimits(Choosing.Operand);
    // Some block is taken to pass, whatever numbers have been supposed.
    Test Holds = Values.test(Choosing.Operand);
    if (Into.Setting.leaningOf(Choosing.Operand).picksBlocks() &&
        !(All[Holds].Traits & PerThread) &&
        (!All[Holds].Traits || All[Holds].Traits & IsNonlinear))
      return All.isTrue(
          All.variable(OnSharedUnknown, Choosing.Operand, {0, 1}));
    if (All[Holds].Traits & (OnOwnUnknown | OnOwnData) &&
        contentOf(Choosing) & HasBarrier)
      return All.isTrue(All.fresh(OnSharedUnknown, {0, 1}));
    return Holds;
  }

  void runBranch(const Step &Branch) {
    Path Before = Now;
    Test Holds = testOf(Branch);
    bool IsDecided = Holds == Test::True || Holds == Test::False;
    bool Forks = contentOf(Branch) & HasOrdering && !IsDecided;
    Test Ends[2];
    for (bool IsElse : {false, true}) {
      Test Taken = IsElse ? !Holds : Holds;
      if (Forks)
        add(IsElse ? Event::Kind::Else : Event::Kind::Fork, Branch);
      Now.Holds = All.both(Before.Holds, Taken);
      Test AtStart = Now.Holds;
      auto Entered = enter({&Branch, nullptr, Before.Holds, Taken, IsElse});
      run(IsElse ? Branch.Else : Branch.Body);
      Ends[IsElse] = Now.Holds == AtStart ? Taken : Now.Holds;
    }
    if (Forks)
      add(Event::Kind::Join, Branch).Leaves = {Ends[0] == Test::False,
                                               Ends[1] == Test::False};
    if (!(contentOf(Branch) & HasJump)) {
      Now = Before;
      return;
    }
    Test GoesOn = All.either(Ends[0], Ends[1]);
    Now.Holds = All.both(Before.Holds, GoesOn);
    const Scope *Round = In;
    while (Round && !Round->Run)
      Round = Round->Outer;
    if (Round && !(contentOf(Branch) & (HasReturn | HasOrdering)))
      Now.Passed = &Into.Scopes.emplace_back(
          &Branch, Before.Passed, Before.Holds, GoesOn, false, Round->Run);
  }

  /// One run of a loop.
  struct Run {
    const Step &Loop;
    uint32_t Number;
    /// The threads that have left it without returning.
    Test Done = Test::False;
  };

  /// Says whether some thread may enter the round.
  bool runRound(Run &Own, uint32_t Round, Test Holds) {
    Own.Done = All.either(Own.Done, All.both(Now.Holds, !Holds));
    auto Entered =
        enter({&Own.Loop, nullptr, Now.Holds, Holds, false, Own.Number, Round});
    Now.Holds = All.both(Now.Holds, Holds);
    Test AtStart = Now.Holds;
    if (AtStart == Test::False)
      return false;
    llvm::SaveAndRestore OwnBroken(Broken, Test::False);
    llvm::SaveAndRestore OwnContinued(Continued, Test::False);
    const Scope *Passed = Now.Passed;
    run(Own.Loop.Body);
    if (Continued != Test::False)
      Now.Passed = Passed;
    Own.Done = All.either(Own.Done, Broken);
    Now.Holds = hasExit(Own.Loop) ? All.either(Now.Holds, Continued) : AtStart;
    return true;
  }

  bool hasExit(const Step &Loop) {
    return llvm::any_of(Loop.Body, [&](const Step &Each) {
      return contentOf(Each) & (HasBreak | HasReturn);
    });
  }

  /// One round stands for all, since nothing keeps the threads in step.
  void runAnyRound(Run &Own, const Valuation::Progression &Moving) {
    {
      Valuation::Round First(Values, Own.Loop.Number, Moving.Start);
      Now.Holds = All.both(Now.Holds, testOf(Own.Loop));
    }
    int64_t Count = Moving.Count.value_or(SupposedRounds);
    if (!Count)
      return;
    Valuation::Round Any(
        Values, Own.Loop.Number,
        Values.after(Moving, All.fresh(OnRound, {0, Count - 1})));
    runRound(Own, 0, testOf(Own.Loop));
  }

  /// Shows the first rounds in turn, and the last one if that is known.
  void runRounds(Run &Own,
                 const std::optional<Valuation::Progression> &Moving) {
    const Step &Loop = Own.Loop;
    bool IsSupposed = Into.Setting.leaningOf(Loop.Operand).OnUnshown;
    bool IsLong = Moving && Moving->Count > SupposedRounds + 2;
    Valuation::Carried Variables = Values.start(Loop.Number);
    Test Holds = Test::True;
    for (uint32_t Round = 0; !Into.IsCut; ++Round) {
      Valuation::Round Each(Values, Loop.Number, Variables);
      if (!Loop.TestsLast)
        Holds = testOf(Loop);
      bool IsOpen = All[Holds].Traits & ~OnThread;
      if (Round >= (IsLong || IsOpen || (Moving && IsSupposed) ||
                            (Holds == Test::True && hasExit(Loop) && !Moving)
                        ? SupposedRounds
                        : MaxRounds))
        break;
      if (!runRound(Own, Round, Holds))
        return;
      if (Loop.TestsLast)
        Holds = testOf(Loop);
      Variables = Each.next();
    }
    // What comes after the loop must not be paired with a round that cannot be
    // the last.
    if ((IsLong || (Holds == Test::True && !hasExit(Loop))) &&
        contentOf(Loop) & HasOrdering)
      add(Event::Kind::Gap, Loop);
    if (!IsLong)
      return;
    // A round that is left out may have ended the loop.
    Now.IsLimited |= hasExit(Loop);
    Valuation::Round Last(
        Values, Loop.Number,
        Values.after(*Moving, All.constant(*Moving->Count - 1)));
    runRound(Own, *Moving->Count - 1, testOf(Loop));
  }

  /// A loop that only reads shared memory, until that changes.
  bool isSpinning(const Step &Loop) {
    return !(contentOf(Loop) & HasBarrier) && !Loop.Body.empty() &&
           Values.start(Loop.Number).empty() &&
           Form.Values[Loop.Operand].IsRunTime &&
           hasAny(Loop.Body,
                  [&](const Step &Each) { return accessOf(Each).has_value(); });
  }

  /// Whether only a `break` ends it, and so the end of its body is never the
  /// last that it runs.
  bool endsInTheMiddle(const Step &Loop) {
    const Value &Asked = Form.Values[Loop.Operand];
    auto Last = llvm::find_if(llvm::reverse(Loop.Body), [&](const Step &Each) {
      return contentOf(Each) & (HasBreak | HasEvent);
    });
    return Asked.Is == Value::Kind::Constant && Asked.Number &&
           contentOf(Loop) & HasBarrier && Last != Loop.Body.rend() &&
           !(contentOf(*Last) & HasBreak);
  }

  void runLoop(const Step &Loop) {
    if (isSpinning(Loop))
      add(Event::Kind::Lock, Loop);
    else if (waitsForOtherBlocks(Loop))
      add(Event::Kind::Unclear, Loop);
    Path Before = Now;
    Run Own{Loop, ++Runs};
    std::optional<Valuation::Progression> Moving =
        Loop.TestsLast ? std::nullopt
                       : Values.progression(Loop.Number, Loop.Operand);
    bool IsRegular =
        Moving && !llvm::is_contained(Moving->Strides, std::nullopt);
    if (IsRegular && !(contentOf(Loop) & HasOrdering) && !hasExit(Loop))
      runAnyRound(Own, *Moving);
    else
      runRounds(Own, Moving);
    if (endsInTheMiddle(Loop))
      add(Event::Kind::Gap, Loop);
    Now.Passed = Before.Passed;
    if (contentOf(Loop) & HasReturn)
      Now.Holds = All.both(Before.Holds, All.either(Own.Done, Now.Holds));
    else
      Now = Before;
  }

  Trace &Into;
  const Kernel &Form;
  Terms &All;
  Valuation &Values;
  llvm::DenseMap<const Step *, unsigned> Contents;
  Path Now;
  const Scope *In = nullptr;
  Test HasLeft = Test::False, Broken = Test::False, Continued = Test::False;
  bool IsInHelper = false;
  uint32_t Runs = 0;
};

} // namespace

void unfold(Trace &Into) { Unfolder(Into).run(Into.Setting.Form.Steps); }

} // namespace cudalint::kernels
