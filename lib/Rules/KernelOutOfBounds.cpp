#include "Kernels/KernelChecks.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint::kernels {

using Step = Kernel::Step;

/// Whether its innermost loop runs up to a count that is not shown.
static bool isInLoopToUnshown(const Scenarios &Setting, const Event &Access) {
  for (const Scope *Each = Access.In; Each; Each = Each->Outer)
    if (Each->Run)
      return Setting.leaningOf(Each->Of->Operand).OnUnshown;
  return false;
}

/// Whether a test around it looks at nothing but a supposed size of the block.
static bool isForSupposedShape(const Scenarios &Setting, const Event &Access) {
  for (const Scope *Each = Access.In; Each; Each = Each->Outer)
    if (Leaning On = Setting.leaningOf(Each->Of->Operand);
        !Each->Run && On.OnSupposedShape && !On.ThreadAxes && !On.BlockAxes)
      return true;
  return false;
}

/// Values with which the access is past \p Size bytes, whatever is not shown.
static std::optional<Model> findOverrun(Trace &In, const Event &Access,
                                        int64_t Size) {
  Terms &All = In.All;
  Leaning On = In.Setting.leaningOf(Access.From->Operand);
  if (On.OnUnshown || On.OnSupposedShape || Access.On.IsLimited ||
      isForSupposedShape(In.Setting, Access) ||
      (All[Access.Operand].Traits | All[Access.On.Holds].Traits) &
          (OnUnknown | OnData))
    return std::nullopt;
  if (On.OnLoop && !On.BlockAxes && isInLoopToUnshown(In.Setting, Access))
    return std::nullopt;
  Test Outside = All.either(
      All.less(Access.Operand, {}),
      All.atLeast(Access.Operand, All.constant(Size - Access.bytes() + 1)));
  Test Reached = Access.On.Holds;
  // Only the first thread and the first block are sure to be there.
  for (size_t Axis = 0; Axis < 3 && Outside != Test::False; ++Axis) {
    if (!In.Setting.Launch.Block[Axis])
      Reached = All.both(Reached, All.equal(In.Values.thread(Axis), {}));
    if (!In.Setting.Launch.Grid[Axis])
      Reached = All.both(Reached, All.equal(In.Values.block(Axis), {}));
  }
  return In.Asker.solve(Outside, Reached).Found;
}

static Finding describe(const Launched &Judged, Trace &In, const Event &Access,
                        Model &Values, const Twine &Message,
                        const Twine &Circumstance) {
  Finding Found{
      Access.From->Where,
      Message.str(),
      {{{},
        llvm::formatv("thread {0} {1} {2}, {3}{4}",
                      In.describeThread(Values, false),
                      Access.Is == Event::Kind::Write ? "writes" : "touches",
                      In.describeElement(Access, Values(Access.Operand)),
                      In.describeBlock(), Circumstance)}}};
  Judged.attach(Found, In, Values, Access.On.Holds, "memcheck");
  return Found;
}

static void checkArrays(Launched &Judged, std::vector<Finding> &Found) {
  Trace &In = Judged.generous();
  llvm::SmallDenseSet<uint32_t> Told;
  for (const Event &Each : In.Events) {
    if (!Each.isAccess() || !In.memoryOf(Each).Size ||
        Told.contains(Each.Memory))
      continue;
    const Kernel::Memory &Array = In.memoryOf(Each);
    // A macro whose value the build does not show is read as 1.
    if (Array.HasStandIns != bool(Each.From->Number) ||
        *Array.Size == Array.ElementSize)
      continue;
    std::optional<Model> Values = findOverrun(In, Each, int64_t(*Array.Size));
    auto OverrunsToo = [&](const Event &Same) {
      return Same.From == Each.From &&
             findOverrun(Judged.modest(), Same, int64_t(*Array.Size));
    };
    if (!Values || !Array.ElementSize ||
        llvm::none_of(Judged.modest().Events, OverrunsToo))
      continue;
    Told.insert(Each.Memory);
    Found.push_back(
        describe(Judged, In, Each, *Values,
                 llvm::formatv(
                     "this index goes outside '{0}', which has {1} elements, "
                     "so other data is read or "
                     "overwritten, or the kernel fails with an illegal address",
                     Array.Name, *Array.Size / Array.ElementSize),
                 ""));
    // What lies beside an array is as good as the array to a sanitizer.
    Found.back().Proof->MayGoUnseen = true;
  }
}

static void checkDynamicMemory(Launched &Judged, std::vector<Finding> &Found) {
  KernelLaunch::Size Size = Judged.Setting.Launch.SharedBytes;
  Trace &In = Judged.generous();
  for (const Event &Each : Size ? ArrayRef(In.Events) : ArrayRef<Event>()) {
    std::optional<Model> Values =
        Each.isAccess() && In.memoryOf(Each).IsDynamic && !Each.From->Number
            ? findOverrun(In, Each, *Size)
            : std::nullopt;
    if (!Values)
      continue;
    Found.push_back(
        describe(Judged, In, Each, *Values,
                 llvm::formatv("this index goes outside '{0}', for which the "
                               "launch gives {1} bytes of shared memory, so "
                               "other data is read or overwritten, or the "
                               "kernel fails with an illegal address",
                               In.memoryOf(Each).Name, *Size),
                 ""));
    return;
  }
}

