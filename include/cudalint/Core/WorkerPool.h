// Runs jobs in forked processes, so that a crash or a hang costs one job.

#ifndef CUDALINT_CORE_WORKERPOOL_H
#define CUDALINT_CORE_WORKERPOOL_H

#include "cudalint/Core/LLVM.h"
#include <chrono>
#include <functional>

namespace cudalint {

struct WorkerLimits {
  /// With none, the jobs run in this process, under no limit.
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

/// A worker lives from its first job until stop(), so what it keeps serves
/// later jobs. It sees this process as it was then, with no other threads.
class WorkerPool {
public:
  using Task = std::function<std::string(StringRef Job)>;

  WorkerPool(WorkerLimits Limits, Task Work);
  ~WorkerPool();

  /// Calls \p Done in this process with each job's index, and with its answer
  /// or why there is none, in any order.
  void run(ArrayRef<std::string> Jobs,
           function_ref<void(size_t, Expected<std::string>)> Done);

  /// Gives back the memory of all workers but the first \p Spared.
  void stop(size_t Spared = 0);

private:
  class Worker;

  std::vector<bool> waitForAny() const;
  bool takeOver(Worker &Idle);

  WorkerLimits Limits;
  Task Work;
  std::vector<Worker> Workers;
};

} // namespace cudalint

#endif
