#include "VariantRuns.h"
#include "cudalint/Build/Archiving.h"
#include "cudalint/Core/WorkerPool.h"
#include "llvm/ADT/StringExtras.h"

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
  size_t InputsSent = Files.inputCount();
  auto Work = [&](StringRef Job) {
    size_t Index = 0;
    llvm::to_integer(Job, Index);
    VariantOutcome Outcome = run(All[Index]);
    ArchiveWriter Out;
    Out(Files.inputs(std::exchange(InputsSent, Files.inputCount())), Outcome);
    return Out.finish();
  };
  std::vector<std::string> Jobs;
  for (size_t Index = 0; Index < All.size(); ++Index)
    Jobs.push_back(std::to_string(Index));

  std::vector<std::optional<VariantOutcome>> Outcomes(All.size());
  ArchiveContext Context(Files);
  bool IsCurrent = true;
  auto Done = [&](size_t Index, Expected<std::string> Bytes) {
    if (!Bytes)
      return llvm::consumeError(Bytes.takeError());
    ArchiveReader In(Context, *Bytes);
    std::vector<FileInput> Inputs;
    In(Inputs, Outcomes[Index].emplace());
    // Asking for them here, too, makes them known to the cache.
    IsCurrent &=
        In.succeeded() && llvm::all_of(Inputs, [&](const FileInput &Each) {
          return Files.isUnchanged(Each);
        });
  };
  WorkerPool({.Processes = Options.Jobs}, Work).run(Jobs, Done);
  if (!IsCurrent)
    Outcomes.assign(All.size(), std::nullopt);
  return Outcomes;
}

} // namespace cudalint
