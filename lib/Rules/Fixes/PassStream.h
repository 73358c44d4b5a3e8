// Gives a call the stream of its neighbour.

#ifndef CUDALINT_LIB_RULES_FIXES_PASSSTREAM_H
#define CUDALINT_LIB_RULES_FIXES_PASSSTREAM_H

#include "Analysis/DefaultStreamWork.h"
#include "cudalint/Core/Finding.h"

namespace cudalint {

/// Nothing unless the expression \p Stream means the same at \p Work.
std::optional<Fix> passStream(const Code &In, const DefaultWork &Work,
                              const syntax::Node &Stream);

} // namespace cudalint

#endif
