#include "Device/DeviceCode.h"
#include "Device/KernelBudget.h"
#include "llvm/ADT/MapVector.h"

namespace cudalint {

using namespace syntax;

/// Of one kernel in one unit. Most templates are instantiated for a table of
/// sizes, and are alike for all.
static constexpr size_t MaxInstantiations = 8;
/// Of one instantiation in one unit.
static constexpr size_t MaxLaunches = 4;
/// A kernel that needs more tokens than this, with its helpers, is read only
/// with its parameters as symbols. That form is the same in every unit.
static constexpr size_t MaxInstantiatedTokens = 16'000;
/// One that needs more than this is not read. Clang would take seconds.
static constexpr size_t MaxTokens = 100'000;
/// With their steps, some 50 MB.
static constexpr size_t MaxKeptValues = 150'000;

Prelude &KernelStore::prelude() {
  return Builtin ? *Builtin : Builtin.emplace(Files);
}

std::optional<std::shared_ptr<const Kernel>>
KernelStore::find(uint64_t Key) const {
  auto Known = Forms.find(Key);
  return Known == Forms.end() ? std::nullopt : std::optional(Known->second);
}

void KernelStore::add(uint64_t Key, std::shared_ptr<const Kernel> Form) {
  Size += Form ? Form->Values.size() : 1;
  if (Size > MaxKeptValues) {
    Forms.clear();
    Size = 0;
  }
  Forms[Key] = std::move(Form);
}

static llvm::SetVector<const Routine *>
kernelsUsing(Code &In, ArrayRef<uint32_t> Tokens) {
  llvm::SetVector<const Routine *> Kernels;
  SmallVector<const Routine *> Hosts;
  forEachUser(
      In.tree(), Tokens,
      [&](const Decl &User) {
        const auto *Function = as<Routine>(&User);
        if (!Function)
          return !User.has(Instantiation);
        Function = &definitionOf(*Function);
        unsigned Specifiers = specifiersOf(*Function);
        bool IsHelper =
            !(Specifiers & Global) && (Specifiers & (Device | UnknownMacro));
        if ((Specifiers & Global) && !Function->Definition.empty())
          Kernels.insert(Function);
        else if (!IsHelper)
          Hosts.push_back(Function);
        return IsHelper;
      },
      [&](uint32_t At) { return In.mayServeKernels(In.source().fileAt(At)); });
  // Host code may hand a functor to a kernel that is a template.
  for (const LaunchSite &Site :
       Hosts.empty() ? ArrayRef<LaunchSite>() : In.launches())
    if (llvm::is_contained(Hosts, enclosingFunction(*Site.Whole)))
      for (const Callee &Each : Site.kernels(In.frame()))
        if (Each.Function->Template && !Each.Function->Definition.empty())
          Kernels.insert(Each.Function);
  return Kernels;
}

Pieces &DeviceCode::pieces() {
  return Declared ? *Declared : Declared.emplace(In.tree(), &Store.prelude());
}

std::optional<Slice> DeviceCode::sliceOf(const Routine &Function) {
  Slice Own(pieces(), Store.prelude(), MaxTokens);
  Own.add(*as<Declaration>(Function.Parent));
  if (Own.size() <= MaxTokens)
    return Own;
  if (Span Where =
          specifiersOf(Function) & Global ? In.place(Function) : Span())
    In.facts().Subjects.push_back({Subject::Kind::Kernel, Where,
                                   "it leans on more code than a kernel gets"});
  return std::nullopt;
}

Needs DeviceCode::needsOf(ArrayRef<const Routine *> Functions) {
  Slice All(pieces(), Store.prelude());
  bool HasAny = false;
  for (const Routine *Each : Functions) {
    std::optional<Slice> Own =
        as<Declaration>(Each->Parent) ? sliceOf(*Each) : std::nullopt;
    if (!Own)
      continue;
    HasAny = true;
    All.add(*as<Declaration>(Each->Parent));
    if (Each->has(Global) && Each->isTemplated() &&
        Own->size() <= MaxInstantiatedTokens)
      for (const FunctionInstance &Use : In.instances().of(*Each))
        All.addWordsOf(spellInstantiation(*Each, Use.In));
  }
  return HasAny ? cudalint::needsOf(All, pieces(), In, Store.Macros) : Needs();
}

/// The kernel as the host pass has it; null if only \p Device has it.
static const Routine *twinOnHost(const Routine &Function, Code &Device) {
  const Tree &Host = Device.hostPass().tree();
  for (const Decl *Each : Host.declared(Function.Spelling))
    if (const auto *Twin = as<Routine>(Each);
        Twin && !Twin->Definition.empty() &&
        Host.Tokens.fingerprint({Twin->At, Twin->At + 1}) ==
            Device.tokens().fingerprint({Function.At, Function.At + 1}))
      return Twin;
  return nullptr;
}

/// A block that all launches have holds for an instantiation whose own launch
/// was not found, too.
static void addCommonBlock(Code &In, const Routine &Kernel,
                           KernelInstance &Into) {
  std::optional<KernelLaunch> Common;
  for (const LaunchSite &Site : In.launches()) {
    if (!Site.Kernel ||
        !In.tokens().mentions(Kernel.Spelling, Site.Kernel->Tokens))
      continue;
    KernelLaunch Own{.Where = Site.Where,
                     .Block = Site.launchableBlock(In.frame())};
    if (llvm::is_contained(Own.Block, std::nullopt) ||
        (Common && Common->Block != Own.Block))
      return;
    Common = Common.value_or(Own);
  }
  if (Common)
    Into.Launches.push_back(std::move(*Common));
}

static void addLaunchElsewhere(const SourceJob &Job, KernelInstance &Into) {
  for (const auto &[Kernel, Where, Block] : Job.LaunchesElsewhere)
    if (Kernel == Into.Spelling)
      Into.Launches.push_back(
          {.Where = Where, .Block = {Block[0], Block[1], Block[2]}});
}

void DeviceCode::addInstances(const Routine &Function,
                              std::vector<Wanted> &Into) {
  std::optional<Slice> Own = sliceOf(Function);
  if (!Own)
    return;
  bool IsKernel = specifiersOf(Function) & Global;
  bool IsInstantiated =
      Function.isTemplated() && Own->size() <= MaxInstantiatedTokens;
  llvm::MapVector<std::string, SmallVector<const FunctionInstance *, 1>,
                  std::map<std::string, unsigned>>
      Uses;
  // It is the host pass that launches, so all device passes share that work.
  const Routine *Twin = IsKernel ? twinOnHost(Function, In) : nullptr;
  bool IsLaunchedByHost = Twin && !In.hostPass().instances().of(*Twin).empty();
  Code &Launching = IsLaunchedByHost ? In.hostPass() : In;
  const Routine &Launched = IsLaunchedByHost ? *Twin : Function;
  if (IsKernel)
    for (const FunctionInstance &Each : Launching.instances().of(Launched))
      Uses[IsInstantiated ? spellInstantiation(Launched, Each.In) : ""]
          .push_back(&Each);
  // What is left out is seen with its parameters as symbols.
  if (Uses.empty() || Uses.size() > MaxInstantiations)
    Uses.try_emplace("");
  uint64_t OwnKey = keyOf(*Own);
  size_t Count = 0;
  for (const auto &[Instantiation, Sites] : Uses) {
    if (!Instantiation.empty() && ++Count > MaxInstantiations)
      continue;
    KernelInstance Result;
    Result.IsKernel = IsKernel;
    Result.IsCompiled = IsKernel && !Function.isTemplated();
    Result.Name = Function.isTemplated() || !IsKernel
                      ? Instantiation
                      : spellInstantiation(Function, In.frame());
    llvm::SmallDenseSet<uint64_t> Seen;
    for (const FunctionInstance *Each : Sites) {
      Result.IsCompiled |= Each->IsCompiled;
      // Template arguments that are left as symbols do not match one launch.
      if (!Each->MayRun || Result.Launches.size() == MaxLaunches ||
          (Function.isTemplated() && Instantiation.empty() && Uses.size() > 1))
        continue;
      if (KernelLaunch Launch = launchOf(Launching, *Each);
          Launch.Where && Seen.insert(Launch.hash() >> 1).second)
        Result.Launches.push_back(std::move(Launch));
    }
    Result.Spelling = Function.Spelling;
    if (IsKernel && Result.Launches.empty() && !Instantiation.empty())
      addCommonBlock(Launching, Launched, Result);
    if (IsKernel && Result.Launches.empty())
      addLaunchElsewhere(In.job(), Result);
    Result.Key = OwnKey;
    if (!Instantiation.empty()) {
      Slice WithArguments = *Own;
      WithArguments.addWordsOf(Instantiation);
      Result.Key =
          combine(keyOf(WithArguments), llvm::xxh3_64bits(Instantiation));
    }
    Into.push_back({{&Function, Instantiation}, std::move(Result)});
  }
}

/// A form has places in it, so the key has the places of the text too.
uint64_t DeviceCode::keyOf(const Slice &Needed) {
  uint64_t Key = 0;
  for (const Declaration *Each : Needed.declarations())
    Key = combine(Key, pieces().of(*Each).Fingerprint);
  return Key;
}

void DeviceCode::lower(std::vector<Wanted> &All) {
  Slice Together(pieces(), Store.prelude());
  std::vector<KernelRequest> Requests;
  std::vector<Wanted *> Missing;
  for (Wanted &Each : All) {
    if (auto Known = Store.find(Each.Result.Key)) {
      Each.Result.Form = *Known;
      continue;
    }
    Together.add(*as<Declaration>(Each.Request.Function->Parent));
    Together.addWordsOf(Each.Request.Instantiation);
    Requests.push_back(Each.Request);
    Missing.push_back(&Each);
  }
  if (!Requests.empty() && !In.job().SparesClang)
    for (auto [Each, Form] :
         llvm::zip(Missing, lowerKernels(In, Together.write(), Requests)))
      Store.add(Each->Result.Key, Each->Result.Form = Form);
}

void DeviceCode::noteOutcome(const Wanted &Done) {
  const Routine &Function = *Done.Request.Function;
  const Kernel *Form = Done.Result.Form.get();
  Span Where = In.place(Function);
  if (!Where || !(specifiersOf(Function) & Global))
    return;
  std::string Problem = Form ? Form->Problem : "Clang cannot read this kernel";
  In.facts().Subjects.push_back({Subject::Kind::Kernel, Where, Problem});
  if (!Form && Function.body())
    In.facts().Gaps.push_back(Gap::at(Where, Problem));
}

static void findHelpers(ArrayRef<Kernel::Step> Steps, std::set<Span> &Found) {
  for (const Kernel::Step &Each : Steps) {
    if (Each.Does == Kernel::Step::Kind::Helper)
      Found.insert(Each.Other);
    findHelpers(Each.Body, Found);
    findHelpers(Each.Else, Found);
  }
}

std::vector<KernelInstance>
DeviceCode::kernelsLeadingTo(ArrayRef<uint32_t> Tokens,
                             ArrayRef<uint32_t> EvenInHelpers) {
  std::vector<KernelInstance> Lowered;
  std::set<Span> Called;
  auto Add = [&](ArrayRef<const Routine *> Functions) {
    if (Functions.empty())
      return;
    std::vector<Wanted> All;
    for (const Routine *Each : Functions)
      if (as<Declaration>(Each->Parent) && KernelBudget::allows(In, *Each))
        addInstances(*Each, All);
    lower(All);
    for (Wanted &Each : All) {
      noteOutcome(Each);
      if (Each.Result.Form)
        findHelpers(Lowered.emplace_back(std::move(Each.Result)).Form->Steps,
                    Called);
    }
  };
  Add(kernelsUsing(In, llvm::to_vector(
                           llvm::concat<const uint32_t>(Tokens, EvenInHelpers)))
          .getArrayRef());
  llvm::SetVector<const Routine *> Helpers;
  for (uint32_t At : EvenInHelpers)
    if (const Routine *Holder = In.tree().functionAt(At);
        Holder && !(specifiersOf(*Holder) & Global) &&
        (specifiersOf(*Holder) & (Device | UnknownMacro)) &&
        !Called.contains(In.place(*Holder)))
      Helpers.insert(Holder);
  Add(Helpers.getArrayRef());
  return Lowered;
}

} // namespace cudalint
