#include "SourceRunner.h"
#include "WorkerPool.h"
#include "cudalint/Rules/Rule.h"
#include "cudalint/Source/Serialization.h"

namespace cudalint {

static constexpr llvm::StringLiteral CommonKey = "common";
/// So that a long run which is interrupted has not been in vain.
static constexpr size_t JobsBetweenStores = 200;

SourceRunner::SourceRunner(const SourceInputs &Inputs, std::vector<Gap> &Gaps)
    : Inputs(Inputs), Gaps(Gaps),
      Analyzer(Inputs.Files, Inputs.ProjectFiles, allReaders()),
      Archives(Inputs.Files) {
  Archives.Common.unpack(Inputs.Cache.load(CommonKey).value_or(""));
  CommonAtStart = Archives.Common.size();
}

SourceRunner::~SourceRunner() {
  if (Inputs.Cache.isOn() && Archives.Common.size() > CommonAtStart)
    Inputs.Cache.store(CommonKey, Archives.Common.packWithoutStale());
}

/// Past this, each worker is likely to meet a kernel that must be lowered.
static constexpr int ManyCudaSources = 16;

static std::string keyOf(const SourceJob &Job) {
  ArchiveWriter Key;
  Key(Job.Path, Job.Archs, Job.Lowers, Job.BuildMacros, Job.HasUnknownFlags);
  Key(Job.Watched, Job.Variants.size());
  for (const SourceFlags *Flags :
       llvm::concat<const SourceFlags *const>(Job.Variants, Job.Spares))
    Key(*Flags);
  return Key.finish();
}

std::vector<SourceResult> SourceRunner::run(ArrayRef<SourceJob> Jobs) {
  std::vector<SourceResult> Results(Jobs.size());
  std::vector<size_t> Pending;
  for (auto [Index, Job] : llvm::enumerate(Jobs)) {
    std::optional<SourceResult> Cached;
    std::string Key = keyOf(Job);
    if (Inputs.Kept && Inputs.Kept->contains(Key))
      Cached = Inputs.Kept->at(Key);
    else if (std::optional<std::string> Bytes = Inputs.Cache.load(Key))
      Cached = deserialize(*Bytes, Archives, Analyzer);
    // What a whole run has left serves for the host code too.
    if (!Cached && Inputs.ForHostAlone &&
        Inputs.ForHostAlone->contains(Job.Path)) {
      SourceJob Whole = Job;
      Whole.Lowers = SourceJob::Kernels::AsRulesAsk;
      if (std::optional<std::string> Bytes = Inputs.Cache.load(keyOf(Whole)))
        Cached = deserialize(*Bytes, Archives, Analyzer);
    }
    if (Cached && Inputs.Kept)
      Inputs.Kept->try_emplace(Key, *Cached);
    if (Cached)
      Results[Index] = std::move(*Cached);
    else if (Inputs.Files.read(Job.Path))
      Pending.push_back(Index);
    else
      Gaps.push_back(
          {Job.Path, 1,
           "it cannot be read: " + Inputs.Files.whyUnreadable(Job.Path)});
  }

  bool SparesClang = false;
  std::vector<size_t> Failed;
  auto Work = [&](size_t At) {
    SourceJob Job = Jobs[Pending[At]];
    Job.SparesClang = SparesClang;
    // A worker has its own copy of the pool, and sends what it has added.
    size_t Sent = Archives.Common.size();
    std::string Facts = serialize(Analyzer.analyze(Job), Job.Path,
                                  Archives.Common, Analyzer.readers());
    return Archives.Common.pack(Sent) + Facts;
  };
  auto Lose = [&](const SourceJob &Job, std::string Reason) {
    HasLostWork = true;
    Gaps.push_back({Job.Path, 1, std::move(Reason)});
  };
  size_t Finished = 0;
  auto Done = [&](size_t At, Expected<std::string> Bytes) {
    if (++Finished % JobsBetweenStores == 0 && Inputs.Cache.isOn())
      Inputs.Cache.store(CommonKey, Archives.Common.pack());
    if (Inputs.OnProgress)
      Inputs.OnProgress(Finished, Pending.size());
    const SourceJob &Job = Jobs[Pending[At]];
    if (!Bytes) {
      Failed.push_back(Pending[At]);
      return Lose(Job, llvm::toString(Bytes.takeError()));
    }
    StringRef Facts = Archives.Common.unpack(*Bytes);
    std::optional<SourceResult> Result = deserialize(Facts, Archives, Analyzer);
    if (!Result)
      return Lose(Job, "it changed while it was being linted");
    if (Inputs.Kept && !SparesClang)
      (*Inputs.Kept)[keyOf(Job)] = *Result;
    Results[Pending[At]] = std::move(*Result);
    if (!SparesClang)
      Inputs.Cache.store(keyOf(Job), Facts);
  };
  if (!Inputs.Jobs) {
    for (size_t At = 0; At < Pending.size(); ++At)
      Done(At, Work(At));
    return Results;
  }
  auto IsCuda = [&](size_t At) {
    return Jobs[At].Variants.front()->Lang == Language::Cuda;
  };
  if (llvm::count_if(Pending, IsCuda) > ManyCudaSources)
    Analyzer.preload();
  runInWorkers(Pending.size(), {Inputs.Jobs}, Work, Done);
  // If it is Clang that has failed, the host code can still be judged.
  Pending = std::exchange(Failed, {});
  Finished = 0;
  SparesClang = true;
  runInWorkers(Pending.size(), {Inputs.Jobs}, Work, Done);
  return Results;
}

} // namespace cudalint
