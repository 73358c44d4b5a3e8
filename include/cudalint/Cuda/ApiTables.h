// What toolkits have dropped, what GPUs lack, and what NVRTC cannot include.

#ifndef CUDALINT_CUDA_APITABLES_H
#define CUDALINT_CUDA_APITABLES_H

#include "cudalint/Cuda/Architecture.h"

namespace cudalint {

/// A row of data/removed.txt, which explains the kinds.
struct RemovedApi {
  enum class Kind { Name, Field, Header, Template, Signature, Warp, Ptx };

  Kind Type = Kind::Name;
  SmallVector<StringRef, 1> Names;
  /// The first CUDA_VERSION without it.
  unsigned Since = 0;
  /// For a signature: a letter for each argument of the old form.
  StringRef Arguments;
  /// The structure of a field, or the namespace of a name.
  StringRef Scope;
  /// Empty if no fix is mechanical.
  StringRef Replacement;
  StringRef Advice;

  /// Such a row goes with the architecture, and is looked for in device passes.
  bool isWarpOperation() const {
    return Type == Kind::Warp || Type == Kind::Ptx;
  }
};

ArrayRef<RemovedApi> removedApis();
/// The indices of the rows that list \p Name.
ArrayRef<unsigned> removedApisNamed(StringRef Name);

/// The first architecture whose warp operations all take a mask.
inline constexpr Arch FirstArchWithMasks{70};

/// A row of data/features.txt, which explains the kinds.
struct GpuFeature {
  enum class Kind { Call, Fragment, Ptx };

  Kind Type = Kind::Call;
  SmallVector<StringRef, 1> Names;
  /// If there are any, one must be the operand's type or a PTX modifier.
  SmallVector<StringRef, 1> Qualifiers;
  /// One lowest architecture, or all of the `a` and `f` forms that have it.
  SmallVector<Arch, 1> Archs;

  bool isAvailableOn(Arch Target) const {
    return Archs.front().Suffix ? llvm::is_contained(Archs, Target)
                                : Target.Number >= Archs.front().Number;
  }
};

ArrayRef<GpuFeature> gpuFeatures();
/// The indices of the rows that list \p Name; for PTX, its part before any dot.
ArrayRef<unsigned> gpuFeaturesNamed(StringRef Name);

/// For a host header, its counterpart in libcu++, or "" if it has none. Nothing
/// for any other header.
std::optional<StringRef> deviceHeaderFor(StringRef Header);

/// Whether \p Function only turns a status into text.
inline bool describesError(StringRef Function) {
  return Function == "cudaGetErrorString" || Function == "cudaGetErrorName";
}

} // namespace cudalint

#endif
