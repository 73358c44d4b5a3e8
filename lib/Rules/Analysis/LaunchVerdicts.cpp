#include "Analysis/LaunchVerdicts.h"
#include "Analysis/Checkpoints.h"
#include "Analysis/LaterChecks.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

using Verdict = LaunchVerdict::Kind;

/// A longer chain of callers is shown by its ends.
static constexpr size_t MaxCallerNotes = 3;
/// Fewer launches do not show how a file is meant to be checked.
static constexpr size_t MinLaunchesOfHabit = 3;

namespace {

struct Judgement {
  Verdict Result = Verdict::Checked;
  std::vector<Note> Notes;
};

class Judge {
public:
  Judge(const CallGraph &Calls, RuleContext &Context, Span Supposed = {})
      : Calls(Calls), Flow(Calls, Context.Options, Supposed),
        Later(Context, Calls, Flow, Tests) {}

  bool isChecked(const LaunchVerdict::Expansion &Each) {
    return judge(Each.In, Flow.follow(Each.In, Each.Node)).Result !=
           Verdict::Unchecked;
  }

  /// Adds the verdicts on the launches that \p Verdicts does not have yet.
  void judgeNew(std::map<Span, LaunchVerdict> &Verdicts, const Focus &Wanted) {
    addVerdicts(Verdicts, Wanted, /*OfStopgaps=*/false);
    addVerdicts(Verdicts, Wanted, /*OfStopgaps=*/true);
  }

private:
  using FunctionPair = std::pair<const Function *, const Function *>;

  /// By itself, a header lacks the macros that its includers give it, and so
  /// does a source in a build that has CUDA turned off.
  static bool isStopgap(const Unit &In, const Launch &Facts) {
    return isHeaderFile(In.Files.front()->path()) ||
           (!In.IsCuda && Facts.Where.text().contains("<<<"));
  }

  void addVerdicts(std::map<Span, LaunchVerdict> &Verdicts, const Focus &Wanted,
                   bool OfStopgaps) {
    std::map<Span, LaunchVerdict> Fresh;
    for (const Function *Body : Calls.functions()) {
      for (auto [Index, Node] : llvm::enumerate(Body->Nodes)) {
        if (Node.Does != FlowNode::Kind::Launch)
          continue;
        const Launch &Facts = Body->Launches[Node.Operand];
        if (!Verdicts.contains(Facts.Where) &&
            (Wanted.has(Facts.Where) || Wanted.Asked.Habits))
          for (const Unit *In : Calls.unitsWith(*Body))
            if (isStopgap(*In, Facts) == OfStopgaps)
              addExpansion({In, Body}, Index, Facts, Fresh[Facts.Where],
                           Wanted);
      }
    }
    Verdicts.merge(Fresh);
  }

  /// What the direct callers of a function do with an error that it leaves.
  struct Callers {
    bool Exist = false;
    /// A call after which the error is used.
    std::optional<Note> Check;
    /// The notes for a call after which it is lost.
    std::vector<Note> Loss;
    /// The calls whose own functions return with it.
    std::vector<CallSite> HandedOn;
  };

  void addExpansion(Instance In, uint32_t Node, const Launch &Facts,
                    LaunchVerdict &Whole, const Focus &Wanted) {
    Whole.Expansions.push_back({In, &Facts, Node});
    if (Facts.Next && Flow.isCheck(In, Node, *Facts.Next))
      Whole.Example = Whole.Expansions.back();
    if (!Wanted.has(Facts.Where))
      return;
    Fate After = Flow.follow(In, Node);
    Whole.IsCleared |= After.IsCleared;
    Judgement Here = judge(In, After);
    if (Here.Result == Verdict::Unchecked && Wanted.isWhole() &&
        !After.IsCleared)
      Whole.MayBeReadLater |=
          After.MayBeRead || (!After.Loss && Later.mayReadAfter(*In.Body));
    if (Here.Result == Verdict::Unchecked && !After.Loss &&
        llvm::is_contained(In.In->WithSkippedCallers, In.Body->Where) &&
        Calls.callersOf(*In.Body).empty())
      Whole.MayBeReadLater = Whole.LacksCallers = true;
    if (Here.Result == Verdict::Unchecked) {
      auto [Reads, IsForC] = kindsOfCallers(*In.Body);
      Whole.HasReadingCaller |= Reads && After.Return;
      Whole.HasCallerForC |= IsForC;
    }
    if (Here.Result > Whole.Result) {
      Whole.Result = Here.Result;
      Whole.Notes = std::move(Here.Notes);
    }
  }

