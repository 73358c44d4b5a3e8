// The device passes of a compile.

#ifndef CUDALINT_CUDA_DEVICEARCHS_H
#define CUDALINT_CUDA_DEVICEARCHS_H

#include "cudalint/Cuda/ArchFlags.h"
#include <set>

namespace cudalint {

/// The virtual architectures that one of \p Toolkits is sure to compile for.
std::set<Arch> devicePassesOf(const ArchSet &Archs, ArrayRef<Toolkit> Toolkits);

} // namespace cudalint

#endif
