#include "cudalint/Build/Explorer.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/MachineNames.h"
#include <deque>

namespace cudalint {

/// Runs of one build file for one toolkit; well above what large projects need.
static constexpr size_t MaxRuns = 1500;
/// What those runs may charge together: some seconds of work.
static constexpr size_t MaxCost = 10'000'000;
/// Switches that turn CUDA on, under each of which all others are tried again.
static constexpr size_t MaxCudaSwitches = 2;

Scenario::Scenario(const BuildOptions &Options, const Toolkit &Nvcc,
                   ArrayRef<Assumption> Assumptions, Build &Result)
    : Options(Options), Nvcc(Nvcc), Assumptions(Assumptions), Result(Result),
      Variables(Options.Variables), System(Options.System) {
  for (const Assumption &Assumed : Assumptions)
    if (Assumed.IsPlatform)
      System = Assumed.Value == "Windows" ? Platform::Windows : Platform::MacOS;
    else if (Assumed.Type == Assumption::Kind::Switch)
      Variables[Assumed.Name] = Assumed.Value;
}

std::optional<Text> Scenario::given(StringRef Name, Span Where) const {
  if (auto Found = Options.Environment.find(Name);
      Found != Options.Environment.end())
    return Text(Found->second).mark(Text::Overridable);
  if (auto Found = Variables.find(Name); Found != Variables.end())
    return Text::derived(Found->second, Where, Text::Overridable);
  return std::nullopt;
}

std::optional<Text> Scenario::getenv(StringRef Name, Span Where) {
  std::optional<Text> Value = given(Name, Where);
  if (!Value)
    offerSwitch(Name, StringRef(&Text::UnknownChar, 1), Where);
  return Value;
}

void Scenario::offerPlatform(Platform Other, Span Where) {
  if (Where && System == Platform::Linux && Other != System)
    Offers.push_back({.Name = "platform",
                      .Value = Other == Platform::Windows ? "Windows" : "macOS",
                      .Where = Where,
                      .IsPlatform = true});
}

void Scenario::offerPlatformsNamedAround(Span Where) {
  if (!Where || !SearchedForPlatforms.insert(Where.File).second)
    return;
  StringRef Contents = Where.File->contents();
  if (containsAny(Contents, {"MINGW", "mingw", "'windows'", "\"windows\""}))
    offerPlatform(Platform::Windows, Where);
  if (containsAny(Contents, {"Darwin", "darwin", "DARWIN", "\"macosx\""}))
    offerPlatform(Platform::MacOS, Where);
}

const Toolkit &Scenario::toolkit() {
  UsedToolkit = true;
  return Nvcc;
}

void Scenario::offerSwitch(StringRef Name, StringRef Value, Span Where,
                           bool IsGoal) {
  if (!IsGoal)
    noteChoice(Name, Value);
  if (!Variables.contains(Name))
    Offers.push_back({Assumption::Kind::Switch, Name.str(), Value.str(), Where,
                      namesMachine(IsGoal ? Value : Name), IsGoal});
}

void Scenario::noteChoice(StringRef Name, StringRef Literal) {
  if (mayNameMachine(Literal))
    Menus.insert(Name);
}

void Scenario::observe(Sighting Seen) {
  if (Seen.Where &&
      std::ranges::find(Result.Sightings, Seen.Where, &Sighting::Where) ==
          Result.Sightings.end())
    Result.Sightings.push_back(std::move(Seen));
}

static Assumption::Kind kindOfCondition(uint8_t Traits, StringRef Against) {
  // A test for nothing, 0 or 1 only asks whether there is a GPU.
  if (Traits & Text::AboutGpu &&
      (Against.find_first_of("23456789") != StringRef::npos ||
       mayNameMachine(Against)))
    return Assumption::Kind::GpuCondition;
  return Traits & Text::AboutToolkit ? Assumption::Kind::ToolkitCondition
                                     : Assumption::Kind::Condition;
}

bool Scenario::decide(StringRef Key, bool Likely, Span Where, uint8_t Traits,
                      StringRef Against) {
  for (const Assumption &Assumed : Assumptions)
    if (Assumed.Type != Assumption::Kind::Switch && Assumed.Name == Key)
      return Assumed.Value == "true";
  Result.HasGuesses = true;
  auto [Answer, IsNew] = Answers.try_emplace(Key, Likely);
  if (!IsNew)
    return Answer->second;
  bool NamesMachine = Traits & Text::Overridable && mayNameMachine(Against);
  Offers.push_back({kindOfCondition(Traits, Against), Key.str(),
                    Likely ? "false" : "true", Where, NamesMachine});
  // One such entry makes a menu of the switch that the value came from.
  if (NamesMachine && !Assumptions.empty() &&
      Assumptions.back().Value == StringRef(&Text::UnknownChar, 1))
    Menus.insert(Assumptions.back().Name);
  return Answer->second;
}

/// Explores one build file for one toolkit.
class Explorer {
public:
  Explorer(const BuildOptions &Options, const Toolkit &Nvcc, Evaluator Evaluate,
           Build &Result)
      : Options(Options), Nvcc(Nvcc), Evaluate(Evaluate), Result(Result) {}

