// The outcome of a run, and the formats that it is printed in.

#ifndef CUDALINT_REPORT_REPORT_H
#define CUDALINT_REPORT_REPORT_H

#include "cudalint/Core/Finding.h"

namespace cudalint {

struct Report {
  /// By path and position.
  std::vector<Finding> Findings;
  std::vector<Gap> Gaps;
  size_t Files = 0;
  /// The launches that were judged.
  size_t Launches = 0;

  /// What `--fix` did before these findings were made.
  size_t FixesApplied = 0;
  size_t FilesFixed = 0;
  /// Sentences for people, such as which toolkit was assumed.
  std::vector<std::string> Remarks;
};

struct PrintOptions {
  /// Paths are shown relative to this.
  std::string Directory;
  /// On a terminal, a rule's long tail of findings is folded into a count.
  bool IsTerminal = false;
};

struct Format {
  llvm::StringLiteral Name;
  /// Uses colours if the stream has them enabled.
  void (*Print)(const Report &, const PrintOptions &, raw_ostream &);
};

/// The error suggests the nearest name.
Expected<Format> findFormat(StringRef Name);

} // namespace cudalint

#endif
