// Remembers the steps of a lint that concern a whole project: reading its
// builds, running the rules, and checking their fixes.

#ifndef CUDALINT_LIB_DRIVER_STEPCACHE_H
#define CUDALINT_LIB_DRIVER_STEPCACHE_H

#include "CacheFolder.h"
#include "FixCheck/FixCheck.h"
#include "cudalint/Build/Explorer.h"
#include "cudalint/Driver/Lint.h"
#include "cudalint/Rules/Rule.h"
#include "llvm/ADT/StringSet.h"

namespace cudalint {

/// What the rules say of a whole project, before any is ignored or suppressed.
struct RuleResults {
  std::vector<Finding> Findings;
  std::vector<Gap> Gaps;
  std::vector<Subject> Subjects;
};

struct KnownVerdict {
  uint64_t HashOfFix = 0;
  FixVerdict Verdict;
};

/// Stands for those that can change a result.
std::string keyOf(const BuildOptions &Options);

/// An entry lists every file and folder that the store had been asked for when
/// its step ended, and holds for as long as they are unchanged.
class StepCache {
public:
  /// \p All are the project's files, and \p Included those that are linted.
  StepCache(CacheFolder &Folder, FileStore &Files, ArrayRef<std::string> All,
            ArrayRef<std::string> Included, const BuildOptions &Options);

  std::optional<BuildModel> loadBuilds();
  void storeBuilds(const BuildModel &Builds);

  /// Adds what only the rules' results depend on.
  void addToKey(ArrayRef<const Rule *> Rules, const RuleOptions &Options,
                const LintRequest &Request, const std::string &Database);
  /// Adds the only files whose findings the results hold.
  void addToKey(const llvm::StringSet<> &Wanted);
  std::optional<RuleResults> loadResults();
  void storeResults(const RuleResults &Results);
  std::vector<KnownVerdict> loadVerdicts();
  void storeVerdicts(const std::vector<KnownVerdict> &Verdicts);

private:
  template <typename T> std::optional<T> load(StringRef Step);
  void store(StringRef Step, const auto &Value);

  CacheFolder &Folder;
  FileStore &Files;
  std::string Key;
  /// Of the lists of files. A new file replaces an entry, and adds none.
  uint64_t ListHash = 0;
};

} // namespace cudalint

#endif
