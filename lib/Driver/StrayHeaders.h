// Finds the headers that nothing in a project leads to.

#ifndef CUDALINT_LIB_DRIVER_STRAYHEADERS_H
#define CUDALINT_LIB_DRIVER_STRAYHEADERS_H

#include "Audience.h"
#include "DeadBlocks.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudalint {

using FileSet = llvm::SmallPtrSet<const SourceFile *, 8>;

/// The headers that no source reads, no `include` folder offers to users, and
/// no code names but such headers. A project with no launch in a source may be
/// all headers.
FileSet strayHeaders(ArrayRef<Finding> Findings, const SourceModel &Sources,
                     const Audience &Users, FileStore &Files,
                     ArrayRef<std::string> ProjectFiles,
                     const DeadBlocks &Dead);

} // namespace cudalint

#endif
