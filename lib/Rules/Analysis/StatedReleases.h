// The releases of a tool that a README asks its readers to install.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_STATEDRELEASES_H
#define CUDALINT_LIB_RULES_ANALYSIS_STATEDRELEASES_H

#include "Analysis/Pins.h"

namespace cudalint {

/// Adds what \p Guide says of \p Tool to \p Stated. Any release that it names
/// raises the bound, but only a requirement gives the pin a place.
void readStatedReleases(const SourceFile &Guide, Pins::Tool Tool,
                        Pins::Pin &Stated);

} // namespace cudalint

#endif
