#include "Analysis/ErrorFlow.h"
#include "Analysis/DefaultStreamWork.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Source/Tokens.h"
#include "llvm/ADT/BitVector.h"

namespace cudalint {

using Kind = FlowNode::Kind;

/// What is called from further down waits its turn, to spare the stack.
static constexpr unsigned MaxCallDepth = 100;
/// A check that is found can hide a later one, so a cycle might never settle.
static constexpr unsigned MaxChangesOfSummary = 8;

bool isKnownChecker(StringRef Name, const RuleOptions &Options) {
  return llvm::is_contained(WellKnownCheckers, Name) ||
         llvm::is_contained(Options.LaunchCheckers, Name) ||
         StringRef(Options.LaunchCheckStatement).rtrim(';').split('(').first ==
             Name;
}

/// Whether its name leaves little doubt, as that of `CHECK_KERNEL()` does.
static bool saysItChecksLaunches(const Call &Made) {
  StringRef Name = Made.Name;
  if (Made.How != Call::Kind::Plain)
    return false;
  if (looksLikeMacro(Name) && Name.contains("CUDA") && Name.contains("PEEK"))
    return true;
  return Name.contains_insensitive("check") &&
         (containsAnyInsensitive(Name, {"last", "kernel", "launch"}) ||
          (!Made.Arguments && Name.contains_insensitive("cuda") &&
           (Name.contains_insensitive("err") || looksLikeMacro(Name))));
}

/// PyTorch reads the last error after each kernel of its own, and throws it.
/// These compute on a tensor, as its views and factories need not.
static bool runsTorchKernel(const Call &Made) {
  StringRef Name = Made.Name;
  Name.consume_back("_out");
  return Made.How == Call::Kind::Plain &&
         isOneOf(Made.Qualifier, {"at", "torch"}) &&
         (Name.starts_with("fft_") ||
          isOneOf(Name, {"add", "sub", "mul", "div", "sum", "mean", "cumsum",
                         "sort", "argsort", "cat", "stack", "where", "gather",
                         "index_select", "softmax", "zeros_like"}));
}

/// Whether the statement returns what C code gives for a failure.
static bool returnsFailure(const FlowNode &Node) {
  if (Node.Does != Kind::Return || !Node.Where)
    return false;
  StringRef Rest = Node.Where.File->contents().substr(Node.Where.Begin);
  return Rest.consume_front("return") &&
         isOneOf(Rest.split(';').first.trim("() \t"),
                 {"1", "-1", "false", "EXIT_FAILURE"});
}

/// A breadth-first search, so that what it reports is nearest to the start.
class ErrorFlow::Walk {
public:
  Walk(ErrorFlow &Flow, Instance In, uint32_t Start)
      : Flow(Flow), In(In), Body(*In.Body), Start(Start) {}

  /// A path that leaves the nodes [First, End) counts as a return.
  Fate run(uint32_t First, uint32_t End) {
    SeeksStatement = End != NoIndex;
    const FlowNode *GivesUp = nullptr;
    llvm::BitVector Seen(Body.Nodes.size());
    SmallVector<uint32_t, 32> Queue(Body.Nodes[Start].Next.begin(),
                                    Body.Nodes[Start].Next.end());
    for (size_t At = 0; At < Queue.size(); ++At) {
      uint32_t Index = Queue[At];
      if (Seen.test(Index))
        continue;
      Seen.set(Index);
      const FlowNode &Node = Body.Nodes[Index];
      if (Index < First || Index >= End || Node.Does == Kind::Return)
        Result.Return = Result.Return ? Result.Return : &Node;
      else if (complainsAndReturns(Node))
        GivesUp = GivesUp ? GivesUp : &Body.Nodes[Node.Next.front()];
      else if (staysPendingPast(Node))
        llvm::append_range(Queue, Node.Next);
    }
    // Beside a path that checks, such a one is handling another error.
    if (!Result.Return && (!Result.isSeen() || SeeksStatement))
      Result.Return = GivesUp;
    Result.MayBeRead |= Result.isSeen();
    return std::move(Result);
  }

private:
  bool complainsAndReturns(const FlowNode &Node) const {
    return Node.Does == Kind::Call && Node.Next.size() == 1 &&
           isOneOf(Body.Calls[Node.Operand].Name, {"fprintf", "perror"}) &&
           returnsFailure(Body.Nodes[Node.Next.front()]);
  }

  bool staysPendingPast(const FlowNode &Node) {
    switch (Node.Does) {
    case Kind::Failure:
      return false;
    case Kind::Exit:
      lose(Node.Where, "the program ends here without reading the last error");
      return false;
    case Kind::Assume:
      return !isRuledOut(Body.Conditions[Node.Operand]);
    case Kind::Call:
      return staysPendingPast(Body.Calls[Node.Operand]);
    default:
      Result.UsesCuda |= Node.Does == Kind::Launch;
      return true;
    }
  }

