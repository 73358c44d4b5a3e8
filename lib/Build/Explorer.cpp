#include "cudalint/Build/Explorer.h"
#include "VariantRuns.h"
#include "cudalint/Core/Strings.h"
#include <deque>

namespace cudalint {

/// Runs of one build file for one toolkit; well above what large projects need.
static constexpr size_t MaxRuns = 1500;
/// What those runs may charge together: some seconds of work.
static constexpr size_t MaxCost = 10'000'000;
/// Past so many makefiles, those that cannot be explored in full get less.
static constexpr size_t MaxWholeBudgets = 8;
static constexpr size_t MaxShares = 8;
/// Switches that turn CUDA on, under each of which all others are tried again.
static constexpr size_t MaxCudaSwitches = 2;
/// Less work than this is done sooner than workers are started.
static constexpr size_t MinSharedCost = 100'000;

namespace {

/// Explores one build file for one toolkit.
class Explorer {
public:
  Explorer(const BuildOptions &Options, const Toolkit &Nvcc, Evaluator Evaluate,
           FileStore *Files, Build &Result)
      : Options(Options), Nvcc(Nvcc),
        Runner(Options, Nvcc, Result.Path, Evaluate), Files(Files),
        Result(Result) {}

  /// Returns whether anything depended on the toolkit.
  bool run() {
    Queue.push_back({{}, {}, {}, std::make_shared<OfferSet>()});
    while (mayGoOn())
      for (std::optional<VariantOutcome> &Ahead : runAhead()) {
        if (!mayGoOn())
          break;
        Plan Next = std::move(Queue.front());
        Queue.pop_front();
        VariantOutcome Outcome = Ahead && !Ahead->Met.HasLearnt
                                     ? std::move(*Ahead)
                                     : Runner.run(requestFor(Next));
        bool AreOthersOutdated = Outcome.Met.HasLearnt;
        adopt(std::move(Next), std::move(Outcome));
        Window = AreOthersOutdated && Runs > 1 ? 1 : Window + 1;
        if (AreOthersOutdated)
          break;
      }
    Result.HasUnreadVariants |= !Queue.empty();
    if (!Queue.empty())
      Result.Gaps.insert({Result.Path, 1,
                          "only the first " + std::to_string(Runs) +
                              " variants of this build were read"});
    for (Configuration &Variant : Result.Configurations)
      for (Assumption &Assumed : Variant.Assumptions)
        Assumed.NamesMachine |= !Assumed.IsGoal && Menus.contains(Assumed.Name);
    return UsedToolkit;
  }

private:
  using OfferSet = std::set<std::pair<std::string, std::string>>;

  struct Plan {
    std::vector<Assumption> Assumptions;
    std::optional<size_t> Parent;
    std::set<Span> ParentFailures;
    /// The offers that some run has taken up, so each is tried only once.
    std::shared_ptr<OfferSet> Taken;
  };

  bool mayGoOn() const {
    return !Queue.empty() && Runs < MaxRuns && Cost < Budget;
  }

  const Configuration *parentOf(const Plan &Each) const {
    return Each.Parent ? &Result.Configurations[*Each.Parent] : nullptr;
  }

  VariantRequest requestFor(const Plan &Each) const {
    return {Each.Assumptions, parentOf(Each)};
  }

  /// For the first plans in the queue, what workers have made of them.
  std::vector<std::optional<VariantOutcome>> runAhead() const {
    size_t Usual = Runs ? Cost / Runs + 1 : 1;
    size_t Count = std::min({Queue.size(), Window, MaxRuns - Runs,
                             (Budget - Cost) / Usual + Options.Jobs});
    if (!Files || Options.Jobs < 2 || Count < 2 ||
        Count * Usual < MinSharedCost)
      return {std::nullopt};
    std::vector<VariantRequest> Requests;
    for (size_t At = 0; At < Count; ++At)
      Requests.push_back(requestFor(Queue[At]));
    return Runner.runApart(Requests, *Files);
  }

  void merge(Build Seen) {
    Result.Files.merge(Seen.Files);
    Result.Gaps.merge(Seen.Gaps);
    Result.OtherPrograms.merge(Seen.OtherPrograms);
    Result.HasGuesses |= Seen.HasGuesses;
    Scenario Into(Options, Nvcc, {}, Result);
    for (const SourceFile *Each : Seen.Scripts)
      Into.addScript(*Each);
    for (Sighting &Each : Seen.Sightings)
      Into.observe(std::move(Each));
  }

