// Tells reading or writing through a pointer from computing an address.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_DEREFERENCES_H
#define CUDALINT_LIB_RULES_ANALYSIS_DEREFERENCES_H

#include "cudalint/Source/Code.h"

namespace cudalint {

/// Whether this mention of a variable is sure to touch what it points to.
bool isDereferenced(const Code &In, const syntax::Name &Pointer);

} // namespace cudalint

#endif
