#include "Kernels/KernelChecks.h"
#include "llvm/Support/Path.h"

namespace cudalint::kernels {

static constexpr const Check *AllChecks[] = {&SharedRaces, &DivergentBarriers,
                                             &DivergentWarps, &Overruns};

Trace &Launched::generous() {
  return Generous ? *Generous : Generous.emplace(Setting, Setting.generous());
}

Trace &Launched::modest() {
  if (!std::exchange(HasCompared, true))
    if (Scenario Other = Setting.modest(); Other != generous().Chosen)
      Modest.emplace(Setting, std::move(Other));
  return Modest ? *Modest : generous();
}

void Launched::leaveUnjudged(Span Where, const Twine &Why) {
  if (WhyUnjudged.empty())
    WhyUnjudged =
        ((Where ? "in line " + std::to_string(Where.line()) + ", " : "") + Why)
            .str();
}

/// An assertion that ties an argument to the block or to a divisor, which
/// supposed numbers need not keep to; nowhere if the kernel has none.
static Span findTieToBlock(const Launched &Judged) {
  const Code &In = Judged.Device;
  const Kernel &Form = Judged.Setting.Form;
  for (const syntax::Invocation *Call : In.tree().callsOf("assert")) {
    const syntax::Routine *Around = enclosingFunction(*Call);
    auto Names = [&](StringRef Word) {
      return In.tokens().mentions(Word, Call->Tokens);
    };
    if (Around && In.place(*Around) == Form.Where &&
        (Names("blockDim") ||
         llvm::any_of(In.tokens().slice(Call->Tokens),
                      [](const Token &Each) { return Each.is("%"); })) &&
        llvm::any_of(Form.Parameters, [&](const Kernel::Parameter &Each) {
          return Each.Is == Kernel::Parameter::Kind::Integer &&
                 Names(Each.Name);
        }))
      return In.place(*Call->name());
  }
  return {};
}

void Launched::withdrawIfAsserted(std::vector<Finding> &Found) {
  if (Found.empty() || &generous() == &modest())
    return;
  if (Span Tie = findTieToBlock(*this)) {
    leaveUnjudged(Tie, "it asserts what no launch shows of its block");
    Found.clear();
  }
}

/// As a value of the launch, for what the kernel's tests never look at.
static constexpr int64_t AnyCount = 64;

static int64_t argumentOf(const Kernel::Parameter &Own, size_t Position,
                          Trace &In, Model &Values) {
  const Scenarios &Setting = In.Setting;
  ArrayRef<KernelLaunch::Argument> Given = Setting.Launch.Arguments;
  KernelLaunch::Argument Shown =
      Position < Given.size() ? Given[Position] : KernelLaunch::Argument();
  if (Own.Is == Kernel::Parameter::Kind::Pointer)
    return Shown.Bytes == KernelLaunch::Ample ? 0 : Shown.Bytes.value_or(0);
  for (auto [Id, Each] : llvm::enumerate(Setting.Form.Values))
    if (Own.Is == Kernel::Parameter::Kind::Integer &&
        Each.Is == Kernel::Value::Kind::Parameter && Each.Number == Own.Number)
      return Values(In.Values(Id));
  return Shown.Value.value_or(
      Own.Is == Kernel::Parameter::Kind::Real ? 1 : AnyCount);
}

/// Large arguments would take a kernel long, or out of its buffers.
static Model withSmallArguments(Trace &In, Model Values, Test Asked) {
  for (auto [Id, Each] : llvm::enumerate(In.Setting.Form.Values)) {
    ArrayRef<Sum::Part> Parts = Each.Is == Kernel::Value::Kind::Parameter
                                    ? ArrayRef(In.All[In.Values(Id)].Parts)
                                    : ArrayRef<Sum::Part>();
    for (int64_t Small = AnyCount;
         !Parts.empty() && Small < Values.valueOf(Parts.front().first);
         Small *= 2)
      if (Model Other = Values.with(Parts.front().first, Small); Other(Asked))
        Values = std::move(Other);
  }
  return Values;
}

void Launched::attach(Finding &Found, Trace &In, Model &Values, Test Asked,
                      StringRef Tool) const {
  const KernelLaunch &Launch = In.Setting.Launch;
  if (Launch.Where)
    Found.Notes.push_back({Launch.Where, "it is launched here"});
  Witness &Proof = Found.Proof.emplace();
  Proof.Kernel = Instance.Name;
  Proof.Block = In.Chosen.Block;
  for (size_t Axis = 0; Axis < 3; ++Axis)
    Proof.Grid[Axis] =
        Launch.Grid[Axis].value_or(Values(In.Values.block(Axis)) + 1);
  Proof.SharedBytes = Launch.SharedBytes.value_or(-1);
  Proof.Tool = Tool;
  Proof.MayGoUnseen =
      In.All[Asked].Traits & (OnData | OnUnknown) || Tool == "synccheck";
  if (Instance.Name.empty())
    Proof.Obstacle =
        "no launch shows its template's arguments, or it is no kernel";
  Model Small = withSmallArguments(In, Values, Asked);
  for (auto [Position, Each] : llvm::enumerate(Instance.Form->Parameters)) {
    if (Each.Is == Kernel::Parameter::Kind::Other && Proof.Obstacle.empty())
      Proof.Obstacle =
          "'" + Each.Name + "' is neither a scalar nor a pointer to plain data";
    Proof.Arguments.push_back(argumentOf(Each, Position, In, Small));
  }
}

namespace {

using Findings = std::array<std::vector<Finding>, std::size(AllChecks)>;

struct Verdict {
  Findings Found;
  std::string WhyUnjudged;
};

struct UnitVerdicts {
  explicit UnitVerdicts(Code &In);
  void judge(Code &Device, Arch Target, const KernelInstance &Instance,
             const KernelLaunch &Launch);