  /// Whether some reads the error after its call, and whether some has C
  /// linkage.
  std::pair<bool, bool> kindsOfCallers(const Function &Callee) {
    auto [Known, IsNew] = KindsOfCallers.try_emplace(&Callee);
    if (IsNew)
      for (const CallSite &Site : Calls.callersOf(Callee)) {
        Known->second.first |= Flow.follow(Site.Caller, Site.Node).isSeen();
        Known->second.second |= Site.Caller.Body->HasCLinkage;
      }
    return Known->second;
  }

  Judgement judge(Instance In, const Fate &After) {
    if (After.isAlwaysSeen())
      return After.IsUsed ? Judgement() : judgeReturned(In);
    // Nobody forgot a check here: the code leaves them to Thrust.
    if (After.MeetsThrust && !After.Loss)
      return {};
    Judgement Result{Verdict::Unchecked};
    if (After.Return && !After.Loss)
      Result = judgeCallers(*In.Body);
    std::vector<Note> Local;
    if (After.FalseCheck && Result.Result == Verdict::Unchecked)
      Local.push_back(*After.FalseCheck);
    if (After.Loss)
      Local.push_back(*After.Loss);
    else if (After.Return && (After.isSeen() || Result.Notes.empty()))
      Local.push_back(
          {After.Return->Where,
           quoted(*In.Body) + " returns here without reading the last error"});
    Result.Notes.insert(Result.Notes.begin(), Local.begin(), Local.end());
    return Result;
  }

  /// A returned error is lost if all callers are known, and each drops it.
  Judgement judgeReturned(Instance In) {
    if (!In.Body->IsLocal && !In.In->hasMain())
      return {};
    std::vector<CallSite> Sites = Calls.callersOf(*In.Body);
    if (Sites.empty() || llvm::any_of(Sites, [](const CallSite &Site) {
          return Site.call().Result != Call::Use::Dropped;
        }))
      return {};
    return {
        Verdict::Unchecked,
        {{Sites.front().call().Where,
          quoted(*In.Body) + " returns the error, and it is dropped here"}}};
  }

  static std::string quoted(const Function &Body) {
    // A lambda's name ends in its offset.
    auto [Name, Offset] = StringRef(Body.Name).split('@');
    // A macro from an absent header may make the name.
    if (Name.empty())
      return "the function";
    bool IsMethod = !Body.Class.empty() && Offset.empty();
    return "'" + (IsMethod ? Body.Class + "::" : "") + Name.str() + "'";
  }

  static Note noteCall(const CallSite &Site, const Function &Callee) {
    return {Site.call().Where, quoted(*Site.Caller.Body) + " calls " +
                                   quoted(Callee) +
                                   " here, and does not check after it"};
  }

  /// The words between a call's name and its arguments.
  static SmallVector<StringRef> templateWords(const Call &Made) {
    SmallVector<StringRef> Words;
    StringRef Rest =
        Made.Where ? Made.Where.File->contents().substr(Made.Where.End) : "";
    if (Rest.starts_with("<"))
      llvm::SplitString(Rest.split('(').first, Words, "<>,: \t\r\n");
    return Words;
  }

  /// The method whose class is still to be chosen by the callers of \p Site.
  static const Function *pickedAbove(const CallSite &Site,
                                     const Function &Callee,
                                     const Function *Picked) {
    const Call &Made = Site.call();
    if (Picked)
      return llvm::is_contained(templateWords(Made), Picked->Class) ? nullptr
                                                                    : Picked;
    return Made.How == Call::Kind::Member && !Made.IsReceiverKnown ? &Callee
                                                                   : nullptr;
  }

  /// A template has one graph, but `dispatch<A>()` does not lead to `B::run`.
  bool picksAnother(const Call &Made, const Function &Picked) {
    SmallVector<StringRef> Words = templateWords(Made);
    if (Words.empty() || llvm::is_contained(Words, Picked.Class))
      return false;
    if (Methods.empty())
      for (const Function *Each : Calls.functions())
        Methods.insert({Each->Class, Each->Name});
    return llvm::any_of(Words, [&](StringRef Word) {
      return Methods.contains({Word, Picked.Name});
    });
  }

