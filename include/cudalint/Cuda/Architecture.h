// GPU architectures, and which code runs on which GPU.

#ifndef CUDALINT_CUDA_ARCHITECTURE_H
#define CUDALINT_CUDA_ARCHITECTURE_H

#include "cudalint/Core/LLVM.h"
#include <compare>
#include <optional>
#include <string>

namespace cudalint {

/// On every GPU that a toolkit in the tables can target.
inline constexpr int64_t MaxBlockThreads = 1024;
inline constexpr int64_t WarpSize = 32;

/// A compute capability as nvcc spells it: 86, 90a, 100f.
struct Arch {
  unsigned Number = 0;
  /// 'a' (this GPU only), 'f' (this family only) or 0.
  char Suffix = 0;

  /// Reads "86" or "90a".
  static std::optional<Arch> parse(StringRef Spelling);

  unsigned major() const { return Number / 10; }
  Arch plain() const { return {Number, 0}; }
  /// "86", "90a".
  std::string str() const;
  /// "8.6".
  std::string dotted() const;
  /// "Ampere"; empty if no GPU has this architecture.
  StringRef generation() const;
  /// Whether only Jetson and DRIVE boards have it.
  bool isEmbedded() const;
  /// Whether a toolkit that is newer than the tables could have added it.
  bool mayBeFuture() const {
    return Number >= 100 && Number < 300 && generation().empty();
  }

  auto operator<=>(const Arch &) const = default;
};

/// One image in a built file.
struct GpuCode {
  Arch Target;
  bool IsPtx = false;

  bool runsOn(Arch Gpu) const;
  /// Whether the driver can compile it for every later GPU.
  bool isPortable() const { return IsPtx && !Target.Suffix; }
  /// "sm_86", "compute_86".
  std::string str() const;

  auto operator<=>(const GpuCode &) const = default;
};

enum class Coverage { None, ThroughPtx, Native };

/// How \p Gpu would run a module that holds \p Images.
Coverage coverage(ArrayRef<GpuCode> Images, Arch Gpu);

/// Every architecture that some GPU has, in ascending order.
ArrayRef<Arch> knownArchs();

/// Names of cards with this architecture, the best known first.
ArrayRef<StringRef> cardsOf(Arch Gpu);

/// Reads a GPU as users name it: 8.6, 86, sm_86 or "RTX 3090".
Expected<Arch> parseGpu(StringRef Name);

} // namespace cudalint

#endif
