// How a unit uses CUDA's API, its GPU's features and NVRTC.

#ifndef CUDALINT_SOURCE_USAGE_H
#define CUDALINT_SOURCE_USAGE_H

#include "cudalint/Core/SourceFile.h"
#include "cudalint/Cuda/Architecture.h"

namespace cudalint {

struct RemovedUse {
  /// An index in removedApis().
  uint32_t Row = 0;
  std::string Name;
  /// Where the name is spelt.
  Span Where;
  /// A call's arguments, if they are all spelt beside the name.
  std::vector<Span> Arguments;
  /// For a warp operation, an architecture whose device pass has it.
  uint32_t Target = 0;
};

/// A function's first use of a feature that an architecture lacks.
struct FeatureUse {
  /// An index in gpuFeatures().
  uint32_t Row = 0;
  std::string Name;
  Arch Target;
  Span Where;
};

/// What is constant between a launch's chevrons.
struct LaunchShape {
  /// A negative size is kept as 0.
  using Size = std::optional<uint64_t>;

  Span Where;
  /// Without scope or template arguments.
  std::string Kernel;
  /// The dimensions that are written.
  std::vector<Size> Grid, Block;
  Size SharedBytes;
  /// From the kernel's `__launch_bounds__`.
  Size MaxThreads;
  Span Bounds;
  /// The unit uses the kernel's address, or does not declare the kernel.
  bool MayOptIn = false;

  /// The stream is left out, or is null.
  bool IsOnDefaultStream = false;
  uint32_t ArgumentCount = 0;
  /// The last of them, if it is spelt at the launch.
  Span LastArgument;
};

struct DivergentBarrier {
  Span Where;
  /// The word in the condition that differs between threads.
  Span Cause;
};

/// A pointer that is used as if it were in the other memory.
struct SpaceMismatch {
  enum class Kind : uint8_t { Copy, KernelArgument, HostAccess };

  Kind Type = Kind::Copy;
  Span Where;
  std::string Pointer;
  bool IsOnDevice = false;
  /// Where it gets its memory.
  Span Origin;
  /// For a copy: the direction as it is typed, and the right one if both ends
  /// are known.
  Span Direction;
  std::string RightDirection;
};

/// An `#include` of a host header in source for NVRTC.
struct RuntimeInclude {
  std::string Header;
  Span Where;
  /// The call that hands the source over.
  Span Compiler;
};

struct Usage {
  /// The highest CUDA_VERSION among the flags that give this unit.
  uint32_t NewestCuda = 0;
  /// Files that only a device pass, or source for NVRTC, includes.
  std::vector<const SourceFile *> OtherFiles;

  std::vector<RemovedUse> Removed;
  std::vector<FeatureUse> Features;
  /// The tests of `__CUDA_ARCH__` in host-only functions.
  std::vector<Span> ArchTestsInHost;
  std::vector<LaunchShape> Launches;
  /// The words in calls that raise a kernel's limit of shared memory.
  std::vector<std::string> SharedMemoryOptIns;
  std::vector<DivergentBarrier> Barriers;
  std::vector<SpaceMismatch> Mismatches;
  std::vector<RuntimeInclude> RuntimeIncludes;

  /// The first header of Thrust, CUB or libcu++.
  Span CcclHeader;
  /// The first header of PyTorch, and the first that declares its streams.
  Span TorchHeader, TorchStreamHeader;
  /// It uses the first cuBLAS interface, whose functions return no status.
  bool HasLegacyCublas = false;
};

} // namespace cudalint

#endif
