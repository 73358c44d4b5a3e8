// CMake's regular expressions.

#ifndef CUDALINT_LIB_BUILD_CMAKE_REGEX_H
#define CUDALINT_LIB_BUILD_CMAKE_REGEX_H

#include "cudalint/Core/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Regex.h"

namespace cudalint::cmake {

/// Compiles each pattern once.
class RegexCache {
public:
  /// The whole match and then each group, all pointing into \p Input; empty if
  /// nothing matches or the pattern is invalid.
  SmallVector<StringRef> match(StringRef Pattern, StringRef Input);

private:
  llvm::StringMap<llvm::Regex> Compiled;
};

} // namespace cudalint::cmake

#endif
