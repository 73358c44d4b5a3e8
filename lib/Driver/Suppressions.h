// NOLINT comments, as clang-tidy has them, in any language.

#ifndef CUDALINT_LIB_DRIVER_SUPPRESSIONS_H
#define CUDALINT_LIB_DRIVER_SUPPRESSIONS_H

#include "cudalint/Core/Finding.h"
#include <map>

namespace cudalint {

class Suppressions {
public:
  bool hides(const Finding &Found);

  struct Comment {
    /// The lines that it covers.
    unsigned First = 0;
    unsigned Last = 0;
    /// What stands in its parentheses; "*" if it has none.
    StringRef Rules;
  };

private:
  std::map<const SourceFile *, std::vector<Comment>> ByFile;
};

} // namespace cudalint

#endif