/// With this count, the last block along an axis is half empty.
static int64_t supposedCount(int64_t Divisor) {
  return 2 * Divisor + Divisor / 2;
}

static KernelLaunch withCounts(KernelLaunch Launch) {
  // One count cannot leave blocks of two sizes half empty.
  for (const KernelLaunch::Argument &Each : Launch.Arguments)
    for (auto [First, Second] : {std::pair(0, 1), {0, 2}, {1, 2}})
      if (Each.IsCount[First] && Each.IsCount[Second] &&
          Launch.RoundedBy[First] &&
          Launch.RoundedBy[First] != Launch.RoundedBy[Second])
        Launch.RoundedBy[Second].reset();
  for (size_t Axis = 0; Axis < 3; ++Axis) {
    if (!Launch.RoundedBy[Axis])
      continue;
    int64_t Count = supposedCount(*Launch.RoundedBy[Axis]);
    Launch.Grid[Axis] = 3;
    for (KernelLaunch::Argument &Each : Launch.Arguments)
      if (Each.IsCount[Axis]) {
        if (Each.Bytes)
          Each.Bytes = llvm::SaturatingMultiply<uint64_t>(*Each.Bytes, Count) %
                       KernelLaunch::Ample;
        else
          Each.Value = Count;
        Each.IsCount = {};
      }
  }
  return Launch;
}

/// Whether the thread chooses the value by comparing its own number with an
/// argument, which may well be the count.
static bool isClamped(const Scenarios &Setting, Kernel::ValueId Index) {
  llvm::SmallSetVector<Kernel::ValueId, 16> Parts;
  Parts.insert(Index);
  for (size_t At = 0; At < Parts.size(); ++At) {
    const Kernel::Value &Part = Setting.Form.Values[Parts[At]];
    Leaning On = Setting.leaningOf(Part.Operands[0]);
    if (Part.Is == Kernel::Value::Kind::Choice && On.ThreadAxes && On.OnUnshown)
      return true;
    Parts.insert_range(Part.Operands);
  }
  return false;
}

/// `// if (index < count)`, where the count is a parameter.
static bool isCommentedGuard(const Kernel &Form, StringRef Line) {
  if (!Line.consume_front("//") || Line.ltrim().take_while(isNameChar) != "if")
    return false;
  size_t At = Line.find_first_of("<>");
  StringRef Bound = Line.substr(At).ltrim("<>= ").take_while(isNameChar);
  return At != StringRef::npos &&
         llvm::any_of(Form.Parameters, [&](const Kernel::Parameter &Each) {
           return Each.Name == Bound;
         });
}

/// Whether a guard is commented out just above, as where buffers are padded.
static bool hasGivenUpGuard(const Kernel &Form, Span Access) {
  constexpr unsigned MaxLinesAbove = 3;
  StringRef Before =
      Access ? Access.File->contents().take_front(Access.Begin) : "";
  for (unsigned Count = 0; Count <= MaxLinesAbove; ++Count) {
    auto [Rest, Line] = Before.rsplit('\n');
    if (isCommentedGuard(Form, Line.ltrim()))
      return true;
    Before = Rest;
  }
  return false;
}

/// A thread beyond the count that touches the element of its own number.
static std::optional<Model> findSurplusThread(Trace &In, const Event &Access) {
  Terms &All = In.All;
  const KernelLaunch &Launch = In.Setting.Launch;
  if (Access.On.ComparesUnshown ||
      (All[Access.Operand].Traits | All[Access.On.Holds].Traits) &
          (OnUnknown | OnData))
    return std::nullopt;
  for (size_t Axis = 0; Axis < 3; ++Axis) {
    if (!Launch.RoundedBy[Axis] || Launch.RoundedBy[Axis] != Launch.Block[Axis])
      continue;
    Term Number = All.add(In.Values.thread(Axis), In.Values.block(Axis),
                          *Launch.Block[Axis]);
    int64_t Stride = All.factorOf(Access.Operand, In.Values.thread(Axis));
    // A buffer that is entered at an offset has a margin.
    if (Stride <= 0 || All[Access.Operand].Constant >= Stride ||
        All[All.add(Access.Operand, Number, -Stride)].Traits &
            ((OnThreadX | OnBlockX) << Axis))
      continue;
    // The first threads beyond the count may touch a halo that lies within it.
    int64_t Lag = llvm::divideCeilSigned(
        std::max<int64_t>(-All[Access.Operand].Constant, 0), Stride);
    Test IsSurplus = All.atLeast(
        Number, All.constant(supposedCount(*Launch.Block[Axis]) + Lag));
    if (Solution Answer = In.Asker.solve(IsSurplus, Access.On.Holds);
        Answer.Found && !isClamped(In.Setting, Access.From->Operand))
      return Answer.Found;
  }
  return std::nullopt;
}

