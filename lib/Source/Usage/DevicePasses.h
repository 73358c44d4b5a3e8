// Looks at a unit as the device compiler would, as seldom as will do.

#ifndef CUDALINT_LIB_SOURCE_USAGE_DEVICEPASSES_H
#define CUDALINT_LIB_SOURCE_USAGE_DEVICEPASSES_H

#include "Usage/Code.h"
#include <set>

namespace cudalint {

class DevicePasses {
public:
  explicit DevicePasses(Preprocessor &Frontend) : Frontend(Frontend) {}

  /// Adds the features that the job's architectures lack, and the warp
  /// operations that they no longer have.
  void run(const Code &Host, const SourceJob &Job, const SourceFlags &Flags,
           Unit &Facts);

private:
  /// What a file names, under any macros.
  struct Mentions {
    /// Indices in gpuFeatures().
    std::set<unsigned> Features;
    bool HasWarpOperation = false;
  };

  const Mentions &mentionsIn(const SourceFile &File);

  Preprocessor &Frontend;
  llvm::DenseMap<const SourceFile *, Mentions> Known;
};

} // namespace cudalint

#endif
