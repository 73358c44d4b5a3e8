// What the host's tests have shown of a variable by the time that it is used.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_TESTEDVALUES_H
#define CUDALINT_LIB_SOURCE_DEVICE_TESTEDVALUES_H

#include "cudalint/Source/Variables.h"

namespace cudalint {

/// What an assertion or a branch on the way has found it equal to.
std::optional<int64_t> testedValueOf(const syntax::Operand &Given);

/// The most that it can be, after the assertions and branches on the way.
std::optional<int64_t> testedLimitOf(const syntax::Operand &Given);

/// Whether it is reached only if the variable leaves no remainder by what may
/// be a multiple of \p Divisor.
bool isTestedForRemainder(const syntax::Operand &Given, int64_t Divisor);
/// Whether each value that it may have is a multiple of \p Divisor.
bool isMultipleOf(const syntax::Operand &Given, int64_t Divisor);

} // namespace cudalint

#endif
