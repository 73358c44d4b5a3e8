// Finds architecture flags in the text of a build file, and edits the lists
// that they stand in.

#ifndef CUDALINT_LIB_RULES_FIXES_TYPEDARCHS_H
#define CUDALINT_LIB_RULES_FIXES_TYPEDARCHS_H

#include "cudalint/Core/Finding.h"
#include "cudalint/Cuda/ArchFlags.h"

namespace cudalint {

/// The text that stands for one flag, and for nothing else.
struct TypedArch {
  Span Where;
  /// It is `-gencode ...` or `-arch=...` in full. Otherwise it is a word such
  /// as `86` or `sm_86`, which the build makes a flag of.
  bool IsWholeFlag = false;
  /// Others may be put beside it, or it may go if others remain.
  bool IsInList = false;
};

std::optional<TypedArch> findTyped(const ArchFlag &Flag);

/// Where the statement around \p Inside starts.
Span statementStart(Span Inside);

/// The word that starts at \p Start as it is typed, with any references to
/// variables: `sm_$(SM)`.
Span typedWordAt(Span Start);

/// Removes \p Items from their lists, with the separators that they leave over.
std::vector<Edit> removeItems(std::vector<Span> Items);

/// Removes a flag that Python adds with `flags.append("-gencode")` and a second
/// `append` on the next line. Nothing if it is typed otherwise.
std::optional<Edit> removeAppendedFlag(const ArchFlag &Flag);

/// Adds \p Items after \p Last, separated as its list is. Nothing if the right
/// separator cannot be told.
std::optional<Edit> appendItems(const TypedArch &Last,
                                ArrayRef<std::string> Items);

} // namespace cudalint

#endif
