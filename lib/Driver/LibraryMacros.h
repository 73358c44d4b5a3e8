// The macros that lead to a function of a CUDA library, under any of their
// definitions.

#ifndef CUDALINT_LIB_DRIVER_LIBRARYMACROS_H
#define CUDALINT_LIB_DRIVER_LIBRARYMACROS_H

#include "CudaMentions.h"

namespace cudalint {

class LibraryMacros {
public:
  LibraryMacros(ArrayRef<const SourceFile *> Definers, MentionIndex &Index);

  /// Bit N is set if \p Text names a macro that leads to cudaLibraries()[N].
  uint32_t reachedFrom(StringRef Text) const;
  uint32_t reachedFrom(const SourceFile &File);

private:
  std::map<StringRef, uint32_t> OfMacro;
  llvm::DenseMap<const SourceFile *, uint32_t> OfFile;
};

} // namespace cudalint

#endif
