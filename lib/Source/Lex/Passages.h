// Lexes and expands a header's text once for each meaning of its macros. Clang
// reads every directive, and is moved past the text that is already known.

#ifndef CUDALINT_LIB_SOURCE_LEX_PASSAGES_H
#define CUDALINT_LIB_SOURCE_LEX_PASSAGES_H

#include "Origin.h"
#include "TokenWriter.h"
#include "cudalint/Source/Preprocessed.h"

namespace clang {
class Lexer;
class MacroArgs;
class MacroInfo;
class Preprocessor;
} // namespace clang

namespace cudalint {

/// What a stretch of a file that has no directive has given.
struct Passage {
  struct Meaning {
    Word *Of = nullptr;
    /// The fingerprint of its macro, or 0.
    uint64_t Macro = 0;
    bool IsInTokens = false;
  };

  /// Of every word that Clang has looked at. Token::Word indexes them.
  std::vector<Meaning> Meanings;
  std::vector<Token> Tokens;
  /// These count from the passage's start.
  std::vector<uint64_t> Sums;
  std::vector<Unit::Declared> Expansions;
  size_t ExpansionCount = 0;
  uint32_t EndOffset = 0;
  std::shared_ptr<const Origin> From;
};

/// What the runs of one preprocessor share.
struct PassageStore {
  /// By the fingerprint of the place where they start.
  llvm::DenseMap<uint64_t, SmallVector<Passage, 1>> ByStart;
  size_t Bytes = 0;
  /// Most main files are read only once, so one is recorded when it comes
  /// again.
  const SourceFile *LastMainFile = nullptr;
};

/// Takes one run's tokens from Clang.
class PassageReader {
public:
  /// \p Store is null if nothing may be shared with other runs.
  PassageReader(clang::Preprocessor &PP, const std::shared_ptr<Origin> &Own,
                Vocabulary &Words, PassageStore *Store, Preprocessed &Result);

  /// Appends the next token, and any known passage after it. Gives false at the
  /// end of the unit.
  bool readMore(const bool &NeedsUndefinedMacro);
  /// Of macros, with those in known passages.
  size_t expansionCount() const { return ExpansionCount; }

  TokenWriter Out;
  /// Token::Origin indexes these. The first is this run's.
  std::vector<std::shared_ptr<const Origin>> Origins;

private:
  class Watcher;

  /// How far the recording had come at a token.
  struct Mark {
    uint32_t Offset = 0;
    size_t Tokens = 0, Meanings = 0, Expansions = 0, ExpansionCount = 0;
  };

  void changeFile();
  void expand(clang::IdentifierInfo &Name, const clang::MacroInfo &Macro,
              const clang::MacroArgs *Arguments);
  uint64_t fingerprintOf(const clang::MacroInfo &Macro);
  uint64_t macroOf(const Word &Known);
  /// The fingerprint of a place in the current file.
  uint64_t placeAt(uint32_t Offset) const;
  Mark markAt(uint32_t Offset) const;
  /// After a token that the next ones cannot change.
  void passBoundary(uint32_t Offset);
  void replay(const Passage &Known);
  Word &meet(clang::IdentifierInfo &Identifier);
  void endRecording();

  clang::Preprocessor &PP;
  const Origin &Own;
  PassageStore *Store;
  Preprocessed &Result;
  size_t ExpansionCount = 0;
  llvm::DenseMap<const clang::MacroInfo *, uint64_t> Fingerprints;
  llvm::DenseMap<const Origin *, uint16_t> IndexOfOrigin;

  clang::Lexer *InFile = nullptr;
  uint64_t FileFingerprint = 0;
  bool IsShared = false, IsUnderUndefinedMacro = false;
  bool HasBegun = false;
  const SourceFile *UnsharedFile = nullptr;
  /// Of the tokens and macros since the last token that was typed as such.
  uint64_t SinceTyped = 0;

  bool IsRecording = false;
  uint32_t Recordings = 0;
  uint64_t StartOfRecording = 0;
  Mark First, Last;
  std::vector<Passage::Meaning> Meanings;
  /// What the store has been told that this run's origin takes.
  size_t CountedBytes = 0;
};

} // namespace cudalint

#endif
