// The two ways in which nvcc compresses GPU code.

#ifndef CUDALINT_LIB_BINARY_DECOMPRESSION_H
#define CUDALINT_LIB_BINARY_DECOMPRESSION_H

#include "cudalint/Core/LLVM.h"
#include <optional>
#include <string>

namespace cudalint {

/// Each gives nothing unless \p Packed unpacks to exactly \p Size bytes.
std::optional<std::string> unpackLz4Block(StringRef Packed, uint64_t Size);
std::optional<std::string> unpackZstd(StringRef Packed, uint64_t Size);

} // namespace cudalint

#endif
