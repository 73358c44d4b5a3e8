// The blocks of `if (false)`, and of an `#ifdef` whose macro nothing defines,
// offers or tells of.

#ifndef CUDALINT_LIB_DRIVER_DEADBLOCKS_H
#define CUDALINT_LIB_DRIVER_DEADBLOCKS_H

#include "cudalint/Build/BuildModel.h"
#include "cudalint/Core/FileStore.h"
#include "cudalint/Source/SourceModel.h"
#include "llvm/ADT/DenseMap.h"

namespace cudalint {

/// Whether it may bind, call or document a function of C++.
bool speaksOfCode(StringRef Path);

class DeadBlocks {
public:
  /// Finds those in \p Included. Any of \p ProjectFiles may name their macros.
  DeadBlocks(FileStore &Files, ArrayRef<std::string> Included,
             ArrayRef<std::string> ProjectFiles, const BuildModel &Builds,
             const SourceModel &Sources);

  bool contains(Span Where) const;

private:
  llvm::DenseMap<const SourceFile *, SmallVector<Span, 1>> InFile;
};

} // namespace cudalint

#endif
