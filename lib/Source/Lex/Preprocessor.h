// Runs Clang's preprocessor. This header includes none of Clang's.

#ifndef CUDALINT_LIB_SOURCE_LEX_PREPROCESSOR_H
#define CUDALINT_LIB_SOURCE_LEX_PREPROCESSOR_H

#include "cudalint/Source/Preprocessed.h"
#include "cudalint/Source/SourceAnalyzer.h"
#include "llvm/ADT/DenseSet.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace cudalint {

class HeaderFileSystem;

/// How far a run has come.
class Progress {
public:
  virtual ~Progress() = default;
  /// The number of tokens so far.
  virtual uint32_t position() const = 0;

  /// The text here is read only because some macro is not defined.
  bool NeedsUndefinedMacro = false;
};

/// Whether each holds what may be CUDA, by its text. Runs skip the same blocks
/// again and again.
using SkippedBlocks = llvm::DenseMap<std::pair<const char *, size_t>, bool>;

/// Fills Result.Directives while \p PP runs.
void logDirectives(clang::Preprocessor &PP, Progress &Run,
                   SkippedBlocks &Skipped, Preprocessed &Result);

class Preprocessor {
public:
  Preprocessor(FileStore &Files, ArrayRef<std::string> ProjectFiles);
  ~Preprocessor();

  /// \p Substitute, if there is one, is read as if it were the file at \p Path.
  std::unique_ptr<Preprocessed> run(StringRef Path, const SourceFlags &Flags,
                                    const SourceFile *Substitute = nullptr);

  /// Gives the tokens of the file alone. Of its headers, only the directives
  /// are read.
  std::unique_ptr<Preprocessed> runThinly(StringRef Path,
                                          const SourceFlags &Flags);

  /// Of the \p Idle headers, only the directives are read.
  std::unique_ptr<Preprocessed>
  runWithout(StringRef Path, const SourceFlags &Flags,
             const llvm::DenseSet<const SourceFile *> &Idle);

  HeaderFileSystem &headers();

  /// What all runs have in common.
  struct Shared;

private:
  std::unique_ptr<Shared> State;
};

} // namespace cudalint

#endif