  /// Whether the start was reached only with the opposite outcome.
  bool isRuledOut(const Condition &Tested) const {
    for (uint32_t Index = Body.Nodes[Start].Under; Index != NoIndex;
         Index = Body.Conditions[Index].Enclosing)
      if (Body.Conditions[Index].Test == Tested.Test)
        return Body.Conditions[Index].Outcome != Tested.Outcome;
    return false;
  }

  void lose(Span Where, const Twine &How) {
    if (!Result.Loss)
      Result.Loss = {Where, How.str()};
  }

  bool staysPendingPast(const Call &Made) {
    if (Made.How != Call::Kind::Plain && Made.How != Call::Kind::Member)
      return true;
    Result.UsesCuda = Result.UsesCuda || libraryOfFunction(Made.Name);
    if (readsLastError(Made.Name))
      return staysPendingPastRead(Made, StringRef(Made.Name).contains("Peek"));
    if (Flow.Supposed && Made.Where == Flow.Supposed)
      return staysPendingPastRead(Made, /*KeepsError=*/false);
    CallGraph::Callees Found = Flow.Calls.resolve(In, Made);
    if (Found.Targets.empty())
      return staysPendingPastUnknown(Made);

    Fate After = Found.Shared ? Flow.summary({.Many = Found.Shared})
                              : Flow.combine(Found);
    Result.UsesCuda |= After.UsesCuda;
    Result.MeetsCheckpoint |= After.MeetsCheckpoint;
    Result.MayBeRead |= After.MayBeRead;
    Result.IsUsed |= After.IsUsed;
    if (After.IsReturned)
      return staysPendingPastRead(Made, /*KeepsError=*/false);
    if (After.Loss)
      lose(After.Loss->Where, After.Loss->Message);
    return After.Return;
  }

  /// \p Made gives the last error as its result.
  bool staysPendingPastRead(const Call &Made, bool KeepsError) {
    if (Made.Result == Call::Use::Returned) {
      Result.IsReturned = true;
      return false;
    }
    if (isResultUsed(Made)) {
      Result.IsUsed = Result.MeetsCheckpoint = true;
      return false;
    }
    Result.IsCleared |= !KeepsError && Made.Result == Call::Use::Dropped;
    if (!KeepsError)
      lose(Made.Where,
           Made.Result == Call::Use::Forgotten
               ? "the error is stored here, but not used on every path"
               : "the error is cleared here, and the result is not used");
    return KeepsError;
  }

  bool isResultUsed(const Call &Made) const {
    if (Made.Result != Call::Use::Argument)
      return Made.Result == Call::Use::Used ||
             Made.Result == Call::Use::Returned;
    if (Made.Outer == NoIndex || Made.Position >= 32)
      return true;
    if (describesError(Body.Calls[Made.Outer].Name))
      return isResultUsed(Body.Calls[Made.Outer]);
    auto Takers = Flow.Calls.resolve(In, Body.Calls[Made.Outer]).Targets;
    return Takers.empty() || llvm::any_of(Takers, [&](Instance Taker) {
             return Taker.Body->IsVariadic ||
                    !(Taker.Body->IgnoredParameters >> Made.Position & 1);
           });
  }

  /// CUTLASS is mostly a submodule, which a checkout may lack.
  bool runsCutlassOperator(const Call &Made) const {
    return Made.How == Call::Kind::Member && Made.Name == "run" && Body.Where &&
           Body.Where.File->contents()
               .slice(Body.Where.Begin, Body.End)
               .contains("cutlass::");
  }

  bool staysPendingPastUnknown(const Call &Made) {
    StringRef Name = Made.Name;
    if (isKnownChecker(Name, Flow.Options) || saysItChecksLaunches(Made)) {
      Result.IsUsed = Result.MeetsCheckpoint = true;
      return false;
    }
    // CUB and CUTLASS give the last error as their status, and Thrust throws
    // it, unless it only copies.
    if (!SeeksStatement &&
        (isCubAlgorithm(Made.Qualifier, Name) || runsCutlassOperator(Made)) &&
        isResultUsed(Made))
      return staysPendingPastRead(Made, /*KeepsError=*/false);
    if (!SeeksStatement && isThrustAlgorithm(Made.Qualifier, Name) &&
        !isOneOf(Name, {"copy", "copy_n"})) {
      Result.IsUsed = Result.MeetsCheckpoint = Result.MeetsThrust = true;
      return false;
    }
    Result.MayBeRead |= runsTorchKernel(Made);
    if (Result.FalseCheck)
      return true;
    if (libraryOfFunction(Name)) {
      if (Made.Result != Call::Use::Dropped &&
          (Name.ends_with("Synchronize") ||
           isOneOf(Name, {"cudaMemcpy", "cudaStreamEndCapture"})))
        Result.FalseCheck = {Made.Where,
                             "checking " + Made.Name +
                                 " is not enough: it returns success after a "
                                 "launch that failed"};
    } else if (Made.How == Call::Kind::Plain && Made.Arguments == 0 &&
               Name.contains_insensitive("check")) {
      Result.FalseCheck = {
          Made.Where, "'" + Made.Name +
                          "' is not defined in the "
                          "project; if it checks the last error, list it under "
                          "launch-checkers in .cudalint.yaml"};
    }
    return true;
  }

