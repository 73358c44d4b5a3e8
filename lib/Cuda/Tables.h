// The files in data/, compiled in.

#ifndef CUDALINT_LIB_CUDA_TABLES_H
#define CUDALINT_LIB_CUDA_TABLES_H

#include "cudalint/Core/EmbeddedFile.h"

namespace cudalint {

ArrayRef<EmbeddedFile> cudaTables();

inline std::vector<SmallVector<StringRef>> readCudaTable(StringRef Name) {
  return parseTable(findEmbedded(cudaTables(), Name));
}

} // namespace cudalint

#endif
