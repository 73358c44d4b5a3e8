#include "VariantRuns.h"
#include "RunApart.h"

namespace cudalint {

VariantOutcome VariantRuns::run(const VariantRequest &Asked) const {
  VariantOutcome Result{.Seen = {.Path = Path.str()}};
  Scenario Run(Options, Nvcc, Asked.Assumptions, Result.Seen);
  std::vector<Target> Targets = Evaluate(Run);
  Result.Met = std::move(Run.Met);
  llvm::StringMap<size_t> Inherited;
  if (Asked.Parent)
    for (auto [Index, Output] : llvm::enumerate(Asked.Parent->Targets))
      Inherited[Output->Name] = Index;
  for (Target &Output : Targets)
    if (auto Same = Inherited.find(Output.Name);
        Same != Inherited.end() &&
        *Asked.Parent->Targets[Same->second] == Output)
      Result.Targets.push_back({nullptr, Same->second});
    else
      Result.Targets.push_back(
          {std::make_shared<const Target>(std::move(Output))});
  return Result;
}

std::vector<std::optional<VariantOutcome>>
VariantRuns::runApart(ArrayRef<VariantRequest> All, FileStore &Files) const {
  return cudalint::runApart<VariantOutcome>(
      All.size(), Files, Options.Jobs,
      [&](size_t Index) { return run(All[Index]); });
}

} // namespace cudalint