  /// Searches upwards, breadth first, for a chain of callers that never checks.
  Judgement judgeCallers(const Function &Launcher) {
    struct Step {
      const Function *Body;
      size_t Callee;
      Note Reached;
      /// The method on the way that a template's argument picks, if any.
      const Function *Picked = nullptr;
    };
    std::vector<Step> Steps = {{&Launcher, 0, {}}};
    llvm::DenseSet<FunctionPair> Seen = {{&Launcher, nullptr}};
    std::optional<Note> Check;
    // A caller that gets no code counts only if no other checks.
    std::vector<Note> ToUnused;
    for (size_t At = 0; At < Steps.size(); ++At) {
      const Function &Body = *Steps[At].Body;
      const Callers &Above = callersOf(Body, Steps[At].Picked);
      if (!Above.Exist || !Above.Loss.empty()) {
        std::vector<Note> Path;
        for (size_t Back = At; Back; Back = Steps[Back].Callee)
          Path.insert(Path.begin(), Steps[Back].Reached);
        if (Path.size() > MaxCallerNotes)
          Path.erase(Path.begin() + MaxCallerNotes - 1, Path.end() - 1);
        llvm::append_range(Path, Above.Loss);
        if (Above.Exist || !Body.IsDiscardable ||
            StringRef(Body.Name).contains('@'))
          return {Verdict::Unchecked, std::move(Path)};
        if (ToUnused.empty())
          ToUnused = std::move(Path);
      }
      Check = Check ? Check : Above.Check;
      for (const CallSite &Site : Above.HandedOn) {
        const Function *Picked = pickedAbove(Site, Body, Steps[At].Picked);
        if (Seen.insert({Site.Caller.Body, Picked}).second)
          Steps.push_back({Site.Caller.Body, At, noteCall(Site, Body), Picked});
      }
    }
    if (!Check)
      return {Verdict::Unchecked, std::move(ToUnused)};
    return {Verdict::CheckedByCallers, {*Check}};
  }

  /// The call that the function is passed to, if no definition is found for it.
  /// Code that is not the project's, such as a Python module's table, will call
  /// the function and not check.
  const Call *unresolvedTaker(const CallSite &Site) const {
    const Call &Made = Site.call();
    if (Made.How != Call::Kind::Passed || Made.Outer == NoIndex)
      return nullptr;
    const Call &Taker = Site.Caller.Body->Calls[Made.Outer];
    bool IsAlgorithm = Taker.Qualifier == "std" && Taker.Name != "thread" &&
                       Taker.Name != "async";
    return !IsAlgorithm && !Taker.isThroughVariable() &&
                   Calls.resolve(Site.Caller, Taker).Targets.empty()
               ? &Taker
               : nullptr;
  }

  /// For a call that does not resolve, since several functions fit it.
  bool mayMeanChecker(const CallSite &Site, const Call &Taker) {
    return llvm::any_of(
        Calls.candidates(*Site.Caller.Body, Taker), [&](const Function *Each) {
          return Each->Class.empty() && !Each->IsLocal &&
                 Flow.follow({Calls.unitsWith(*Each).front(), Each}, 0)
                     .isSeen();
        });
  }

  bool checksOnEntry(const Function &Body) {
    return Flow.follow({Calls.unitsWith(Body).front(), &Body}, 0)
        .isAlwaysSeen();
  }

  /// `Base::run(); check();` in the `run` of a mixin stands between the method
  /// and the calls whose class is not known.
  void dropCallsPastMixin(const Function &Callee,
                          std::vector<CallSite> &Sites) {
    auto IsGuessed = [](const CallSite &Site) {
      return Site.call().How == Call::Kind::Member &&
             !Site.call().IsReceiverKnown;
    };
    auto IsMixin = [&](const CallSite &Site) {
      return IsGuessed(Site) && Site.Caller.Body->Name == Callee.Name &&
             Flow.follow(Site.Caller, Site.Node).isAlwaysSeen();
    };
    if (llvm::any_of(Sites, IsMixin))
      std::erase_if(Sites, [&](const CallSite &Site) {
        return IsGuessed(Site) && !IsMixin(Site);
      });
  }

