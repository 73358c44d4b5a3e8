// Keeps serialised facts between runs. Whatever goes wrong here costs only
// time.

#ifndef CUDALINT_LIB_DRIVER_FACTSCACHE_H
#define CUDALINT_LIB_DRIVER_FACTSCACHE_H

#include "cudalint/Source/SourceAnalyzer.h"

namespace cudalint {

/// One file for each job, so an edited source replaces its own entry. The
/// caller checks that an entry's inputs are unchanged.
class FactsCache {
public:
  /// With no directory, nothing is kept.
  FactsCache(StringRef Directory, StringRef ProjectRoot);
  /// Brings the directory back under its size limit.
  ~FactsCache();

  std::optional<std::string> load(const SourceJob &Job) const;
  void store(const SourceJob &Job, StringRef Bytes);

private:
  std::string pathOf(const SourceJob &Job) const;

  std::string Directory;
  /// Stands for this build of the program, and for the project.
  std::string Identity;
  bool HasStored = false;
};

} // namespace cudalint

#endif
