// Small tests on names and words.

#ifndef CUDALINT_CORE_STRINGS_H
#define CUDALINT_CORE_STRINGS_H

#include "cudalint/Core/LLVM.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

using Strings = std::initializer_list<StringRef>;

inline bool isNameChar(char C) { return llvm::isAlnum(C) || C == '_'; }

inline bool isIdentifier(StringRef Word) {
  return !Word.empty() && !llvm::isDigit(Word[0]) &&
         llvm::all_of(Word, isNameChar);
}

inline bool isOneOf(StringRef Word, Strings Choices) {
  return llvm::is_contained(Choices, Word);
}

inline bool containsAny(StringRef Whole, Strings Parts) {
  return llvm::any_of(Parts,
                      [&](StringRef Part) { return Whole.contains(Part); });
}

inline bool containsAnyInsensitive(StringRef Whole, Strings Parts) {
  return llvm::any_of(
      Parts, [&](StringRef Part) { return Whole.contains_insensitive(Part); });
}

} // namespace cudalint

#endif
