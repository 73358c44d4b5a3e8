// Gets the facts of source files, from the cache or from workers.

#ifndef CUDALINT_LIB_DRIVER_SOURCERUNNER_H
#define CUDALINT_LIB_DRIVER_SOURCERUNNER_H

#include "AnalyzeSources.h"
#include "FactsCache.h"
#include "cudalint/Source/Serialization.h"

namespace cudalint {

class SourceRunner {
public:
  SourceRunner(const SourceInputs &Inputs, std::vector<Gap> &Gaps);

  /// A result for each job. That of a job which fails has no units, and the
  /// gaps say why.
  std::vector<SourceResult> run(ArrayRef<SourceJob> Jobs);

private:
  const SourceInputs &Inputs;
  std::vector<Gap> &Gaps;
  SourceAnalyzer Analyzer;
  FactsReader Reader;
  FactsCache Cache;
};

} // namespace cudalint

#endif
