#include "SourceRunner.h"
#include "WorkerPool.h"
#include "cudalint/Source/Serialization.h"

namespace cudalint {

static constexpr llvm::StringLiteral CommonKey = "common";
/// So that a long run which is interrupted has not been in vain.
static constexpr size_t JobsBetweenStores = 200;

SourceRunner::SourceRunner(const SourceInputs &Inputs, std::vector<Gap> &Gaps)
    : Inputs(Inputs), Gaps(Gaps),
      Analyzer(Inputs.Files, Inputs.ProjectFiles, Inputs.Readers),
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

static std::string keyOf(const SourceJob &Job, ArrayRef<FactReader> Readers) {
  ArchiveWriter Key;
  for (const FactReader &Each : Readers)
    Key(Each.Read != nullptr);
  Key(Job.Path, Job.Archs, Job.Lowers, Job.BuildMacros, Job.HasUnknownFlags);
  Key(Job.Watched, Job.Variants.size());
  for (const SourceFlags *Flags :
       llvm::concat<const SourceFlags *const>(Job.Variants, Job.Spares))
    Key(*Flags);
  return Key.finish();
}

std::optional<SourceResult> SourceRunner::recall(const SourceJob &Job) {
  std::string Key = keyOf(Job, Inputs.Readers);
  if (Inputs.Kept && Inputs.Kept->contains(Key))
    return Inputs.Kept->at(Key);
  auto Load = [&](StringRef Entry) {
    std::optional<std::string> Bytes = Inputs.Cache.load(Entry);
    return Bytes ? deserialize(*Bytes, Archives, Analyzer) : std::nullopt;
  };
  std::optional<SourceResult> Cached = Load(Key);
  // What a whole run has left serves for less, too.
  if (!Cached &&
      (Job.Lowers == SourceJob::Kernels::IfOwn ||
       (Inputs.ForHostAlone && Inputs.ForHostAlone->contains(Job.Path)))) {
    SourceJob Whole = Job;
    Whole.Lowers = SourceJob::Kernels::AsRulesAsk;
    Cached = Load(keyOf(Whole, Inputs.Readers));
  }
  if (Cached && Inputs.Kept)
    Inputs.Kept->try_emplace(Key, *Cached);
  return Cached;
}

std::vector<SourceResult> SourceRunner::run(ArrayRef<SourceJob> Jobs) {
  std::vector<SourceResult> Results(Jobs.size());
  std::vector<size_t> Pending;
  WorkerLimits Limits{.Processes = Inputs.Jobs,
                      .IsOutdated = Inputs.IsOutdated};
  bool IsOutdated = Limits.IsOutdated && Limits.IsOutdated();
  for (auto [Index, Job] : llvm::enumerate(Jobs)) {
    if (std::optional<SourceResult> Cached =
            IsOutdated ? std::nullopt : recall(Job))
      Results[Index] = std::move(*Cached);
    else if (IsOutdated ||
             (Inputs.Urgent && !Inputs.Urgent->contains(Job.Path)))
      IsPartial = true;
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
      (*Inputs.Kept)[keyOf(Job, Inputs.Readers)] = *Result;
    Results[Pending[At]] = std::move(*Result);
    if (!SparesClang)
      Inputs.Cache.store(keyOf(Job, Inputs.Readers), Facts);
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
  runInWorkers(Pending.size(), Limits, Work, Done);
  IsPartial |= Finished < Pending.size();
  // If it is Clang that has failed, the host code can still be judged.
  Pending = std::exchange(Failed, {});
  Finished = 0;
  SparesClang = true;
  runInWorkers(Pending.size(), Limits, Work, Done);
  return Results;
}

} // namespace cudalint
