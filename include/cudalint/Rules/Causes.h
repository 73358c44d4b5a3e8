// The causes of findings that more than their rule must know.

#ifndef CUDALINT_RULES_CAUSES_H
#define CUDALINT_RULES_CAUSES_H

#include "llvm/ADT/StringRef.h"

namespace cudalint {

/// The project has chosen to do without checks, so a dropped status is no slip.
inline constexpr llvm::StringLiteral StatusesAreNeverChecked =
    "Hardly any status is checked";

} // namespace cudalint

#endif
