// Gets the facts of source files, from the cache or from workers.

#ifndef CUDALINT_LIB_DRIVER_SOURCERUNNER_H
#define CUDALINT_LIB_DRIVER_SOURCERUNNER_H

#include "AnalyzeSources.h"
#include "cudalint/Core/Archive.h"
#include "cudalint/Source/SourceAnalyzer.h"

namespace cudalint {

class SourceRunner {
public:
  SourceRunner(const SourceInputs &Inputs, std::vector<Gap> &Gaps);
  /// Stores what the files' entries in the cache have in common.
  ~SourceRunner();

  /// A result for each job. That of a job which fails has no units, and the
  /// gaps say why.
  std::vector<SourceResult> run(ArrayRef<SourceJob> Jobs);
  /// Whether a job has failed for a cause that may not come back.
  bool hasLostWork() const { return HasLostWork; }
  /// As in SourceAnalysis.
  bool isPartial() const { return IsPartial; }

private:
  /// From this run or from the cache.
  std::optional<SourceResult> recall(const SourceJob &Job);

  const SourceInputs &Inputs;
  std::vector<Gap> &Gaps;
  SourceAnalyzer Analyzer;
  ArchiveContext Archives;
  size_t CommonAtStart = 0;
  bool HasLostWork = false;
  bool IsPartial = false;
};

} // namespace cudalint

#endif