  ErrorFlow &Flow;
  Instance In;
  const Function &Body;
  uint32_t Start;
  /// A statement that fixes may copy must do nothing but check.
  bool SeeksStatement = false;
  Fate Result;
};

Fate ErrorFlow::follow(Instance In, uint32_t Start) {
  return Walk(*this, In, Start).run(0, NoIndex);
}

bool ErrorFlow::isCheck(Instance In, uint32_t Start, const Follower &Next) {
  return Walk(*this, In, Start).run(Start, Next.EndNode).isAlwaysSeen();
}

Fate ErrorFlow::combine(const CallGraph::Callees &Found) {
  Fate All;
  bool SomeChecks = false, SomeUses = false, SomeForGpuDoesNot = false;
  for (auto [Index, Callee] : llvm::enumerate(Found.Targets)) {
    const Fate &Own = summary({Calls.standIn(Callee)});
    bool Checks = Own.isSeen() && !Own.Return;
    SomeChecks |= Checks;
    SomeUses |= Own.IsUsed;
    SomeForGpuDoesNot |= !Checks && Own.UsesCuda;
    All.UsesCuda |= Own.UsesCuda;
    All.MayBeRead |= Own.MayBeRead;
    All.MeetsCheckpoint |= Own.MeetsCheckpoint && Callee.Body->Launches.empty();
    All.Return = All.Return ? All.Return : Own.Return;
    if (!Index && !Own.Return)
      All.Loss = Own.Loss;
  }
  // Of overloads, the one that checks is taken to be meant. A virtual call
  // checks only if every override does that is not for the CPU.
  if (SomeChecks && !(Found.IsDynamic && SomeForGpuDoesNot))
    return {.IsUsed = SomeUses,
            .IsReturned = !SomeUses,
            .MeetsCheckpoint = All.MeetsCheckpoint,
            .MayBeRead = true,
            .UsesCuda = All.UsesCuda};
  // If none comes back with the error, it fails, or loses it.
  if (All.Return)
    All.Loss.reset();
  return All;
}

const Fate &ErrorFlow::summary(Summarized Callee) {
  // Until it is known, a recursive call counts as leaving the error alone.
  if (Summaries
          .try_emplace(Callee.key(),
                       Fate{.Return = &Callee.first().Body->Nodes.front()})
          .second) {
    OfSummary[Callee.key()].IsStale = true;
    if (Stack.size() < MaxCallDepth)
      summarize(Callee);
    else
      Stale.push_back(Callee);
  }
  if (Stack.empty()) {
    for (; !Stale.empty(); Stale.pop_front())
      summarize(Stale.front());
    OfSummary.clear();
  } else if (auto Open = OfSummary.find(Callee.key());
             Open != OfSummary.end()) {
    Open->second.Readers.push_back(Stack.back());
  }
  return Summaries[Callee.key()];
}

static auto whatCallersSee(const Fate &Of) {
  return std::tuple(Of.IsUsed, Of.MeetsCheckpoint, Of.MayBeRead, Of.UsesCuda,
                    bool(Of.Return), !Of.Return && Of.IsReturned,
                    !Of.Return && Of.Loss);
}

void ErrorFlow::summarize(Summarized Callee) {
  OfSummary[Callee.key()].IsStale = false;
  Stack.push_back(Callee);
  Fate Result = Callee.Many ? combine(*Callee.Many) : follow(Callee.One, 0);
  Stack.pop_back();
  Fate &Known = Summaries[Callee.key()];
  Dependents &Own = OfSummary[Callee.key()];
  if (whatCallersSee(Result) != whatCallersSee(Known) &&
      ++Own.Changes <= MaxChangesOfSummary)
    for (Summarized Reader : std::exchange(Own.Readers, {}))
      if (!std::exchange(OfSummary[Reader.key()].IsStale, true))
        Stale.push_back(Reader);
  Known = std::move(Result);
}

} // namespace cudalint
