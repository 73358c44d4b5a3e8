// The progress line of a long run.

#ifndef CUDALINT_TOOLS_CUDALINT_PROGRESS_H
#define CUDALINT_TOOLS_CUDALINT_PROGRESS_H

#include <cstddef>
#include <functional>

namespace cudalint {

/// For LintRequest::OnProgress; empty unless standard error is a terminal. The
/// line appears after half a second, and is erased when the count is full.
std::function<void(size_t Done, size_t Total)> progressLine();

} // namespace cudalint

#endif