  /// Returns whether anything depended on the toolkit.
  bool run() {
    Queue.push_back({{}, {}, {}, std::make_shared<OfferSet>()});
    size_t Runs = 0;
    for (; !Queue.empty() && Runs < MaxRuns && Cost < MaxCost; ++Runs) {
      Plan Next = std::move(Queue.front());
      Queue.pop_front();
      evaluate(std::move(Next));
    }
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

  void evaluate(Plan Current) {
    Scenario Run(Options, Nvcc, Current.Assumptions, Result);
    std::vector<Target> Targets = Evaluate(Run);
    UsedToolkit |= Run.UsedToolkit;
    Cost += Run.Cost;
    Menus.insert_range(Run.Menus.keys());
    if (!Current.Parent)
      Result.Failures.insert(Run.Failures.begin(), Run.Failures.end());

    bool Fails = Current.Parent &&
                 !std::ranges::includes(Current.ParentFailures, Run.Failures);
    if (!Fails) {
      Current.ParentFailures = std::move(Run.Failures);
      keep(Current, std::move(Targets));
    }
    if (Options.StartedAt)
      return;
    for (Assumption &Offer : Run.Offers) {
      if (!Current.Taken->emplace(Offer.Name, Offer.Value).second)
        continue;
      Queue.push_back(Current);
      Queue.back().Assumptions.push_back(std::move(Offer));
    }
  }

  /// Records the run as the parent of its offers, unless it changed nothing.
  void keep(Plan &Current, std::vector<Target> Targets) {
    const Configuration *Parent =
        Current.Parent ? &Result.Configurations[*Current.Parent] : nullptr;
    llvm::StringMap<std::shared_ptr<const Target>> Inherited;
    if (Parent)
      for (const auto &Output : Parent->Targets)
        Inherited[Output->Name] = Output;

    Configuration Variant{Current.Assumptions, Current.Parent, Nvcc};
    for (Target &Output : Targets) {
      std::shared_ptr<const Target> Same = Inherited.lookup(Output.Name);
      Variant.Targets.push_back(
          Same && *Same == Output
              ? Same
              : std::make_shared<const Target>(std::move(Output)));
    }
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
  Evaluator Evaluate;
  Build &Result;
  std::deque<Plan> Queue;
  llvm::StringSet<> Menus;
  size_t CudaSwitches = 0;
  size_t Cost = 0;
  bool UsedToolkit = false;
};

Build explore(BuildSystem System, StringRef Path, const BuildOptions &Options,
              Evaluator Evaluate) {
  Build Result{System, Path.str()};
  Result.Files.insert(Path.str());
  Result.StartedAt = Options.StartedAt;
  for (const Toolkit &Nvcc : llvm::reverse(Options.Toolkits)) {
    bool IsFirst = Result.Configurations.empty();
    if (!Explorer(Options, Nvcc, Evaluate, Result).run() && IsFirst) {
      for (Configuration &Variant : Result.Configurations)
        Variant.Toolkits = Options.Toolkits;
      break;
    }
  }
  return Result;
}

} // namespace cudalint
