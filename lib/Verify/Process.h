// Child processes, their files, and a count of how many are done.

#ifndef CUDALINT_LIB_VERIFY_PROCESS_H
#define CUDALINT_LIB_VERIFY_PROCESS_H

#include "cudalint/Core/LLVM.h"
#include <chrono>
#include <mutex>
#include <optional>

namespace cudalint {

struct ProcessResult {
  /// Negative if it was killed or did not start.
  int Status = -1;
  bool TimedOut = false;
  /// Standard output and standard error together.
  std::string Output;
};

/// Runs \p Command, whose first word is a path, with no shell. Each of
/// \p Environment is "NAME=VALUE" to set a variable or "NAME" to unset it.
/// Thread-safe.
ProcessResult runProcess(ArrayRef<std::string> Command,
                         ArrayRef<std::string> Environment,
                         std::chrono::seconds TimeLimit);

/// Shows "compiling 3 probes", and on a terminal how many are done.
class ProgressLine {
public:
  ProgressLine(raw_ostream *OS, StringRef Verb, size_t Total);
  ~ProgressLine();

  /// Thread-safe.
  void advance();

private:
  raw_ostream *OS;
  std::string Title;
  size_t Done = 0;
  std::mutex Lock;
};

} // namespace cudalint

#endif
