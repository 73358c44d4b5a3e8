#include "OutermostBuilds.h"
#include "RunApart.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace cudalint {

/// With fewer, the workers are better spent on the variants of each.
static constexpr size_t MinSharedBuilds = 12;

std::vector<Build> readOutermost(ArrayRef<StringRef> Candidates,
                                 FileStore &Files, const BuildOptions &Options,
                                 ReadOneBuild Read) {
  BuildOptions InWorker = Options;
  InWorker.Jobs = 1;
  std::vector<Build> Builds;
  llvm::StringSet<> Reached;
  while (!Candidates.empty()) {
    // Files of one depth seldom include each other, so little is read in vain.
    ArrayRef<StringRef> Level = Candidates.take_while([&](StringRef Path) {
      return Path.count('/') == Candidates.front().count('/');
    });
    Candidates = Candidates.drop_front(Level.size());
    SmallVector<StringRef> Paths = llvm::filter_to_vector(
        Level, [&](StringRef Path) { return !Reached.contains(Path); });
    std::vector<std::optional<Build>> Ahead(Paths.size());
    if (Options.Jobs > 1 && Paths.size() >= MinSharedBuilds)
      Ahead =
          runApart<Build>(Paths.size(), Files, Options.Jobs,
                          [&](size_t At) { return Read(Paths[At], InWorker); });
    for (auto [Path, Known] : llvm::zip(Paths, Ahead)) {
      if (Reached.contains(Path))
        continue;
      Builds.push_back(Known ? std::move(*Known) : Read(Path, Options));
      Reached.insert_range(Builds.back().Files);
    }
  }
  return Builds;
}

} // namespace cudalint
