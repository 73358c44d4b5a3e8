// Turns Clang's tokens into a unit's.

#ifndef CUDALINT_LIB_SOURCE_LEX_TOKENWRITER_H
#define CUDALINT_LIB_SOURCE_LEX_TOKENWRITER_H

#include "cudalint/Source/Tokens.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Allocator.h"

namespace clang {
class IdentifierInfo;
class Token;
} // namespace clang

namespace cudalint {

/// An identifier or a keyword, as all runs know it.
struct Word {
  StringRef Text;
  uint64_t Hash = 0;
  Token::Kind InCxx = Token::Kind::Identifier, InC = Token::Kind::Identifier;

  /// What follows holds for this run alone.
  uint32_t Run = 0;
  /// As Token::Word, once a token has it.
  uint32_t Number = NoIndex;
  /// Null until Clang has met it.
  clang::IdentifierInfo *Identifier = nullptr;
  /// The last recordings that have met it and that have expanded it, and its
  /// index in the former.
  uint32_t MetIn = 0, ExpandedIn = 0, Index = 0;
};

/// What the runs of one preprocessor share.
struct Vocabulary {
  llvm::StringMap<Word, llvm::BumpPtrAllocator> Words;
  uint32_t Runs = 0;
  /// Those of runs that have ended. New ones would be paged in again.
  std::vector<TokenList::Buffers> Spare;
};

class TokenWriter {
public:
  TokenWriter(Vocabulary &Shared, bool IsC);

  uint32_t size() const { return Tokens.size(); }
  Word &wordOf(clang::IdentifierInfo &Identifier);
  /// Forgets what an earlier run has noted of the word.
  Word &refresh(Word &Known) const {
    if (Known.Run != Run)
      Known = {Known.Text, Known.Hash, Known.InCxx, Known.InC, Run};
    return Known;
  }
  uint32_t numberOf(Word &Known) {
    if (Known.Number == NoIndex) {
      Known.Number = Words.size();
      Words.push_back(&Known);
    }
    return Known.Number;
  }
  Word &wordNumbered(uint32_t Number) const { return *Words[Number]; }

  /// \p Place tells it from every other token with its spelling.
  void append(const clang::Token &Next, uint64_t Place,
              bool NeedsUndefinedMacro);
  /// Gives no tokens unless it \p IsComplete.
  TokenList finish(bool IsComplete);

  std::vector<Token> Tokens;
  /// As in TokenList.
  std::vector<uint64_t> Sums;

private:
  void regroupAngles(const clang::Token &Last);

  Vocabulary &Shared;
  uint32_t Run;
  bool IsC;
  std::vector<Word *> Words;
  size_t TableLength = 0;
};

} // namespace cudalint

#endif
