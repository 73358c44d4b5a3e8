// Which device code is sure to be compiled. A template that is never
// instantiated, or a branch that is folded away, can hold anything.

#ifndef CUDALINT_LIB_SOURCE_USAGE_REACHABILITY_H
#define CUDALINT_LIB_SOURCE_USAGE_REACHABILITY_H

#include "Usage/Code.h"

namespace cudalint {

/// Calls \p Visit with the index of each word in such code.
void forEachCompiledDeviceWord(
    const Code &Device, function_ref<void(const Definition &, uint32_t)> Visit);

/// Whether there is such a function, even one whose body is empty.
bool compilesDeviceCode(const Code &In);

} // namespace cudalint

#endif
