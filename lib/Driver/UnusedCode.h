// Finds the functions and kernels that nothing in a project leads to.

#ifndef CUDALINT_LIB_DRIVER_UNUSEDCODE_H
#define CUDALINT_LIB_DRIVER_UNUSEDCODE_H

#include "cudalint/Build/BuildModel.h"
#include "cudalint/Core/FileStore.h"
#include "cudalint/Source/SourceModel.h"

namespace cudalint {

/// Sets Finding::IsInUnusedCode. \p Sources must be those of the whole project.
void markUnusedCode(llvm::MutableArrayRef<Finding> Findings,
                    const SourceModel &Sources, const BuildModel &Builds,
                    FileStore &Files, ArrayRef<std::string> Included,
                    ArrayRef<std::string> ProjectFiles);

} // namespace cudalint

#endif
