// Compiles probes, and carries them from one machine to another.

#ifndef CUDALINT_VERIFY_BUILDER_H
#define CUDALINT_VERIFY_BUILDER_H

#include "cudalint/Verify/Probe.h"
#include <chrono>

namespace cudalint {

struct BuilderOptions {
  /// The architectures of the GPUs that are attached here.
  std::vector<Arch> BuildGpus;
  /// Where the programs go. One that is already there is not built again.
  std::string Directory;
  /// 0: one for each core.
  unsigned Jobs = 0;
  std::chrono::seconds TimeLimit{600};
  /// Where to show progress; may be null.
  raw_ostream *Progress = nullptr;
};

/// Flags that nvcc rejects are a result; an nvcc that can build nothing at all
/// is an error.
Expected<ProbeSet> buildProbes(const ProbePlan &Plan,
                               const BuilderOptions &Options);

/// Copies the programs into \p Directory, with a file that describes them.
Error saveProbes(const ProbeSet &Set, StringRef Directory);
Expected<ProbeSet> loadProbes(StringRef Directory);

} // namespace cudalint

#endif