  void adopt(Plan Current, VariantOutcome Outcome) {
    Scenario::Record &Run = Outcome.Met;
    merge(std::move(Outcome.Seen));
    ++Runs;
    UsedToolkit |= Run.UsedToolkit;
    Cost += Run.Cost;
    Menus.merge(Run.Menus);
    if (!Current.Parent)
      Result.Failures.insert(Run.Failures.begin(), Run.Failures.end());

    bool Fails = Current.Parent &&
                 !std::ranges::includes(Current.ParentFailures, Run.Failures);
    if (!Fails) {
      Current.ParentFailures = std::move(Run.Failures);
      keep(Current, Outcome.Targets);
    }
    if (Options.StartedAt)
      return;
    for (Assumption &Offer : Run.Offers) {
      if (!Current.Taken->emplace(Offer.Name, Offer.Value).second)
        continue;
      Queue.push_back(Current);
      Queue.back().Assumptions.push_back(std::move(Offer));
    }
    if (Runs == 1 && Result.System == BuildSystem::Make &&
        Options.Makefiles > MaxWholeBudgets)
      shareBudget();
    if (AwaitsCuda && !Result.Configurations.empty() &&
        Result.Configurations.back().compilesCuda())
      Budget = MaxCost;
  }

  /// Each test of a framework may include all of its switches. A makefile that
  /// needs only a few shares gets them, once it is seen to compile CUDA.
  void shareBudget() {
    size_t Share = MaxCost * MaxWholeBudgets / Options.Makefiles,
           Needed = Cost * Queue.size();
    AwaitsCuda = Needed <= std::min(MaxCost, Share * MaxShares);
    if (Needed <= Share ||
        (AwaitsCuda && Result.Configurations.back().compilesCuda()))
      return;
    // The default build and one variant are always read.
    Budget = std::max(Share, Cost + 1);
    std::ranges::stable_partition(Queue, [](const Plan &Each) {
      const Assumption &Last = Each.Assumptions.back();
      return containsAnyInsensitive(Last.Name + Last.Value, {"cuda", "gpu"});
    });
  }

  /// Records the run as the parent of its offers, unless it changed nothing.
  void keep(Plan &Current, ArrayRef<VariantOutcome::Output> Targets) {
    const Configuration *Parent = parentOf(Current);
    Configuration Variant{Current.Assumptions, Current.Parent, Nvcc};
    for (const VariantOutcome::Output &Each : Targets)
      Variant.Targets.push_back(
          Each.Own || !Parent ? Each.Own : Parent->Targets[Each.InParent]);
    if (Parent && Parent->Targets == Variant.Targets)
      return;

    // With CUDA off by default, the other switches matter only once it is on.
    if (Variant.compilesCuda() && !hasCudaAbove(Current.Parent) &&
        CudaSwitches++ < MaxCudaSwitches)
      Current.Taken = std::make_shared<OfferSet>();
    Current.Parent = Result.Configurations.size();
    Result.Configurations.push_back(std::move(Variant));
  }

  bool hasCudaAbove(std::optional<size_t> Index) const {
    for (; Index; Index = Result.Configurations[*Index].Parent)
      if (Result.Configurations[*Index].compilesCuda())
        return true;
    return false;
  }

  const BuildOptions &Options;
  const Toolkit &Nvcc;
  VariantRuns Runner;
  FileStore *Files;
  Build &Result;
  std::deque<Plan> Queue;
  std::set<std::string> Menus;
  size_t CudaSwitches = 0;
  size_t Runs = 0, Cost = 0, Budget = MaxCost;
  /// No more runs are risked ahead than have been of use since one was lost.
  size_t Window = MaxRuns;
  bool UsedToolkit = false, AwaitsCuda = false;
};

} // namespace

Build explore(BuildSystem System, StringRef Path, const BuildOptions &Options,
              Evaluator Evaluate, FileStore *Files) {
  Build Result{System, Path.str()};
  Result.Files.insert(Path.str());
  Result.StartedAt = Options.StartedAt;
  for (const Toolkit &Nvcc : llvm::reverse(Options.Toolkits)) {
    bool IsFirst = Result.Configurations.empty();
    if (!Explorer(Options, Nvcc, Evaluate, Files, Result).run() && IsFirst) {
      for (Configuration &Variant : Result.Configurations)
        Variant.Toolkits = Options.Toolkits;
      break;
    }
  }
  return Result;
}

} // namespace cudalint
