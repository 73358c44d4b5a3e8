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

/// Replaces a file in one step, keeping its mode and owner. Refuses if it no
/// longer holds \p Old, is read-only, or leads out of \p Root through a link.
Error replaceFile(StringRef Root, StringRef Path, StringRef Old, StringRef New);

} // namespace cudalint

#endif
