// What toolkits have dropped, what GPUs lack, and what NVRTC cannot include.

#ifndef CUDALINT_CUDA_APITABLES_H
#define CUDALINT_CUDA_APITABLES_H

#include "cudalint/Cuda/Architecture.h"

namespace cudalint {

/// A row of data/removed.txt or removed-torch.txt, which explain the kinds, or
/// of a generated table in data/removed.
struct RemovedApi {
  enum class Kind {
    Name,
    Base,
    Field,
    Header,
    Sample,
    Library,
    Device,
    Template,
    Signature,
    Warp,
    Ptx,
    Dispatch,
    Method,
    State,
  };

  Kind Type = Kind::Name;
  bool IsOfTorch = false;
  SmallVector<StringRef, 1> Names;
  /// The first CUDA_VERSION, or release of PyTorch, without it.
  unsigned Since = 0;
  /// "cuDNN 8", if it went with a library that this toolkit needs.
  StringRef Release;
  /// For a signature: a letter for each argument of the old form.
  StringRef Arguments;
  /// The structure of a field, or the namespace of a name.
  StringRef Scope;
  StringRef Advice;

  /// These make a mechanical fix; each may be empty.
  StringRef Replacement, Include, Shim;
  /// Counts from 1.
  unsigned DroppedArgument = 0;

  /// "CUDA 13.0", "cuDNN 8" or "PyTorch 1.11".
  std::string describeRelease() const;
  /// Whether code that uses it must also name its scope.
  bool needsScope() const { return !Scope.empty() && Type != Kind::Field; }
  /// Such a row goes with the architecture, and is looked for in device passes.
  bool isWarpOperation() const {
    return Type == Kind::Warp || Type == Kind::Ptx;
  }
};

ArrayRef<RemovedApi> removedApis();
/// The indices of the rows that list \p Name.
ArrayRef<unsigned> removedApisNamed(StringRef Name);

/// One signature from data/builtins.txt.
struct DeviceBuiltin {
  StringRef Name;
  /// "double*, double"
  std::string Parameters;
  unsigned FirstArch = 0, LastArch = ~0U;
  /// Empty if every CUDA file has it.
  StringRef Header;
  /// The test under which the toolkit lacks it.
  std::string Test;
};

ArrayRef<DeviceBuiltin> deviceBuiltins();

/// A row of data/includes.txt: names that one header is there for.
struct HeaderNames {
  StringRef Header;
  /// With their namespace.
  SmallVector<StringRef> Names;
};

ArrayRef<HeaderNames> headerNames();
/// Whether \p Header brings the names of the row too, under that major release
/// of GCC. Nothing if the header is not in the table.
std::optional<bool> bringsNames(StringRef Header, size_t Row, unsigned Gcc);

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

/// Whether it is a header of Thrust, CUB or libcu++.
inline bool isCcclHeader(StringRef Header) {
  return Header.starts_with("thrust/") || Header.starts_with("cub/") ||
         Header.starts_with("cuda/std/") ||
         (Header.starts_with("cuda/") && !Header.contains('.'));
}

/// Whether \p Function only turns a status into text.
inline bool describesError(StringRef Function) {
  return Function == "cudaGetErrorString" || Function == "cudaGetErrorName";
}

} // namespace cudalint

#endif
