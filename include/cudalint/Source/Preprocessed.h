// What one run of the preprocessor gives.

#ifndef CUDALINT_SOURCE_PREPROCESSED_H
#define CUDALINT_SOURCE_PREPROCESSED_H

#include "cudalint/Source/DirectiveLog.h"

namespace cudalint {

/// The tokens' text lives as long as this does.
class Preprocessed : public Locator {
public:
  /// Whether defining the macro in another way could change the tokens.
  virtual bool dependsOn(StringRef Macro) const = 0;
  /// Whether the folder has a header of any name that was looked for.
  virtual bool findsHeaderIn(StringRef Folder) const = 0;
  /// Whether the macro was defined at some point.
  virtual bool hasDefined(StringRef Macro) const = 0;
  /// Gives the start of the token's spelling, and then of the name of each
  /// macro that has led to it, from the innermost.
  virtual void forEachOrigin(const Token &Tok,
                             function_ref<void(Span)> Visit) const = 0;

  /// The file that was being read when the token came, which is that of its
  /// place.
  const SourceFile *fileAt(uint32_t At) const {
    auto After = std::ranges::upper_bound(Stretches, At, {}, &Stretch::Begin);
    return After == Stretches.begin() ? nullptr : After[-1].File;
  }

  /// The tokens from one change of file to the next.
  struct Stretch {
    uint32_t Begin = 0;
    /// Null outside the project.
    const SourceFile *File = nullptr;
  };

  TokenList Tokens;
  std::vector<Stretch> Stretches;
  /// Each use of a project's macro, in order.
  std::vector<Unit::Declared> Expansions;
  /// Has what is known of files, macros and headers so far.
  Unit Facts;
  DirectiveLog Directives;
};

} // namespace cudalint

#endif
