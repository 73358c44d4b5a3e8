// What it takes to start another program.

#ifndef CUDALINT_CORE_PROGRAMS_H
#define CUDALINT_CORE_PROGRAMS_H

#include "cudalint/Core/LLVM.h"
#include <optional>
#include <vector>

namespace cudalint {

/// Skips relative folders on PATH, through which the project could supply the
/// program.
std::optional<std::string> findOnPath(StringRef Name);

/// This process's environment, where each of \p Changes is "NAME=VALUE" to set
/// a variable or "NAME" to unset it. The result points into \p Changes.
std::vector<StringRef> environmentWith(ArrayRef<std::string> Changes);

} // namespace cudalint

#endif
