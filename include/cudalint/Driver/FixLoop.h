// What all the fixes together make of a project.

#ifndef CUDALINT_DRIVER_FIXLOOP_H
#define CUDALINT_DRIVER_FIXLOOP_H

#include "cudalint/Driver/Lint.h"

namespace cudalint {

struct FixedFile {
  std::string Path;
  /// The project's root, outside which nothing may be written.
  std::string Root;
  /// As stored, which may be UTF-16.
  std::string Old;
  std::string New;
  /// Files that one fix edits together share a group.
  size_t Group = 0;
};

struct FixResult {
  /// By path.
  std::vector<FixedFile> Files;
  /// Of the fixed text.
  LintResult Remaining;
  bool FailedBefore = false;
};

/// Fixes and lints again until nothing changes. Writes nothing. With
/// \p OnlyFile, takes no fix that would edit another.
Expected<FixResult> fixInMemory(LintRequest Request, bool AllowUnsafe,
                                StringRef OnlyFile = {});

} // namespace cudalint

#endif
