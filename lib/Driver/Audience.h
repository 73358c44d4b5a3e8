// Tells which of a project's code others can link with or include.

#ifndef CUDALINT_LIB_DRIVER_AUDIENCE_H
#define CUDALINT_LIB_DRIVER_AUDIENCE_H

#include "cudalint/Build/BuildModel.h"
#include "cudalint/Source/SourceModel.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint {

struct Audience {
  Audience(const SourceModel &Sources, const BuildModel &Builds,
           StringRef Root);

  bool mayInclude(StringRef Path) const;

  StringRef Root;
  /// The sources that go only into programs and Python modules.
  llvm::DenseSet<const SourceFile *> Private;
  /// The builds make nothing else, and not just to try out some headers.
  bool IsOnlyProgram = false;
};

} // namespace cudalint

#endif
