#include "Analysis/Arguments.h"
#include "Analysis/CheckEffects.h"
#include "Analysis/Checkpoints.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Rules/Causes.h"

namespace cudalint {

using namespace syntax;

/// Fewer dropped statuses in a function are reported each in its place.
static constexpr size_t MinFindingsOfCause = 3;

namespace {

struct Excuses {
  /// The first cuBLAS interface returns no status.
  bool UsesFirstCublas = false;
  /// The calls that the code around them excuses.
  std::set<Span> Calls;
  /// The copies that end on the device.
  std::set<Span> Uploads;
};

} // namespace

static bool releases(StringRef Function) {
  return containsAny(
      Function, {"Free", "Destroy", "Release", "Unregister", "Deregister",
                 "Unmap", "Unbind", "Unload", "Close", "Shutdown", "Finalize",
                 "Abort", "Detach", "Disable", "DeviceReset", "ThreadExit"});
}

static bool waits(StringRef Function) {
  return Function.ends_with("Synchronize");
}

static bool selectsDevice(StringRef Function) {
  return isOneOf(Function, {"cudaSetDevice", "cuCtxSetCurrent"});
}

static bool mayBeDropped(StringRef Function) {
  // A query whose answer is dropped is made to flush a queue or clear an error.
  bool HasNoStatus = containsAny(
      Function, {"LastError", "GetError", "ErrorString", "ChannelDesc",
                 "GetStatus", "EventQuery", "StreamQuery"});
  // The results are the same without these.
  bool IsHint = containsAny(Function, {"Profiler", "MemAdvise", "MemPrefetch",
                                       "SetCacheConfig", "SetSharedMemConfig",
                                       "ElapsedTime"});
  // These fail only where the next call fails too.
  bool KeepsBooks =
      Function == "cudaGetDevice" ||
      containsAny(Function,
                  {"GetVersion", "ExchangeStreamCaptureMode", "CtxPopCurrent",
                   "SetStream", "SetMathMode", "SetPointerMode", "GetAttribute",
                   "GetDeviceProperties", "SetMat", "CreateMatDescr"});
  return HasNoStatus || IsHint || KeepsBooks || releases(Function);
}

/// Whether it gets a resource, which a correct program may be refused, or does
/// work whose results are missing if it fails. Other calls only describe, order
/// or ask, and fail for a fault that such a call shows too.
static bool acquiresOrWorks(StringRef Function) {
  // Copies work without pinned memory too.
  if (Function == "cudaHostRegister")
    return false;
  if (containsAny(Function, {"Malloc", "Alloc", "Register", "Memcpy", "Launch",
                             "Open", "ModuleLoad", "CtxCreate", "Instantiate"}))
    return !containsAny(Function, {"Get", "Set"});
  const CudaLibrary *Library = libraryOfFunction(Function);
  if (Library == &runtimeLibrary() || Library == &driverLibrary())
    return false;
  // What is created under a longer name is a description, on the host.
  if (Function.contains("Create"))
    return Function.ends_with("Create") && !Function.contains("LtMat");
  if (Function.ends_with("Vector") || Function.ends_with("Matrix"))
    return true;
  return !containsAny(Function, {"Get", "Set", "Estimate", "ufferSize",
                                 "GroupStart", "CommCount", "CommUserRank"});
}

static bool isSuspect(const Call &Made) {
  return Made.Result == Call::Use::Dropped && Made.How == Call::Kind::Plain &&
         !Made.IsDroppedOnPurpose && libraryOfFunction(Made.Name) &&
         !mayBeDropped(Made.Name);
}

/// Whether the call is in the function's last steps, which `goto` leads to. A
/// label that those steps jump back to starts a loop.
static bool followsExitLabel(const Code &In, const Node &Made,
                             const Routine &Around) {
  const Label *Exit = nullptr;
  uint32_t End = Around.Definition.End;
  for (const Node *Each : Around.body()->Children) {
    const auto *Leap = as<Jump>(Each);
    if (Each->Tokens.End <= Made.At) {
      Exit = as<Label>(Each) ? as<Label>(Each) : Exit;
    } else if (Leap && Leap->Where == Jump::To::Return) {
      End = Leap->At;
      break;
    }
  }
  return Exit && llvm::none_of(In.tokens().find("goto", {Exit->At, End}),
                               [&](uint32_t At) {
                                 return In.tokens()[At + 1].is(Exit->Spelling);
                               });
}

/// The `x` of `&x`.
static const Name *addressed(const Node *Argument) {
  const auto *Address = as<Unary>(withoutCasts(Argument));
  return Address && Address->Operator == "&" ? as<Name>(Address->Operand)
                                             : nullptr;
}

/// Whether the function has just made it null, or what it points to.
static bool isCleared(const Code &In, const Name &Filled,
                      const Routine &Around) {
  SmallVector<const Name *> Earlier =
      In.tree().namesOf(Filled.Spelling, {Around.Definition.Begin, Filled.At});
  const Node *Above = Earlier.empty() ? nullptr : Earlier.back()->Parent;
  if (as<Unary>(Above))
    Above = Above->Parent;
  if (const auto *Listed = as<Invocation>(Above))
    return isNull((*Listed->Arguments)[0]);
  const Binary *Assignment = asOperation(Above, {"="});
  return Assignment && isNull(Assignment->Right);
}

/// Whether the call fills a variable that has a value to fall back on, and the
/// next thing done with that is to test it.
static bool hasResultTested(const Code &In, const Invocation &Made,
                            const Routine &Around) {
  return llvm::any_of(Made.Arguments->Children, [&](const Node *Argument) {
    const Name *Filled = addressed(Argument);
    if (!Filled && Argument == Made.Arguments->Children.front() &&
        Made.foreignName().contains("Malloc"))
      Filled = as<Name>(withoutCasts(Argument));
    const auto *Result = as<Variable>(Filled ? Filled->Meant : nullptr);
    if (!Result || (!Result->Initializer && !isCleared(In, *Filled, Around)))
      return false;
    SmallVector<const Name *> Later = In.tree().namesOf(
        Filled->Spelling, {Made.Tokens.End, Around.Definition.End});
    const If *Branch = Later.empty() ? nullptr : enclosing<If>(*Later.front());
    return Branch && Branch->Test && Branch->Test->contains(*Later.front());
  });
}

/// Whether it goes back to the device that the function has found current.
static bool restoresDevice(const Code &In, const Invocation &Made,
                           const Routine &Around) {
  const auto *Device = as<Name>((*Made.Arguments)[0]);
  return Device && Made.foreignName() == "cudaSetDevice" &&
         llvm::any_of(In.tree().namesOf("cudaGetDevice",
                                        {Around.Definition.Begin, Made.At}),
                      [&](const Name *Getter) {
                        const Invocation *Asked = invocationOf(*Getter);
                        const Name *Saved =
                            Asked ? addressed((*Asked->Arguments)[0]) : nullptr;
                        return Saved && Saved->Spelling == Device->Spelling;
                      });
}

/// Whether the function records the event to measure a time.
static bool onlyTimes(const Code &In, const Invocation &Made,
                      const Routine &Around) {
  return Made.foreignName() == "cudaEventRecord" &&
         In.tokens().mentions("cudaEventElapsedTime", Around.Definition) &&
         !In.tokens().mentions("cudaStreamWaitEvent", Around.Definition);
}

/// Such a copy fails only in a context that is broken already. A copy back is
/// the last chance to learn that, before its data is used. Most copies that
/// leave the direction open go to the device.
static bool uploads(const Code &In, const Invocation &Made) {
  StringRef Function = Made.foreignName();
  return Function.contains("Memcpy") &&
         (containsAny(Function, {"ToSymbol", "HtoD", "DtoD"}) ||
          llvm::any_of(Made.Arguments->Children, [&](const Node *Argument) {
            return isOneOf(In.textOf(*Argument),
                           {"cudaMemcpyHostToDevice",
                            "cudaMemcpyDeviceToDevice", "cudaMemcpyDefault"});
          }));
}

static Excuses read(Code &In) {
  auto Includes = [&](StringRef Header) {
    return llvm::any_of(In.directives().Includes,
                        [&](const ForeignInclude &Each) {
                          return Each.Where.text() == Header;
                        });
  };
  Excuses Found{Includes("cublas.h") && !Includes("cublas_v2.h")};
  std::set<StringRef> Dropped;
  for (const auto &Body : In.facts().Functions)
    for (const Call &Made : llvm::make_filter_range(Body->Calls, isSuspect))
      Dropped.insert(Made.Name);
  for (StringRef Function : Dropped)
    for (const Invocation *Made : In.tree().callsOf(Function))
      if (const Routine *Around = enclosingFunction(*Made);
          Around && Around->body() &&
          (followsExitLabel(In, *Made, *Around) ||
           hasResultTested(In, *Made, *Around) ||
           restoresDevice(In, *Made, *Around) || onlyTimes(In, *Made, *Around)))
        Found.Calls.insert(In.place(*Made->name()));
      else if (uploads(In, *Made))
        Found.Uploads.insert(In.place(*Made->name()));
  return Found;
}

/// Whether it only prepares for releasing what an earlier function has used.
static bool preparesRelease(const Function &Body, uint32_t Index) {
  bool Releases = false;
  for (const Call &Made : ArrayRef(Body.Calls).drop_front(Index)) {
    if (!libraryOfFunction(Made.Name))
      continue;
    Releases |= releases(Made.Name);
    if (!mayBeDropped(Made.Name) && !waits(Made.Name) &&
        !selectsDevice(Made.Name))
      return false;
  }
  return Releases && Body.Launches.empty();
}

/// What a wait reports is a kernel's fault, which every later wait reports too.
static bool isWaitedForAgain(const Function &Body, uint32_t Index) {
  return waits(Body.Calls[Index].Name) &&
         llvm::any_of(ArrayRef(Body.Calls).drop_front(Index + 1),
                      [](const Call &Next) {
                        return Next.Result != Call::Use::Dropped &&
                               libraryOfFunction(Next.Name) &&
                               (waits(Next.Name) || Next.Name == "cudaMemcpy");
                      });
}

namespace {

class StatusJudge {
public:
  explicit StatusJudge(RuleContext &Context)
      : Context(Context), Calls(Context.get<CallGraph>()),
        Flow(Calls, Context.Options) {}

