// What follows from the contents of a built file.

#ifndef CUDALINT_BINARY_INSPECTION_H
#define CUDALINT_BINARY_INSPECTION_H

#include "cudalint/Binary/BinaryFile.h"

namespace cudalint {

/// How one GPU would run a whole file.
struct GpuVerdict {
  Arch Gpu;
  /// That of the module that fares worst.
  Coverage Result = Coverage::Native;
  /// The indices of the modules that it cannot run.
  std::vector<size_t> Blockers;
};

GpuVerdict judgeGpu(const BinaryFile &File, Arch Gpu);

/// Modules that keep the file from GPUs which other modules were built for.
struct StaleModules {
  std::vector<size_t> Indices;
  std::vector<Arch> LostGpus;
};

/// Empty if the same GPUs run every module. Otherwise the flags of most modules
/// count as the intended ones, unless they are the narrowest.
std::vector<StaleModules> findStaleModules(const BinaryFile &File);

/// Driver functions that a linked file names although it neither links nor
/// opens the driver.
struct UnreachableDriverFunctions {
  std::vector<std::string> Symbols;
  /// Those that it would look up with `dlsym`.
  std::vector<std::string> Strings;
};

UnreachableDriverFunctions
findUnreachableDriverFunctions(const BinaryFile &File);

} // namespace cudalint

#endif
