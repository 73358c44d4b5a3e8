// The library functions that take a size in bytes.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_BYTESIZES_H
#define CUDALINT_LIB_RULES_ANALYSIS_BYTESIZES_H

#include "cudalint/Core/LLVM.h"

namespace cudalint {

struct ByteFunction {
  StringRef Name;
  /// A letter for each parameter up to the size, which is the last: a pointer
  /// to the memory, the address of such a pointer, a symbol, or anything else.
  StringRef Parameters;

  size_t sizePosition() const { return Parameters.size() - 1; }
};

inline constexpr ByteFunction ByteFunctions[] = {
    {"cudaMalloc", "a#"},
    {"cudaMallocAsync", "a#"},
    {"cudaMallocManaged", "a#"},
    {"cudaMallocHost", "a#"},
    {"cudaMallocPitch", "a-#"},
    {"cudaHostAlloc", "a#"},
    {"cudaHostRegister", "p#"},
    {"cudaMemcpy", "pp#"},
    {"cudaMemcpyAsync", "pp#"},
    {"cudaMemcpy2D", "p-p-#"},
    {"cudaMemcpy2DAsync", "p-p-#"},
    {"cudaMemcpyPeer", "p-p-#"},
    {"cudaMemcpyPeerAsync", "p-p-#"},
    {"cudaMemcpyToSymbol", "sp#"},
    {"cudaMemcpyToSymbolAsync", "sp#"},
    {"cudaMemcpyFromSymbol", "ps#"},
    {"cudaMemcpyFromSymbolAsync", "ps#"},
    {"cudaMemset", "p-#"},
    {"cudaMemsetAsync", "p-#"},
    {"cudaMemPrefetchAsync", "p#"},
    {"cuMemAlloc", "-#"},
    {"cuMemcpyHtoD", "-p#"},
    {"cuMemcpyHtoDAsync", "-p#"},
    {"cuMemcpyDtoH", "p-#"},
    {"cuMemcpyDtoHAsync", "p-#"},
    {"malloc", "#"}};

} // namespace cudalint

#endif