  bool isLost(const CallSite &Site) {
    const Function &Body = *Site.Caller.Body;
    uint32_t Index = Body.Nodes[Site.Node].Operand;
    if (cleansUp(Site) || preparesRelease(Body, Index) ||
        isWaitedForAgain(Body, Index))
      return false;
    // The runtime keeps a failure as its last error, until that is read.
    bool IsKept = libraryOfFunction(Site.call().Name) == &runtimeLibrary();
    Fate After = IsKept ? Flow.follow(Site.Caller, Site.Node) : Fate();
    const Callers &Above = callersOf(Body);
    return !After.isSeen() && !After.MeetsCheckpoint && !Above.CleanUp &&
           !(After.Return &&
             (Above.ReadLastError || Context.get<Checkpoints>().above(Body) ==
                                         Checkpoints::Outcome::Read));
  }

private:
  /// What holds for all calls of a function, if there is one.
  struct Callers {
    bool CleanUp = false;
    bool ReadLastError = false;
  };

  bool cleansUp(const CallSite &Site) {
    const Function &Body = *Site.Caller.Body;
    auto [Calm, IsNew] = CalmNodes.try_emplace(&Body);
    if (IsNew)
      Calm->second = calmNodes(Body, 0, NoIndex, /*OnlySure=*/false);
    return Body.Name.starts_with('~') || !Calm->second.contains(Site.Node);
  }

