// Which words a file has, under any macros.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_FILEWORDS_H
#define CUDALINT_LIB_SOURCE_DEVICE_FILEWORDS_H

#include "cudalint/Core/SourceFile.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"

namespace cudalint {

class FileWords {
public:
  SmallVector<const SourceFile *> filesWith(StringRef Word,
                                            ArrayRef<const SourceFile *> Files);

private:
  /// A bit for the hash of each word. Most words are ruled out by it, and the
  /// others are searched for.
  llvm::DenseMap<const SourceFile *, llvm::BitVector> Filters;
  /// By the word's fingerprint.
  llvm::DenseMap<std::pair<const SourceFile *, uint64_t>, bool> Searched;
};

} // namespace cudalint

#endif
