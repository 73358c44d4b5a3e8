// Applying fixes: to text, to a diff, and to the disk.

#ifndef CUDALINT_REPORT_FIXES_H
#define CUDALINT_REPORT_FIXES_H

#include "cudalint/Core/Finding.h"
#include <map>

namespace cudalint {

struct AppliedFixes {
  /// The new contents of each file that changed.
  std::map<const SourceFile *, std::string> Contents;
  std::vector<const Fix *> Fixes;
};

/// Applies the fixes that do not overlap an earlier one; the rest are left for
/// another pass. An edit that several fixes share is made once.
AppliedFixes applyFixes(ArrayRef<const Fix *> Fixes);

/// \p Within's text after \p Edits, which lie inside it and do not overlap.
std::string applyEdits(Span Within, std::vector<Edit> Edits);

/// Prints a unified diff that `patch -p1` and `git apply` take.
void printDiff(StringRef Path, StringRef Old, StringRef New, raw_ostream &Out);

struct FileChange {
  StringRef Root, Path, Old, New;
};

/// Replaces each file in one step, keeping its mode and owner. Replaces none if
/// one no longer holds its old bytes, cannot be written, or leads out of its
/// root through a link. The error names that file from \p Directory.
Error replaceFiles(ArrayRef<FileChange> Changes, StringRef Directory);

} // namespace cudalint

#endif
