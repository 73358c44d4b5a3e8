// Sorts the requested paths into projects, each with its settings.

#ifndef CUDALINT_LIB_DRIVER_SELECTION_H
#define CUDALINT_LIB_DRIVER_SELECTION_H

#include "cudalint/Driver/Lint.h"
#include "llvm/ADT/StringSet.h"

namespace cudalint {

/// The requested files of one project that share a settings file.
struct Selection {
  std::string Root;
  /// With the flags laid over them.
  Settings Chosen;
  /// Every file of the project, of any kind, sorted.
  std::vector<std::string> All;
  /// Those that are not excluded.
  std::vector<std::string> Included;
  /// Those whose findings are wanted.
  llvm::StringSet<> Wanted;
  /// The requested folders that could not be looked into.
  std::vector<Gap> Gaps;
};

/// Whether the file is a source, a header or a build file.
bool isLintable(StringRef Path);

Expected<std::vector<Selection>> selectFiles(const LintRequest &Request);

/// An error that starts with \p Path as the user would write it, and a colon.
Error errorIn(const LintRequest &Request, StringRef Path, const Twine &Rest);

} // namespace cudalint

#endif
