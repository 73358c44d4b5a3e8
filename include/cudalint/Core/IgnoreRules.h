// Patterns as in .gitignore.

#ifndef CUDALINT_CORE_IGNORERULES_H
#define CUDALINT_CORE_IGNORERULES_H

#include "cudalint/Core/LLVM.h"
#include <vector>

namespace cudalint {

class IgnoreRules {
public:
  /// Adds a pattern that applies below \p Directory. The last match decides.
  void add(StringRef Directory, StringRef Pattern);
  void addLines(StringRef Directory, StringRef Patterns);

  /// Whether \p Path itself is ignored, whatever holds for its folders.
  bool matches(StringRef Path, bool IsDirectory) const;
  /// Whether the file, or a folder on the way to it, is ignored.
  bool covers(StringRef Path) const;

private:
  struct Entry {
    std::string Directory;
    std::string Glob;
    bool IsNegated = false;
    bool NeedsDirectory = false;
    bool IsAnchored = false;
  };

  std::vector<Entry> Entries;
};

/// A pattern, and the folder below which it applies.
struct PathPattern {
  std::string Directory;
  std::string Pattern;
};

/// As IgnoreRules::covers.
bool covers(ArrayRef<PathPattern> Patterns, StringRef Path);

} // namespace cudalint

#endif