  Findings Found;
  std::set<uint64_t> Seen;
};

} // namespace

static void placeInUnit(Witness &Proof, Code &Device) {
  Proof.Source = Device.job().Path;
  Proof.Defines = Device.flags().Defines;
  std::erase_if(Proof.Defines,
                [](StringRef Each) { return Each.starts_with("__"); });
  for (const SourceFile *Each : Device.facts().Files)
    if (StringRef Folder = llvm::sys::path::parent_path(Each->path());
        !llvm::is_contained(Proof.HeaderFolders, Folder))
      Proof.HeaderFolders.push_back(Folder.str());
}

void UnitVerdicts::judge(Code &Device, Arch Target,
                         const KernelInstance &Instance,
                         const KernelLaunch &Launch) {
  uint64_t Key = llvm::hash_combine(Instance.Key, Launch.hash(),
                                    Launch.Where.File, Launch.Where.Begin);
  if (!Seen.insert(Key).second)
    return;
  std::shared_ptr<const void> &Kept = Device.verdictOn(Key);
  if (!Kept) {
    auto Fresh = std::make_shared<Verdict>();
    Launched Judged(Device, Target, Instance, Launch);
    for (auto [Each, Own] : llvm::zip(AllChecks, Fresh->Found))
      if (Instance.IsKernel || Each->TakesHelpers)
        Each->Run(Judged, Own);
    if (Judged.generous().isExhausted())
      Judged.leaveUnjudged({}, "it takes more steps than a kernel gets");
    Fresh->WhyUnjudged = std::move(Judged.WhyUnjudged);
    Kept = std::move(Fresh);
  }
  const auto &Known = *static_cast<const Verdict *>(Kept.get());
  for (auto [All, Own] : llvm::zip(Found, Known.Found))
    for (const Finding &Each : Own)
      if (std::optional<Witness> &Proof = All.emplace_back(Each).Proof)
        placeInUnit(*Proof, Device);
  if (Instance.IsKernel && !Launch.Where &&
      !llvm::all_of(Known.Found, std::mem_fn(&Findings::value_type::empty)))
    Device.facts().UnlaunchedKernels.push_back(Instance.Spelling.str());
  if (Instance.IsKernel && Instance.Form->Where && !Known.WhyUnjudged.empty())
    Device.facts().Subjects.push_back(
        {Subject::Kind::Kernel, Instance.Form->Where, Known.WhyUnjudged});
}

UnitVerdicts::UnitVerdicts(Code &In) {
  if (In.flags().Lang != Language::Cuda || !In.hasKernelsToJudge())
    return;
  SmallVector<StringRef> Words;
  SmallVector<const Check *> Wanted;
  for (const Check *Each : AllChecks)
    if (llvm::any_of(Each->Words, [&](StringRef Word) {
          return !In.kernelFilesMentioning(Word).empty();
        })) {
      Wanted.push_back(Each);
      if (Each == &SharedRaces || Each == &DivergentBarriers)
        llvm::append_range(Words, Each->Words);
    }
  for (Arch Target : Wanted.empty()
                         ? SmallVector<Arch>()
                         : In.archsShowing(Words, /*OnlyForKernels=*/true)) {
    Code &Device = In.kernelPass(Target);
    SmallVector<uint32_t> Suspects, InHelpers;
    for (const Check *Each : Wanted)
      Each->FindSuspects(Device, Each->TakesHelpers ? InHelpers : Suspects);
    for (const KernelInstance &Each :
         Device.kernelsLeadingTo(Suspects, InHelpers)) {
      for (const KernelLaunch &Launch : Each.Launches)
        judge(Device, Target, Each, Launch);
      if (Each.Launches.empty())
        judge(Device, Target, Each, {});
    }
  }
}

std::vector<Finding> findingsOf(const Check &Wanted, Code &In) {
  return std::move(
      In.get<UnitVerdicts>().Found[llvm::find(AllChecks, &Wanted) - AllChecks]);
}

void askForLaunches(RuleContext &Context) {
  for (const Unit &Each : Context.Sources.Units)
    for (const std::string &Kernel : Each.UnlaunchedKernels)
      Context.Wanted.askForMentions(Kernel);
}

} // namespace cudalint::kernels