  const Callers &callersOf(const Function &Body) {
    auto [Known, IsNew] = KnownCallers.try_emplace(&Body);
    if (!IsNew)
      return Known->second;
    std::vector<CallSite> Sites = Calls.callersOf(Body);
    auto All = [&](auto Holds) {
      return !Sites.empty() && llvm::all_of(Sites, Holds);
    };
    return Known->second = {
               All([&](const CallSite &Each) { return cleansUp(Each); }),
               All([&](const CallSite &Each) {
                 return Flow.follow(Each.Caller, Each.Node).isSeen();
               })};
  }

  RuleContext &Context;
  const CallGraph &Calls;
  ErrorFlow Flow;
  std::map<const Function *, llvm::DenseSet<uint32_t>> CalmNodes;
  std::map<const Function *, Callers> KnownCallers;
};

} // namespace

namespace {

struct Habits {
  /// For each file and function: how many more calls use its status than drop
  /// it.
  std::map<std::pair<const SourceFile *, StringRef>, int> Lead;
  /// Of the calls that get a resource or do work.
  size_t Used = 0, Dropped = 0;

  /// A few calls show no decision.
  bool checksNothing() const { return Dropped > 20 && Used * 10 < Dropped; }
};

} // namespace

static Habits findHabits(RuleContext &Context) {
  Habits Found;
  std::set<Span> Counted;
  for (const Function *Body : Context.get<CallGraph>().functions())
    for (const Call &Made : Body->Calls)
      if (Made.How == Call::Kind::Plain && libraryOfFunction(Made.Name) &&
          !Made.IsDroppedOnPurpose && Counted.insert(Made.Where).second) {
        bool IsDropped = Made.Result == Call::Use::Dropped;
        Found.Lead[{Made.Where.File, Made.Name}] += IsDropped ? -1 : 1;
        if (acquiresOrWorks(Made.Name) && !mayBeDropped(Made.Name))
          ++(IsDropped ? Found.Dropped : Found.Used);
      }
  return Found;
}

static void report(RuleContext &Context, const Function &Body,
                   ArrayRef<const Call *> Lost, const Habits &Usual) {
  for (const Call *Made : Lost) {
    Finding Found{Made->Where, "the status of '" + Made->Name +
                                   "' is dropped, so if it fails the program "
                                   "goes on as if it had worked; check it, or "
                                   "cast it to void"};
    Found.Cause = Usual.checksNothing() ? StatusesAreNeverChecked.str()
                                        : "Statuses are dropped";
    if (Lost.size() >= MinFindingsOfCause && Body.Where)
      Found.Notes.push_back(
          {Body.Where,
           "'" + StringRef(Body.Name).split('@').first.str() +
               "' drops the statuses of its calls, so if one fails the program "
               "goes on as if it had worked; check them",
           /*IsCommonCause=*/true});
    Context.report(std::move(Found));
  }
}

static void judge(RuleContext &Context) {
  const CallGraph &Calls = Context.get<CallGraph>();
  StatusJudge Statuses(Context);
  std::optional<Habits> Usual;
  auto HabitsOf = [&]() -> Habits & {
    return Usual ? *Usual : Usual.emplace(findHabits(Context));
  };
  auto IsOversight = [&](const Call &Made) {
    return HabitsOf().Lead[{Made.Where.File, Made.Name}] > 0;
  };
  for (const Function *Body : Calls.functions()) {
    const Unit &In = *Calls.unitsWith(*Body).front();
    const Excuses &Excused = Context.factsOf<read>(In);
    SmallVector<const Call *> Lost;
    for (auto [Index, Step] : llvm::enumerate(Body->Nodes)) {
      if (Step.Does != FlowNode::Kind::Call)
        continue;
      const Call &Made = Body->Calls[Step.Operand];
      if (!isSuspect(Made) || !Context.Wanted.has(Made.Where) ||
          Context.hasReported(Made.Where) ||
          Excused.Calls.contains(Made.Where) ||
          Calls.isDefinedFor(In, Made.Name) ||
          (Excused.UsesFirstCublas &&
           libraryOfFunction(Made.Name)->LinkName == "cublas"))
        continue;
      // Only a program's start chooses a device that may not be there.
      bool Matters =
          (Made.Name == "cudaSetDevice" && Body->Name == "main") ||
          (acquiresOrWorks(Made.Name) && !Excused.Uploads.contains(Made.Where));
      if ((Matters || IsOversight(Made)) &&
          Statuses.isLost({{&In, Body}, uint32_t(Index)}))
        Lost.push_back(&Made);
    }
    if (!Lost.empty())
      report(Context, *Body, Lost, HabitsOf());
  }
}

const RuleSteps ApiUnchecked = {judge, Reading<read>, IsPrecaution};

} // namespace cudalint
