// What the macros that are not defined mean for the test of an `#if`.

#ifndef CUDALINT_LIB_SOURCE_LEX_TESTEDMACROS_H
#define CUDALINT_LIB_SOURCE_LEX_TESTEDMACROS_H

#include "cudalint/Source/DirectiveLog.h"

namespace cudalint {

/// Sets MissesMacro and Turners of a guard whose test has come out as \p Holds.
void noteUndefinedMacros(Guard &Opened, bool Holds,
                         function_ref<bool(StringRef)> IsDefined);

/// The words of all its `#if` and `#elif` lines, in any branch. Sorted.
std::vector<StringRef> wordsTestedIn(const SourceFile &File);

} // namespace cudalint

#endif
