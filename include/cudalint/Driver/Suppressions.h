// NOLINT comments, as clang-tidy has them, in any language.

#ifndef CUDALINT_DRIVER_SUPPRESSIONS_H
#define CUDALINT_DRIVER_SUPPRESSIONS_H

#include "cudalint/Rules/Rule.h"
#include <map>

namespace cudalint {

inline constexpr llvm::StringLiteral UnusedSuppressionRule =
    "suppression-unused";

class Suppressions {
public:
  bool hides(const Finding &Found);

  /// The rules that comments in \p File name, and that have hidden nothing so
  /// far. A name is judged only if \p HasRun holds for each rule that it means.
  std::vector<Finding> findUnused(const SourceFile &File,
                                  function_ref<bool(const Rule &)> HasRun);

  struct Comment {
    /// The lines that it covers.
    unsigned First = 0;
    unsigned Last = 0;
    /// What stands in its parentheses; "*" if it has none.
    StringRef Rules;
  };

private:
  bool hides(Span Where, StringRef Reporter);
  ArrayRef<Comment> commentsIn(const SourceFile &File);

  std::map<const SourceFile *, std::vector<Comment>> ByFile;
  /// Where each name that hid a finding starts.
  std::set<const char *> UsedNames;
};

/// Inserts a comment that hides \p Found, or adds its rule to the one above it.
Edit suppressionOf(const Finding &Found);

/// Makes such an edit the only fix of each finding. In some places of a build
/// file a `#` starts no comment, so \p Check is asked to confirm those fixes.
void offerSuppressions(
    llvm::MutableArrayRef<Finding> Findings,
    function_ref<void(llvm::MutableArrayRef<Finding>)> Check);

} // namespace cudalint

#endif
