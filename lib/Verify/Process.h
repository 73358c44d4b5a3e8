// Child processes and their programs.

#ifndef CUDALINT_LIB_VERIFY_PROCESS_H
#define CUDALINT_LIB_VERIFY_PROCESS_H

#include "cudalint/Core/LLVM.h"
#include <chrono>

namespace cudalint {

struct ProcessResult {
  /// Negative if it was killed or did not start.
  int Status = -1;
  bool TimedOut = false;
  /// Standard output and standard error together.
  std::string Output;
};

/// Runs \p Command, whose first word is a path, with no shell. \p Environment
/// holds changes, as for environmentWith(). Thread-safe.
ProcessResult runProcess(ArrayRef<std::string> Command,
                         ArrayRef<std::string> Environment,
                         std::chrono::seconds TimeLimit);

/// Another cudalint may be using \p To, so it appears all at once.
Error copyProgram(const Twine &From, const Twine &To);

} // namespace cudalint

#endif
