// The releases of CUDA, cuDNN, PyTorch and CMake that a project's manifests or
// its README hold it to.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_PINS_H
#define CUDALINT_LIB_RULES_ANALYSIS_PINS_H

#include "RuleContext.h"

namespace cudalint {

class Pins {
public:
  enum class Tool { Cuda, Torch, CMake, Cudnn };

  /// Stands for any minor release, where only the major one is named.
  static constexpr unsigned AnyMinor = 99;

  struct Pin {
    unsigned Release = 0;
    Span Where;
    /// The highest release that some line asks for at least.
    unsigned Least = 0;
  };

  explicit Pins(RuleContext &Context);

  /// Marks \p Found, which needs the release \p Since or a later one, if the
  /// project keeps to an earlier one. Releases are as in Releases.
  void excuse(Finding &Found, Tool Needed, unsigned Since);

  /// Likewise, if \p Step takes its toolkit from a folder of an earlier
  /// release.
  void excuse(Finding &Found, const Compile &Step, unsigned Since);

private:
  static void readLine(const SourceFile &File, StringRef Line, Tool Pinned,
                       Pin &Highest);

  /// The highest that the manifests of the folder have; none has release 0.
  const Pin &pinIn(StringRef Folder, Tool Pinned);
  /// What the READMEs of the folder and of those above it ask for.
  const Pin &statedIn(StringRef Folder, Tool Pinned);
  bool isChosenByUser(Tool Pinned) const;

  RuleContext &Context;
  /// The newest toolkit that one of the project's images builds it with.
  unsigned CudaOfImages = 0;
  std::map<std::pair<std::string, Tool>, Pin> Known, Stated;
};

/// As in Releases, for a value of CUDA_VERSION.
inline unsigned releaseOfCuda(unsigned Version) {
  return Version / 1000 * 100 + Version % 1000 / 10;
}

} // namespace cudalint

#endif
