// What the tables say that a probe will do.

#ifndef CUDALINT_VERIFY_PREDICTION_H
#define CUDALINT_VERIFY_PREDICTION_H

#include "cudalint/Verify/Probe.h"

namespace cudalint {

/// \p BuildGpus are those that `-arch=native` would find.
Expectation expect(const ArchSet &Archs, const Toolkit &Nvcc,
                   ArrayRef<Arch> BuildGpus);
Expectation expect(const LinkTrial &Trial);

/// The outcome on a GPU whose driver is new enough.
Outcome predict(const BuiltProbe &Probe, Arch Gpu);

/// The outcome on \p Gpu; with \p ForcesJit, under CUDA_FORCE_PTX_JIT.
Outcome predict(const BuiltProbe &Probe, const AttachedGpu &Gpu,
                bool ForcesJit = false);

Outcome predictWithoutGpu(const BuiltProbe &Probe);

} // namespace cudalint

#endif
