// Evaluates integer constant expressions over tokens.

#ifndef CUDALINT_LIB_SOURCE_CONSTANTS_H
#define CUDALINT_LIB_SOURCE_CONSTANTS_H

#include "Tokens.h"

namespace cudalint {

/// Gives the initialiser of a variable that never changes; empty for any other
/// name. The name may have one qualifier.
using ConstantLookup = function_ref<Range(StringRef)>;

/// With no \p Lookup, every name is unknown.
std::optional<int64_t> evaluateConstant(const TokenList &Tokens,
                                        Range Expression,
                                        ConstantLookup Lookup = {});

/// Evaluates a launch's grid or block: an integer, or a `dim3`. Gives the
/// dimensions that are written, each of which may be unknown.
SmallVector<std::optional<int64_t>, 3>
evaluateDimensions(const TokenList &Tokens, Range Expression,
                   ConstantLookup Lookup);

} // namespace cudalint

#endif
