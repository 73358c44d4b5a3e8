// The CUDA libraries: their names in builds, and the functions that they hold.

#ifndef CUDALINT_CUDA_LIBRARY_H
#define CUDALINT_CUDA_LIBRARY_H

#include "cudalint/Core/LLVM.h"

namespace cudalint {

struct CudaLibrary {
  /// The name after `-l`: "cuda".
  StringRef LinkName;
  /// For messages: "the CUDA driver".
  StringRef Title;
  /// FindCUDAToolkit's target, "CUDA::cuda_driver"; empty if it has none.
  StringRef CMakeTarget;
  /// The first CMake release with that target.
  StringRef CMakeSince;
  /// The driver installs it, and the toolkit has only a stub to link with.
  bool IsStub = false;
  /// The link names of the libraries that it loads itself.
  SmallVector<StringRef, 2> Loads;
  /// The position in cudaLibraries().
  unsigned Index = 0;
};

ArrayRef<CudaLibrary> cudaLibraries();
const CudaLibrary &driverLibrary();
const CudaLibrary &runtimeLibrary();

/// The library that `-lName` links, in any of its forms (`cublas_static`).
const CudaLibrary *libraryNamed(StringRef Name);

/// The library that exports the function which source code calls \p Function.
const CudaLibrary *libraryOfFunction(StringRef Function);

/// Whether \p Function returns the error that a failed launch leaves.
inline bool readsLastError(StringRef Function) {
  // Ports to HIP and MUSA rename the runtime's functions with macros.
  return (Function.consume_back("GetLastError") ||
          Function.consume_back("PeekAtLastError")) &&
         (Function == "cuda" || Function == "hip" || Function == "musa");
}

} // namespace cudalint

#endif
