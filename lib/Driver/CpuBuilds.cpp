#include "CpuBuilds.h"
#include "SeenCalls.h"

namespace cudalint {

/// Fewer are read in little time.
static constexpr size_t ManySources = 64;

static size_t countSources(const Configuration &Variant) {
  size_t Count = 0;
  for (const auto &Output : Variant.Targets)
    for (const Compile &Step : Output->Compiles)
      Count += Step.Sources.size();
  return Count;
}

void deferCpuBuilds(SourcePlan &Plan, FileStore &Files, MentionIndex &Index) {
  llvm::DenseMap<const Configuration *, bool> IsLarge;
  auto IsOfLargeCpuBuild = [&](const SourceUse &Use) {
    if (!Use.IsWanted || Use.HasCuda)
      return false;
    auto [Known, IsNew] = IsLarge.try_emplace(Use.Variant);
    if (IsNew)
      Known->second = countSources(*Use.Variant) >= ManySources;
    return Known->second;
  };
  // One includer shows what a header that includes CUDA's has without CUDA.
  llvm::DenseSet<const SourceFile *> Shown;
  auto MayShowMore = [&](const SourceFile &Source) {
    size_t Before = Shown.size();
    for (const SourceFile *Each : Index.reachableFrom(Source))
      if (Index.of(*Each).MayIncludeCuda)
        Shown.insert(Each);
    return Shown.size() > Before || !Index.of(Source).Lines.empty();
  };
  for (auto &[Path, File] : Plan.Files) {
    if (File.IsPlain || llvm::none_of(File.Uses, [](const SourceUse &Use) {
          return Use.IsWanted && Use.HasCuda;
        }))
      continue;
    auto Uses = llvm::make_filter_range(File.Uses, IsOfLargeCpuBuild);
    const SourceFile *Source = Uses.empty() ? nullptr : Files.read(Path);
    if (!Source || MayShowMore(*Source))
      continue;
    for (SourceUse &Use : Uses) {
      Use.IsDeferred = true;
      Use.IsWanted = false;
    }
  }
}

void wantCpuBuildsWithCalls(SourcePlan &Plan, MentionIndex &Index) {
  std::vector<SourceUse *> Deferred;
  for (auto &[Path, File] : Plan.Files)
    for (SourceUse &Use : File.Uses)
      if (Use.IsDeferred)
        Deferred.push_back(&Use);
  if (Deferred.empty())
    return;
  SeenCalls Known(Plan, Index);
  llvm::DenseSet<const Build *> Calling;
  for (const auto &[Path, File] : Plan.Files)
    for (const SourceUse &Use : File.Uses)
      if (const Unit *Facts =
              Use.Output && !Use.HasCuda ? File.unitOf(Use) : nullptr;
          Facts && llvm::any_of(Facts->Files, [&](const SourceFile *Each) {
            return Known.callsUnlinked(*Each, Use);
          }))
        Calling.insert(Use.Project);
  for (SourceUse *Use : Deferred)
    Use->IsWanted |= Calling.contains(Use->Project);
}

} // namespace cudalint
