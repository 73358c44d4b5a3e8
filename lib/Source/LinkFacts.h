// What a unit needs of the device linker and of the loader.

#ifndef CUDALINT_LIB_SOURCE_LINKFACTS_H
#define CUDALINT_LIB_SOURCE_LINKFACTS_H

#include "Usage/Code.h"

namespace cudalint {

/// Fills in the unit's device calls and definitions, and the stubs it opens.
void addLinkFacts(const Code &In, Unit &Facts);

} // namespace cudalint

#endif
