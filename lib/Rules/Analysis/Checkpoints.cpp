#include "Analysis/Checkpoints.h"
#include "Analysis/CompiledUnits.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint {

Checkpoints::Checkpoints(RuleContext &Context)
    : Calls(Context.get<CallGraph>()), Flow(Calls, Context.Options) {
  for (const CompiledUnit &Each : Context.get<CompiledUnits>().all())
    IsOnlyInPrograms.try_emplace(&Each.Facts, true).first->second &=
        Each.In.Output.Type == Target::Kind::Executable;
}

bool Checkpoints::isOnlyInPrograms(const Function &Body) const {
  return llvm::any_of(
             Calls.unitsWith(Body),
             [&](const Unit *In) { return IsOnlyInPrograms.contains(In); }) &&
         llvm::all_of(Calls.unitsWith(Body), [&](const Unit *In) {
           return IsOnlyInPrograms.lookup_or(In, true);
         });
}

const Checkpoints::Callers &Checkpoints::callersOf(const Function &Callee) {
  auto [Entry, IsNew] = KnownCallers.try_emplace(&Callee);
  Callers &Result = Entry->second;
  if (!IsNew)
    return Result;
  std::vector<CallSite> Sites = Calls.callersOf(Callee);
  // A library's users may call what it does not, and a lambda is meant to run.
  bool IsLambda = StringRef(Callee.Name).contains('@');
  if (Callee.Name == "main" ||
      (Sites.empty() && (IsLambda || !isOnlyInPrograms(Callee))))
    Result.Worst = Outcome::Lost;
  for (const CallSite &Site : Sites) {
    if (Result.Worst == Outcome::Lost)
      break;
    Fate After = Flow.follow(Site.Caller, Site.Node);
    if (!After.IsCleared && (After.MeetsCheckpoint || After.isAlwaysSeen()))
      Result.Worst = Outcome::Read;
    else if (After.Loss)
      Result.Worst = Outcome::Lost;
    else if (After.Return)
      Result.HandingOn.push_back(Site.Caller.Body);
  }
  return Result;
}

Checkpoints::Outcome Checkpoints::above(const Function &Body) {
  auto [Known, IsNew] = KnownOutcomes.try_emplace(&Body, Outcome::Unreached);
  Outcome &Worst = Known->second;
  if (!IsNew)
    return Worst;
  llvm::SetVector<const Function *> Chain;
  Chain.insert(&Body);
  for (size_t At = 0; At < Chain.size() && Worst != Outcome::Lost; ++At) {
    const Callers &Above = callersOf(*Chain[At]);
    Worst = std::max(Worst, Above.Worst);
    Chain.insert_range(Above.HandingOn);
  }
  return Worst;
}

} // namespace cudalint
