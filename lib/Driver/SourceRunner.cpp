#include "SourceRunner.h"
#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Source/Serialization.h"

namespace cudalint {

static constexpr llvm::StringLiteral CommonKey = "common";
/// So that a long run which is interrupted has not been in vain.
static constexpr size_t JobsBetweenStores = 200;

/// Fewer items are read in a few milliseconds.
static constexpr size_t ManyCommonItems = 1 << 16;
/// A worker keeps what it has made of each version of a file.
static constexpr size_t MaxEditsOfWorker = 32;
/// Past this, new workers cost less than telling the old one with each job.
static constexpr size_t MaxSentEditBytes = 4 << 20;
/// Past this, each worker is likely to meet a kernel that must be lowered.
static constexpr int ManyCudaSources = 16;

SourceRunner::SourceRunner(SourceInputs Given)
    : Inputs(std::move(Given)),
      Analyzer(Inputs.Files, Inputs.ProjectFiles, Inputs.Readers),
      Archives(Inputs.Files),
      Workers({.Processes = Inputs.Jobs,
               .IsOutdated =
                   [this] { return Inputs.IsOutdated && Inputs.IsOutdated(); }},
              [this](StringRef Message) { return analyze(Message); }) {
  for (const FactReader &Each : Inputs.Readers)
    KeyOfReaders += Each.Read ? '1' : '0';
  Archives.Common.unpack(Inputs.Cache.load(CommonKey).Bytes);
  CommonAtStart = Archives.Common.size();
}

void SourceRunner::rest() {
  Workers.stop();
  // The next workers see the store as it is now.
  Edited.clear();
  EditsSinceFork = 0;
}

void SourceRunner::endRun() {
  Workers.stop(/*Spared=*/1);
  Kept.clear();
  size_t Count = Archives.Common.size();
  if (!Inputs.Cache.isOn() || Count == CommonAtStart)
    return;
  // A run on a few files cannot tell what the others need. So it drops items
  // only each time that their number has doubled.
  bool Prunes =
      HasReadAll || (Count > ManyCommonItems &&
                     llvm::bit_width(Count) > llvm::bit_width(CommonAtStart));
  Inputs.Cache.store(CommonKey, Prunes ? Archives.Common.packWithoutStale()
                                       : Archives.Common.pack());
  CommonAtStart = Count;
  HasReadAll = false;
}

void SourceRunner::noteEdit(StringRef Path) {
  Edited.emplace(Path);
  if (++EditsSinceFork > MaxEditsOfWorker)
    rest();
  Analyzer.noteEdits();
  // These point into the old text.
  Archives.FileOfHash.clear();
  Archives.ValueOfHash.clear();
}

std::string SourceRunner::packEdits() const {
  ArchiveWriter Out;
  Out(Edited.size());
  for (const std::string &Path : Edited) {
    const SourceFile &File = *Inputs.Files.read(Path);
    Out(Path, encode(File.contents(), File.encoding()));
  }
  return Out.finish();
}

void SourceRunner::applyEdits(StringRef Packed) {
  ArchiveReader In(Archives, Packed);
  size_t Count = 0;
  In(Count);
  for (size_t Left = Count; Left; --Left) {
    std::string Path, Contents;
    In(Path, Contents);
    Inputs.Files.overlay(Path, std::move(Contents));
  }
  if (Count)
    Analyzer.noteEdits();
}

static void transfer(auto &Archive, auto &Job) {
  Archive(Job.Path, Job.Archs, Job.Lowers, Job.SparesHeaders, Job.SparesClang,
          Job.SkipsHeaders, Job.BuildMacros, Job.HasUnknownFlags, Job.Watched,
          Job.LaunchesElsewhere);
}

static std::string pack(const SourceJob &Job) {
  ArchiveWriter Out;
  transfer(Out, Job);
  Out(Job.Variants.size(), Job.Variants.size() + Job.Spares.size());
  for (const SourceFlags *Flags :
       llvm::concat<const SourceFlags *const>(Job.Variants, Job.Spares))
    Out(*Flags);
  return Out.finish();
}

std::string SourceRunner::analyze(StringRef Message) {
  std::string Edits, Packed;
  ArchiveReader(Archives, Message)(Edits, Packed);
  applyEdits(Edits);
  ArchiveReader In(Archives, Packed);
  SourceJob Job;
  size_t Variants = 0;
  std::vector<SourceFlags> AllFlags;
  transfer(In, Job);
  In(Variants, AllFlags);
  for (auto [Index, Flags] : llvm::enumerate(AllFlags))
    (Index < Variants ? Job.Variants : Job.Spares).push_back(&Flags);
  // A worker has its own copy of the pool, and sends what it has added.
  size_t Sent = Archives.Common.size();
  std::string Facts = serialize(Analyzer.analyze(Job), Job.Path,
                                Archives.Common, Analyzer.readers());
  return Archives.Common.pack(Sent) + Facts;
}

std::optional<SourceResult> SourceRunner::recall(const SourceJob &Job,
                                                 StringRef Packed,
                                                 const SourceScope &Scope) {
  if (auto Known = Kept.find(Packed); Known != Kept.end())
    return Known->second;
  auto Load = [&](StringRef Entry) {
    CacheEntry Found = Inputs.Cache.load(KeyOfReaders + Entry.str());
    return Found.Storage ? deserialize(Found.Bytes, Archives, Analyzer)
                         : std::nullopt;
  };
  std::optional<SourceResult> Cached = Load(Packed);
  // What a whole run has left serves for less, too.
  if (!Cached) {
    SourceJob Whole = Job;
    if (std::exchange(Whole.SparesHeaders, false))
      Cached = Load(pack(Whole));
    if (!Cached &&
        (Job.Lowers == SourceJob::Kernels::IfOwn ||
         (Scope.ForHostAlone && Scope.ForHostAlone->contains(Job.Path)))) {
      Whole.Lowers = SourceJob::Kernels::AsRulesAsk;
      Cached = Load(pack(Whole));
    }
  }
  if (Cached && Scope.Only)
    Kept.try_emplace(Packed, *Cached);
  return Cached;
}

std::vector<SourceResult> SourceRunner::run(ArrayRef<SourceJob> Jobs,
                                            const SourceScope &Scope,
                                            SourceAnalysis &Outcome) {
  HasReadAll |= !Scope.Only;
  std::vector<SourceResult> Results(Jobs.size());
  std::vector<size_t> Pending;
  std::vector<std::string> Packed;
  if (Inputs.IsOutdated && Inputs.IsOutdated()) {
    Outcome.IsPartial |= !Jobs.empty();
    return Results;
  }
  for (auto [Index, Job] : llvm::enumerate(Jobs)) {
    std::string Bytes = pack(Job);
    if (std::optional<SourceResult> Cached = recall(Job, Bytes, Scope)) {
      Results[Index] = std::move(*Cached);
    } else if (Scope.Urgent && !Scope.Urgent->contains(Job.Path)) {
      Outcome.IsPartial = true;
    } else if (Inputs.Files.read(Job.Path)) {
      Pending.push_back(Index);
      Packed.push_back(std::move(Bytes));
    } else {
      Outcome.Gaps.push_back(
          {Job.Path, 1,
           "it cannot be read: " + Inputs.Files.whyUnreadable(Job.Path)});
    }
  }

  bool SparesClang = false;
  std::vector<size_t> Failed;
  auto Lose = [&](const SourceJob &Job, std::string Reason) {
    Outcome.HasLostWork = true;
    Outcome.Gaps.push_back({Job.Path, 1, std::move(Reason)});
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
    if (Scope.Only && !SparesClang)
      Kept[Packed[At]] = *Result;
    Results[Pending[At]] = std::move(*Result);
    if (!SparesClang)
      Inputs.Cache.store(KeyOfReaders + Packed[At], Facts);
  };
  auto IsCuda = [&](size_t At) {
    return Jobs[At].Variants.front()->Lang == Language::Cuda;
  };
  if (llvm::count_if(Pending, IsCuda) > ManyCudaSources)
    Analyzer.preload();
  // The workers need this table, and so do the rules after them.
  if (!Pending.empty())
    (void)removedApis();
  auto RunPacked = [&] {
    if (Packed.empty())
      return;
    std::string Edits = packEdits();
    if (Edits.size() * Packed.size() > MaxSentEditBytes) {
      rest();
      // New workers need none.
      Edits = packEdits();
    }
    std::vector<std::string> Messages;
    for (const std::string &Job : Packed) {
      ArchiveWriter Out;
      Out(Edits, Job);
      Messages.push_back(Out.finish());
    }
    Workers.run(Messages, Done);
  };
  RunPacked();
  Outcome.IsPartial |= Finished < Pending.size();

  // If it is Clang that has failed, the host code can still be judged.
  Pending = std::exchange(Failed, {});
  Finished = 0;
  SparesClang = true;
  Packed.clear();
  for (size_t At : Pending) {
    SourceJob Again = Jobs[At];
    Again.SparesClang = true;
    Packed.push_back(pack(Again));
  }
  RunPacked();
  return Results;
}

} // namespace cudalint
