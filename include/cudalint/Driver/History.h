// What a project's git history says about its findings.

#ifndef CUDALINT_DRIVER_HISTORY_H
#define CUDALINT_DRIVER_HISTORY_H

#include "cudalint/Driver/Lint.h"

namespace cudalint {

/// The findings that the requested projects had, under today's settings, at the
/// last commit that \p Ref and HEAD share.
Expected<std::vector<KnownFinding>> findingsAt(StringRef Ref,
                                               const LintRequest &Request);

} // namespace cudalint

#endif
