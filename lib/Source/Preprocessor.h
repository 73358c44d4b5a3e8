// Runs Clang's preprocessor. Only its source file and DirectiveLog.cpp include
// Clang's headers.

#ifndef CUDALINT_LIB_SOURCE_PREPROCESSOR_H
#define CUDALINT_LIB_SOURCE_PREPROCESSOR_H

#include "DirectiveLog.h"
#include "Tokens.h"
#include "cudalint/Source/SourceAnalyzer.h"

namespace cudalint {

class HeaderFileSystem;

/// The tokens' text lives as long as this does.
class Preprocessed : public Locator {
public:
  /// Whether defining the macro in another way could change the tokens.
  virtual bool dependsOn(StringRef Macro) const = 0;

  std::vector<Token> Tokens;
  /// Each use of a project's macro, in order.
  std::vector<Unit::Declared> Expansions;
  /// Has what is known of files, macros and headers so far.
  Unit Facts;
  DirectiveLog Directives;
};

class Preprocessor {
public:
  Preprocessor(FileStore &Files, ArrayRef<std::string> ProjectFiles);
  ~Preprocessor();

  /// \p Substitute, if there is one, is read as if it were the file at \p Path.
  std::unique_ptr<Preprocessed> run(StringRef Path, const SourceFlags &Flags,
                                    const SourceFile *Substitute = nullptr);

  HeaderFileSystem &headers();

  /// What all runs have in common.
  struct Shared;

private:
  std::unique_ptr<Shared> State;
};

} // namespace cudalint

#endif
