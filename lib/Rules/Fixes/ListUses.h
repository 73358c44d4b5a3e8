// What else in a script relies on the items of a list of architectures.

#ifndef CUDALINT_LIB_RULES_FIXES_LISTUSES_H
#define CUDALINT_LIB_RULES_FIXES_LISTUSES_H

#include "cudalint/Core/Finding.h"

namespace cudalint {

/// Gives an array whose type has a length its new one. False if the script
/// removes an edited item by its text, or takes an item by its position from a
/// list that shrinks.
bool suitOtherUses(std::vector<Edit> &Edits);

} // namespace cudalint

#endif
