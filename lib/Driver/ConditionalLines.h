// Which lines of a file only some flags compile, found without preprocessing.

#ifndef CUDALINT_LIB_DRIVER_CONDITIONALLINES_H
#define CUDALINT_LIB_DRIVER_CONDITIONALLINES_H

#include "cudalint/Core/SourceFile.h"

namespace cudalint {

/// By its number, whether an `#if` other than an include guard encloses each.
std::vector<bool> conditionalLines(const SourceFile &File);

} // namespace cudalint

#endif