  const Callers &callersOf(const Function &Callee, const Function *Picked) {
    auto [Entry, IsNew] = KnownCallers.try_emplace({&Callee, Picked});
    Callers &Result = Entry->second;
    if (!IsNew || (Callee.Name == "main" && Callee.Scope.empty()))
      return Result;
    std::vector<CallSite> Sites = Calls.callersOf(Callee);
    // A test compares the results, so only the product's callers must check.
    auto IsInTest = [&](const CallSite &Site) {
      return Tests.contains(*Site.Caller.In);
    };
    if (!llvm::all_of(Sites, IsInTest))
      std::erase_if(Sites, IsInTest);
    dropCallsPastMixin(Callee, Sites);
    for (const CallSite &Site : Sites) {
      Result.Exist |= Site.Caller.Body->Where != Callee.Where;
      if (Picked && picksAnother(Site.call(), *Picked))
        continue;
      if (const Call *Taker = unresolvedTaker(Site)) {
        if (mayMeanChecker(Site, *Taker)) {
          Result.Check = {Site.call().Where, "it is handed on here"};
          continue;
        }
        Result.Loss = {
            {Site.call().Where,
             quoted(Callee) + " is handed to code outside the project here"}};
        break;
      }
      Fate After = Flow.follow(Site.Caller, Site.Node);
      // Each round of the caller's loop starts by checking the one before.
      if (After.isSeen() && !After.isAlwaysSeen() && checksOnEntry(Callee))
        After = {.IsUsed = true};
      if (After.Loss) {
        Result.Loss = {noteCall(Site, Callee), *After.Loss};
        break;
      }
      if (After.Return)
        Result.HandedOn.push_back(Site);
      if (After.isSeen() && !Result.Check)
        Result.Check = {Site.call().Where,
                        quoted(*Site.Caller.Body) + " checks after this call"};
    }
    return Result;
  }

  const CallGraph &Calls;
  ErrorFlow Flow;
  std::map<FunctionPair, Callers> KnownCallers;
  llvm::DenseMap<const Function *, std::pair<bool, bool>> KindsOfCallers;
  /// Each function's class and name, once they are asked for.
  llvm::DenseSet<std::pair<StringRef, StringRef>> Methods;
  TestUnits Tests;
  LaterChecks Later;
};

} // namespace

/// Where most launches of a file are left to the program's checkpoints, that is
/// its design. Among launches that are checked on every path, it is a slip.
static void acceptCheckpoints(RuleContext &Context,
                              ArrayRef<LaunchVerdict *> OfFile) {
  using Outcome = Checkpoints::Outcome;
  if (OfFile.size() < MinLaunchesOfHabit)
    return;
  size_t Sure = 0;
  SmallVector<LaunchVerdict *> Read, Unreached;
  for (LaunchVerdict *Each : OfFile) {
    Sure += Each->Result == Verdict::CheckedByCallers;
    if (Each->Result != Verdict::Unchecked || Each->IsCleared)
      continue;
    Outcome Worst = Outcome::Unreached;
    for (const LaunchVerdict::Expansion &Expanded : Each->Expansions)
      Worst =
          std::max(Worst, Context.get<Checkpoints>().above(*Expanded.In.Body));
    if (Worst != Outcome::Lost)
      (Worst == Outcome::Read ? Read : Unreached).push_back(Each);
  }
  auto IsHabit = [&](size_t Count) {
    return Count >= MinLaunchesOfHabit &&
           Count * 2 > OfFile.size() - Unreached.size();
  };
  // A function that nothing calls yet will be checked as its neighbours are.
  if (!IsHabit(Sure + Read.size()))
    return;
  if (IsHabit(Read.size()))
    llvm::append_range(Unreached, Read);
  for (LaunchVerdict *Each : Unreached) {
    Each->Result = Verdict::CheckedByCallers;
    Each->Notes.clear();
  }
}

LaunchVerdicts::LaunchVerdicts(RuleContext &Context) {
  // A launch is judged in the default build if it is there: a switch that only
  // takes its check away is the user's choice.
  ArrayRef<const Unit *> Default = Context.Sources.DefaultUnits;
  if (Default.size() < Context.Sources.Units.size()) {
    CallGraph DefaultCalls(Context, Default);
    Judge(DefaultCalls, Context).judgeNew(Verdicts, Context.Wanted);
    std::erase_if(Verdicts,
                  [](const auto &Each) { return Each.second.LacksCallers; });
  }
  Judge(Context.get<CallGraph>(), Context).judgeNew(Verdicts, Context.Wanted);
  llvm::MapVector<const SourceFile *, std::vector<LaunchVerdict *>> ByFile;
  for (auto &[Where, Each] : Verdicts)
    ByFile[Where.File].push_back(&Each);
  for (const auto &[File, OfFile] : ByFile)
    acceptCheckpoints(Context, OfFile);
}

std::vector<const LaunchVerdict *>
checkedSupposing(RuleContext &Context, Span Supposed,
                 ArrayRef<const LaunchVerdict *> Unchecked) {
  Judge Again(Context.get<CallGraph>(), Context, Supposed);
  std::vector<const LaunchVerdict *> Checked;
  for (const LaunchVerdict *Launch : Unchecked)
    if (llvm::all_of(Launch->Expansions,
                     [&](const auto &Each) { return Again.isChecked(Each); }))
      Checked.push_back(Launch);
  return Checked;
}

} // namespace cudalint
