// The names by which a user tells a build which GPU or toolkit they have.

#ifndef CUDALINT_CUDA_MACHINENAMES_H
#define CUDALINT_CUDA_MACHINENAMES_H

#include "cudalint/Cuda/Toolkit.h"

namespace cudalint {

/// "Pascal".
bool isGeneration(StringRef Word);

/// Whether a word of \p Phrase can be nothing but a card, an architecture or a
/// toolkit: `app_p100`, `WITH_SM35`, `sm_80`, `Kepler`, `CUDA9`.
bool namesMachine(StringRef Phrase);
/// Likewise, or one is the number of a card or an architecture: `3090`, `8.6`.
bool mayNameMachine(StringRef Phrase);

/// Whether a macro turns on code for a GPU that is not NVIDIA's, which has
/// other warps, limits and libraries: `USE_ROCM=1`.
bool isForOtherVendor(ArrayRef<std::string> Defines);

/// Whether the macro is one like `WITH_CUDA`, which picks no toolkit or GPU.
bool turnsCudaOn(StringRef Macro);

/// Whether the text of a build file may concern CUDA at all.
bool mentionsCuda(StringRef Code);
/// Whether it may name an architecture.
bool mentionsArchs(StringRef Code);
/// Whether \p Nvcc knows each `sm_NN`, `compute_NN` and `arch=WORD` in it.
bool acceptsArchsIn(const Toolkit &Nvcc, StringRef Code);
/// Whether a trial with these words fails for its architecture.
bool failsTrial(const Toolkit &Nvcc, StringRef Words);

/// Whether \p Command runs a program that reports on the machine's GPU.
bool asksForGpu(StringRef Command);

} // namespace cudalint

#endif
