#include "StepCache.h"
#include "cudalint/Build/Archiving.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

std::string keyOf(const BuildOptions &Options) {
  ArchiveWriter Out;
  Out(Options.Toolkits, Options.AreToolkitsChosen);
  for (const auto &[Name, Value] : Options.Variables)
    Out(Name, Value);
  return Out.finish();
}

StepCache::StepCache(CacheFolder &Folder, FileStore &Files,
                     ArrayRef<std::string> All, ArrayRef<std::string> Included,
                     const BuildOptions &Options)
    : Folder(Folder), Files(Files), Key(keyOf(Options)),
      ListHash(BytePool::hashOf(llvm::join(All, "\n") + "\n\n" +
                                llvm::join(Included, "\n"))) {}

void StepCache::addToKey(ArrayRef<const Rule *> Rules,
                         const RuleOptions &Options, const LintRequest &Request,
                         const std::string &Database) {
  ArchiveWriter Out;
  Out(Key, Options, Request.ReadsSources, Request.LowersAllKernels, Database,
      Request.Command);
  if (!Request.Command.empty())
    Out(Request.Directory);
  for (const Rule *Each : Rules)
    Out(Each->Name.str());
  Key = Out.finish();
}

void StepCache::addToKey(const llvm::StringSet<> &Wanted) {
  SmallVector<StringRef> Paths(Wanted.keys());
  llvm::sort(Paths);
  Key += llvm::join(Paths, "\n");
}

template <typename T> std::optional<T> StepCache::load(StringRef Step) {
  CacheEntry Entry = Folder.load(Step.str() + Key);
  if (!Entry.Storage)
    return std::nullopt;
  ArchiveContext Context(Files);
  ArchiveReader In(Context, Entry.Bytes);
  uint64_t StoredListHash = 0;
  std::vector<FileInput> Inputs;
  In(StoredListHash, Inputs);
  if (In.failed() || StoredListHash != ListHash ||
      !llvm::all_of(Inputs, [&](const FileInput &Each) {
        return Files.isUnchanged(Each);
      }))
    return std::nullopt;
  T Value;
  In(Value);
  return In.succeeded() ? std::optional(std::move(Value)) : std::nullopt;
}

void StepCache::store(StringRef Step, const auto &Value) {
  if (!Folder.isOn())
    return;
  ArchiveWriter Out;
  Out(ListHash, Files.inputs(), Value);
  // Text that a reader has made up could not be found again.
  if (llvm::all_of(Out.files(), [&](const SourceFile *File) {
        return Files.read(File->path()) == File;
      }))
    Folder.store(Step.str() + Key, Out.finish());
}

std::optional<BuildModel> StepCache::loadBuilds() {
  return load<BuildModel>("builds");
}

void StepCache::storeBuilds(const BuildModel &Builds) {
  store("builds", Builds);
}

std::optional<RuleResults> StepCache::loadResults() {
  return load<RuleResults>("results");
}

void StepCache::storeResults(const RuleResults &Results) {
  store("results", Results);
}

std::vector<KnownVerdict> StepCache::loadVerdicts() {
  using Verdicts = std::vector<KnownVerdict>;
  return load<Verdicts>("verdicts").value_or(Verdicts());
}

void StepCache::storeVerdicts(const std::vector<KnownVerdict> &Verdicts) {
  store("verdicts", Verdicts);
}

} // namespace cudalint
