#include "SourceRunner.h"
#include "WorkerPool.h"
#include "cudalint/Source/Serialization.h"

namespace cudalint {

SourceRunner::SourceRunner(const SourceInputs &Inputs, std::vector<Gap> &Gaps)
    : Inputs(Inputs), Gaps(Gaps), Analyzer(Inputs.Files, Inputs.ProjectFiles),
      Archives(Inputs.Files) {}

static std::string keyOf(const SourceJob &Job) {
  ArchiveWriter Key;
  Key(Job.Path, Job.Archs);
  for (const SourceFlags *Flags : Job.Variants)
    Key(*Flags);
  return Key.finish();
}

std::vector<SourceResult> SourceRunner::run(ArrayRef<SourceJob> Jobs) {
  std::vector<SourceResult> Results(Jobs.size());
  std::vector<size_t> Pending;
  for (auto [Index, Job] : llvm::enumerate(Jobs)) {
    std::optional<SourceResult> Cached;
    if (std::optional<std::string> Bytes = Inputs.Cache.load(keyOf(Job)))
      Cached = deserialize(*Bytes, Archives, Analyzer);
    if (Cached)
      Results[Index] = std::move(*Cached);
    else if (Inputs.Files.read(Job.Path))
      Pending.push_back(Index);
    else
      Gaps.push_back(
          {Job.Path, 1,
           "it cannot be read: " + Inputs.Files.whyUnreadable(Job.Path)});
  }

  auto Work = [&](size_t At) {
    return serialize(Analyzer.analyze(Jobs[Pending[At]]));
  };
  auto Lose = [&](const SourceJob &Job, std::string Reason) {
    HasLostWork = true;
    Gaps.push_back({Job.Path, 1, std::move(Reason)});
  };
  size_t Finished = 0;
  auto Done = [&](size_t At, Expected<std::string> Bytes) {
    if (Inputs.OnProgress)
      Inputs.OnProgress(++Finished, Pending.size());
    const SourceJob &Job = Jobs[Pending[At]];
    if (!Bytes)
      return Lose(Job, llvm::toString(Bytes.takeError()));
    std::optional<SourceResult> Result =
        deserialize(*Bytes, Archives, Analyzer);
    if (!Result)
      return Lose(Job, "it changed while it was being linted");
    Results[Pending[At]] = std::move(*Result);
    Inputs.Cache.store(keyOf(Job), *Bytes);
  };
  if (Inputs.Jobs)
    runInWorkers(Pending.size(), {Inputs.Jobs}, Work, Done);
  else
    for (size_t At = 0; At < Pending.size(); ++At)
      Done(At, Work(At));
  return Results;
}

} // namespace cudalint
