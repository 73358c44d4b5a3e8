// Runs built probes, and sets what they did beside what was predicted.

#ifndef CUDALINT_VERIFY_RUNNER_H
#define CUDALINT_VERIFY_RUNNER_H

#include "cudalint/Verify/Probe.h"
#include <chrono>

namespace cudalint {

struct Observation {
  Outcome Result = Outcome::CompiledNotRun;
  /// The `__CUDA_ARCH__` that ran, or 0.
  unsigned CudaArch = 0;
  std::string Detail;
};

struct Comparison {
  Outcome Predicted = Outcome::CompiledNotRun;
  Observation Observed;

  /// A run that never took place, or ran out of time, contradicts nothing.
  bool disagrees() const;
};

/// One probe on one GPU.
struct ProbeResult {
  const BuiltProbe *Probe = nullptr;
  /// Null if there is no GPU.
  const AttachedGpu *Gpu = nullptr;
  Comparison Normal;
  /// With the machine code set aside, as a later GPU would have to.
  std::optional<Comparison> ForcedJit;

  bool contradictsPrediction() const;
  bool failsAsWritten() const;
};

struct RunnerOptions {
  std::chrono::seconds TimeLimit{60};
  /// Where to show progress; may be null.
  raw_ostream *Progress = nullptr;
};

/// The results point into \p Set and \p Gpus.
Expected<std::vector<ProbeResult>> runProbes(const ProbeSet &Set,
                                             ArrayRef<AttachedGpu> Gpus,
                                             const RunnerOptions &Options);

} // namespace cudalint

#endif
