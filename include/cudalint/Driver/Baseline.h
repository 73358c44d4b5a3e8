// Findings that are already known, and so are not reported.

#ifndef CUDALINT_DRIVER_BASELINE_H
#define CUDALINT_DRIVER_BASELINE_H

#include "cudalint/Report/Fingerprint.h"

namespace cudalint {

/// A finding without its line; see Fingerprint.h.
struct KnownFinding {
  /// Absolute, and valid UTF-8.
  std::string Path;
  std::string Rule;
  std::string Code;
  std::string Context;
  /// Empty in a build file, and in an older baseline.
  Shape Unnamed;

  static KnownFinding of(const Finding &Found);
  auto operator<=>(const KnownFinding &) const = default;
};

/// The paths in a baseline start at its folder. \p Path is absolute.
Expected<std::vector<KnownFinding>> readBaseline(StringRef Path);
Error writeBaseline(StringRef Path, ArrayRef<Finding> Findings);

/// Removes at most one finding for each known one, and says how many went.
size_t removeKnown(std::vector<Finding> &Findings,
                   ArrayRef<KnownFinding> Known);

} // namespace cudalint

#endif
