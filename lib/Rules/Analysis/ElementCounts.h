// Tells a number of elements from a number of bytes, by what the code does
// with it elsewhere.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_ELEMENTCOUNTS_H
#define CUDALINT_LIB_RULES_ANALYSIS_ELEMENTCOUNTS_H

#include "cudalint/Source/Code.h"

namespace cudalint {

/// The type that a `sizeof` measures.
syntax::Type measuredBy(const syntax::Node &Size, const syntax::Frame &In);
/// Whether it is known, and is neither `void` nor of one byte.
bool isLargerThanByte(const syntax::Type &Element);

/// A place where \p Number, which is a variable, a macro or the length of a
/// container, counts elements for which \p Fits holds. Null if there is none,
/// or if it is also treated as bytes.
const syntax::Node *findCounting(const Code &In, const syntax::Node &Number,
                                 function_ref<bool(const syntax::Type &)> Fits);
/// Whether it is a variable that is given, or divided by, a `sizeof` somewhere.
bool holdsBytesElsewhere(const Code &In, const syntax::Node &Number);

} // namespace cudalint

#endif
