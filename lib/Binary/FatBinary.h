// nvcc's container for the GPU code of one module.

#ifndef CUDALINT_LIB_BINARY_FATBINARY_H
#define CUDALINT_LIB_BINARY_FATBINARY_H

#include "cudalint/Binary/BinaryFile.h"
#include <map>

namespace cudalint {

bool isFatBinary(StringRef Bytes);

/// Reads the fat binaries that follow one another in \p Bytes, by offset.
Expected<std::map<uint64_t, GpuModule>> readFatBinaries(StringRef Bytes);

} // namespace cudalint

#endif
