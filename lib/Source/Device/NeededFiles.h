// The files that some device code may lean on in any pass, as far as the
// host's pass can tell.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_NEEDEDFILES_H
#define CUDALINT_LIB_SOURCE_DEVICE_NEEDEDFILES_H

#include "Device/Slice.h"
#include "cudalint/Source/Code.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint {

/// Adds to \p Needed what the branches name that this pass has skipped, and
/// what its macros name under any of their definitions.
llvm::DenseSet<const SourceFile *> filesBehind(Slice &Needed, Pieces &Declared,
                                               Code &In);

} // namespace cudalint

#endif