static void checkBuffers(Launched &Judged, std::vector<Finding> &Found) {
  const Kernel &Form = Judged.Setting.Form;
  KernelLaunch Launch = withCounts(Judged.Setting.Launch);
  llvm::SmallDenseMap<uint32_t, int64_t> SizeOf;
  for (auto [Own, Given] : llvm::zip(Form.Parameters, Launch.Arguments))
    if (Own.Is == Kernel::Parameter::Kind::Pointer && Given.Bytes)
      SizeOf[Own.Number] = *Given.Bytes;
  const auto *Rounded =
      llvm::find_if(Launch.RoundedBy, [](KernelLaunch::Size By) { return By; });
  bool IsRounded = Rounded != Launch.RoundedBy.end();
  if (!IsRounded && SizeOf.empty())
    return;
  Scenarios Setting(Form, Launch, /*SeesGlobal=*/true);
  Trace In(Setting, Setting.generous());
  for (const Event &Each : In.Events) {
    // What is not understood may be what copes with the edge.
    if (Each.Is == Event::Kind::Unclear)
      return;
    if (!Each.isAccess() ||
        In.memoryOf(Each).Is != Kernel::Memory::Space::Global ||
        In.memoryOf(Each).Size)
      continue;
    auto Size = SizeOf.find(Each.Memory);
    if (Size != SizeOf.end() && Each.From->Number)
      continue;
    std::optional<Model> Values =
        Size == SizeOf.end()      ? findSurplusThread(In, Each)
        : Each.On.ComparesUnshown ? std::nullopt
                                  : findOverrun(In, Each, Size->second);
    if (!Values)
      continue;
    if (Size == SizeOf.end() && hasGivenUpGuard(Form, Each.From->Where))
      return;
    StringRef Name = In.memoryOf(Each).Name;
    StringRef Advice = !IsRounded ? "check the index against its length"
                       : Each.On.TestedBlockAxes
                           ? "the test before it lets too many threads through"
                           : "the grid is rounded up, so let the threads "
                             "beyond the count return";
    Found.push_back(describe(
        Judged, In, Each, *Values,
        llvm::formatv("this index goes outside '{0}', so other data is read or "
                      "overwritten, or the kernel "
                      "fails with an illegal address; {1}",
                      Name, Advice),
        IsRounded
            ? ", if the count is " + std::to_string(supposedCount(**Rounded))
            : ", and it has " + std::to_string(Size->second) + " bytes"));
    if (IsRounded)
      Found.back().Cause = "Threads beyond the count touch buffers";
    // The buffer is taken to end where the thread's element begins.
    for (auto [Own, Bytes] :
         llvm::zip(Form.Parameters, Found.back().Proof->Arguments))
      if (Own.Is == Kernel::Parameter::Kind::Pointer &&
          Own.Number == Each.Memory && !Bytes)
        Bytes = std::max<int64_t>((*Values)(Each.Operand), 1);
    return;
  }
}

static void run(Launched &Judged, std::vector<Finding> &Found) {
  if (Judged.Setting.Form.HasHiddenJumps)
    return;
  checkArrays(Judged, Found);
  checkDynamicMemory(Judged, Found);
  checkBuffers(Judged, Found);
}

/// Whether it has the usual guard, `index < count`, and no looser one.
static bool seemsGuarded(const syntax::Routine &Kernel,
                         const syntax::Frame &In) {
  using namespace syntax;
  bool HasTight = false, HasLoose = false;
  walk(Kernel.body(), [&](const Node &Each) {
    const auto *Compared = as<Binary>(&Each);
    if (Compared && isOneOf(Compared->Operator, {"<", ">=", "<=", ">"}) &&
        !as<Literal>(Compared->Right) && !constantOf(Compared->Right, In))
      (isOneOf(Compared->Operator, {"<", ">="}) ? HasTight : HasLoose) = true;
    return !HasLoose;
  });
  return HasTight && !HasLoose;
}

static void findSuspects(Code &Device,
                         llvm::SmallVectorImpl<uint32_t> &Tokens) {
  for (const LaunchSite &Site : Device.launches())
    for (const syntax::Callee &Each : Site.kernels(Device.frame()))
      if (!Each.Function->Definition.empty() &&
          !seemsGuarded(*Each.Function, Device.frame()))
        Tokens.push_back(Each.Function->Definition.Begin);
}

static constexpr StringRef Words[] = {"__global__"};
const Check Overruns = {Words, findSuspects, run};

} // namespace cudalint::kernels

const cudalint::RuleSteps cudalint::KernelOutOfBounds =
    kernels::StepsOf<kernels::Overruns>;
