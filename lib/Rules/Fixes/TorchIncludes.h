// Finds PyTorch's headers in a unit, and adds to them.

#ifndef CUDALINT_LIB_RULES_FIXES_TORCHINCLUDES_H
#define CUDALINT_LIB_RULES_FIXES_TORCHINCLUDES_H

#include "cudalint/Source/Code.h"

namespace cudalint {

/// The name of the first that the unit includes; nothing if there is none.
Span firstTorchHeader(const Code &In);
/// Includes \p Header before the first, and so under the same conditions.
/// Nothing if the unit has it already, or has none of PyTorch's.
std::optional<Edit> includeTorchHeader(const Code &In, StringRef Header);

} // namespace cudalint

#endif
