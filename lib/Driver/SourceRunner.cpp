#include "SourceRunner.h"
#include "WorkerPool.h"

namespace cudalint {

SourceRunner::SourceRunner(const SourceInputs &Inputs, std::vector<Gap> &Gaps)
    : Inputs(Inputs), Gaps(Gaps), Analyzer(Inputs.Files, Inputs.ProjectFiles),
      Reader(Inputs.Files), Cache(Inputs.CacheDirectory, Inputs.Files.root()) {}

/// Nothing if the bytes were made from other text than the project now has.
static std::optional<SourceResult>
readIfCurrent(StringRef Bytes, FactsReader &Reader, SourceAnalyzer &Analyzer) {
  std::optional<std::vector<SourceInput>> Used = Reader.readInputs(Bytes);
  if (!Used || !llvm::all_of(*Used, [&](const SourceInput &Each) {
        return Analyzer.isUnchanged(Each);
      }))
    return std::nullopt;
  return Reader.read(Bytes);
}

std::vector<SourceResult> SourceRunner::run(ArrayRef<SourceJob> Jobs) {
  std::vector<SourceResult> Results(Jobs.size());
  std::vector<size_t> Pending;
  for (auto [Index, Job] : llvm::enumerate(Jobs)) {
    std::optional<SourceResult> Cached;
    if (std::optional<std::string> Bytes = Cache.load(Job))
      Cached = readIfCurrent(*Bytes, Reader, Analyzer);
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
  size_t Finished = 0;
  auto Done = [&](size_t At, Expected<std::string> Bytes) {
    if (Inputs.OnProgress)
      Inputs.OnProgress(++Finished, Pending.size());
    const SourceJob &Job = Jobs[Pending[At]];
    if (!Bytes)
      return Gaps.push_back({Job.Path, 1, llvm::toString(Bytes.takeError())});
    std::optional<SourceResult> Result =
        readIfCurrent(*Bytes, Reader, Analyzer);
    if (!Result)
      return Gaps.push_back(
          {Job.Path, 1, "it changed while it was being linted"});
    Results[Pending[At]] = std::move(*Result);
    Cache.store(Job, *Bytes);
  };
  if (Inputs.Jobs)
    runInWorkers(Pending.size(), {Inputs.Jobs}, Work, Done);
  else
    for (size_t At = 0; At < Pending.size(); ++At)
      Done(At, Work(At));
  return Results;
}

} // namespace cudalint
