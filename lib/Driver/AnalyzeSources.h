// Decides which files are analysed with which flags, and gathers their facts.

#ifndef CUDALINT_LIB_DRIVER_ANALYZESOURCES_H
#define CUDALINT_LIB_DRIVER_ANALYZESOURCES_H

#include "CacheFolder.h"
#include "cudalint/Build/BuildModel.h"
#include "cudalint/Core/FileStore.h"
#include "cudalint/Source/SourceAnalyzer.h"
#include "cudalint/Source/SourceModel.h"
#include "llvm/ADT/StringSet.h"

namespace cudalint {

class MentionIndex;
class SourcePlan;
class SourceRunner;

struct SourceInputs {
  FileStore &Files;
  const BuildModel &Builds;
  /// Every file of the project, for finding headers.
  ArrayRef<std::string> ProjectFiles;
  /// Those that are analysed even if no build compiles or includes them.
  ArrayRef<std::string> Candidates;
  /// The toolkit for those.
  const Toolkit &Nvcc;
  unsigned Jobs = 1;
  CacheFolder &Cache;
  std::function<void(size_t Done, size_t Total)> OnProgress;
  bool LowersAllKernels = false;
  std::vector<WatchedName> Watched;
  /// As allReaders(), with none for the rules that are off.
  ArrayRef<FactReader> Readers;
  /// As in LintRequest.
  std::function<bool()> IsOutdated;
};

/// What one round of a run on a few files reads.
struct SourceScope {
  /// Unless it is null, no other file is analysed.
  const llvm::StringSet<> *Only = nullptr;
  /// The kernels of these files are not wanted.
  const llvm::StringSet<> *ForHostAlone = nullptr;
  /// No finding is wanted in a file that another includes.
  bool SparesHeaders = false;
  /// Unless it is null, any other file is taken from the cache or left out.
  const llvm::StringSet<> *Urgent = nullptr;
};

struct SourceAnalysis {
  SourceModel Model;
  std::vector<Gap> Gaps;
  /// A worker failed or a file changed, which need not happen again.
  bool HasLostWork = false;
  /// Some file was left out, since it is not urgent or the run is outdated.
  bool IsPartial = false;
  /// Its units have moved to the model.
  std::shared_ptr<const SourcePlan> Plan;
};

/// The result does not depend on the number of jobs, nor on the cache.
SourceAnalysis analyzeSources(SourceRunner &Runner, MentionIndex &Index,
                              const SourceScope &Scope = {});

} // namespace cudalint

#endif
