// What a unit needs of the device linker and of the loader.

#ifndef CUDALINT_LIB_SOURCE_LINKFACTS_H
#define CUDALINT_LIB_SOURCE_LINKFACTS_H

#include "Declarations.h"

namespace cudalint {

/// Fills in the unit's device calls and definitions, and the stubs it opens.
void addLinkFacts(const TokenList &Tokens, const Locator &Source,
                  const Declarations &Declared, Unit &Facts);

} // namespace cudalint

#endif
