// Edits to the nodes of a syntax tree, where they are typed out in full.

#ifndef CUDALINT_LIB_RULES_FIXES_SOURCEEDITS_H
#define CUDALINT_LIB_RULES_FIXES_SOURCEEDITS_H

#include "cudalint/Source/Code.h"

namespace cudalint {

/// Nothing if a macro's definition gives the node's first or last token and
/// more than the node besides.
Span typedSpan(const Code &In, const syntax::Node &Part);
/// Whether it stands in a block, or is the body of a control statement.
bool isStatement(const syntax::Node &Part);
/// \p Stem, with a number if the unit has that word.
std::string unusedName(const Code &In, StringRef Stem);

/// The statements in braces, laid out to take the place of \p Old.
std::string blockAt(Span Old, ArrayRef<std::string> Statements);
/// Adds braces if they are needed. Empty if it cannot be done.
/// \p ForAllBranches puts it before an `#if` that the statement comes first in.
std::vector<Edit> insertBefore(const Code &In, const syntax::Node &Statement,
                               StringRef Added, bool ForAllBranches = false);

} // namespace cudalint

#endif
