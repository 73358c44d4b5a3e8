// Runs jobs in forked processes, so that a crash or a hang costs one job.

#ifndef CUDALINT_LIB_DRIVER_WORKERPOOL_H
#define CUDALINT_LIB_DRIVER_WORKERPOOL_H

#include "cudalint/Core/LLVM.h"
#include <chrono>
#include <functional>

namespace cudalint {

struct WorkerLimits {
  unsigned Processes = 1;
  /// Of the processor, so that a busy machine gives the same findings.
  std::chrono::seconds TimePerJob{60};
  /// By the clock, for a worker that waits for something.
  std::chrono::seconds WaitPerJob{600};
  /// What a worker may allocate beyond what it inherits.
  uint64_t Memory = uint64_t(2) << 30;
  /// Asked now and then, unless it is empty. If it gives true, all jobs that
  /// are left are dropped.
  std::function<bool()> IsOutdated;
};

/// Calls \p Work in a worker for each job below \p Count, and \p Done in this
/// process with its bytes or with why there are none, in any order. Workers see
/// this process as it is now, so it must have no other threads.
void runInWorkers(size_t Count, const WorkerLimits &Limits,
                  function_ref<std::string(size_t)> Work,
                  function_ref<void(size_t, Expected<std::string>)> Done);

} // namespace cudalint

#endif
