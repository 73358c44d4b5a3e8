// Gets the facts of source files, from the cache or from workers.

#ifndef CUDALINT_LIB_DRIVER_SOURCERUNNER_H
#define CUDALINT_LIB_DRIVER_SOURCERUNNER_H

#include "AnalyzeSources.h"
#include "cudalint/Core/Archive.h"
#include "cudalint/Core/WorkerPool.h"
#include "cudalint/Source/SourceAnalyzer.h"

namespace cudalint {

/// Serves all the rounds of a run, and those of the next after an edit.
class SourceRunner {
public:
  explicit SourceRunner(SourceInputs Inputs);

  /// A result for each job. That of a job which fails has no units, and
  /// \p Outcome says why.
  std::vector<SourceResult> run(ArrayRef<SourceJob> Jobs,
                                const SourceScope &Scope,
                                SourceAnalysis &Outcome);

  /// Gives back the workers' memory.
  void rest();

  /// Stores what the files' entries in the cache have in common, and keeps one
  /// worker for the next run.
  void endRun();
  /// Between runs, says that the store has another text for the file.
  void noteEdit(StringRef Path);

  SourceInputs Inputs;

private:
  /// From this run or from the cache.
  std::optional<SourceResult> recall(const SourceJob &Job, StringRef Packed,
                                     const SourceScope &Scope);
  /// Runs in a worker.
  std::string analyze(StringRef Message);
  /// What a worker gets before each job, since it may be older than an edit.
  std::string packEdits() const;
  void applyEdits(StringRef Packed);

  SourceAnalyzer Analyzer;
  ArchiveContext Archives;
  WorkerPool Workers;
  /// With a packed job after it, it is the key of the job's entry.
  std::string KeyOfReaders;
  /// By the packed job, what earlier rounds on a few files have got.
  llvm::StringMap<SourceResult> Kept;
  /// The files that have changed since the workers were started.
  std::set<std::string> Edited;
  size_t EditsSinceFork = 0;
  size_t CommonAtStart = 0;
  bool HasReadAll = false;
};

} // namespace cudalint

#endif
