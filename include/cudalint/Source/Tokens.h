// A translation unit after preprocessing.

#ifndef CUDALINT_SOURCE_TOKENS_H
#define CUDALINT_SOURCE_TOKENS_H

#include "cudalint/Source/Facts.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StableHashing.h"

namespace cudalint {

/// Makes one fingerprint of several. It is the same in every process.
inline uint64_t combine(auto... Parts) {
  return llvm::stable_hash_combine({uint64_t(Parts)...});
}

struct Token {
  enum class Kind : uint8_t {
    Identifier,
    /// `int`, `unsigned`, `auto`
    TypeKeyword,
    /// `const`, `__restrict__`
    Qualifier,
    /// `static`, `__device__`
    Specifier,
    /// `__attribute__` and others whose parentheses hold no parameters.
    Attribute,
    /// `struct`, `enum`
    Tag,
    /// `if`, `return`
    StatementKeyword,
    OtherKeyword,
    Number,
    /// Or a character.
    String,
    Punctuation,
    /// `<<<`, however it is spaced.
    LaunchOpen,
    /// The first `>` of the three that end a launch's configuration.
    LaunchClose,
    End,
  };

  StringRef Text;
  Kind Type = Kind::End;
  bool StartsLine : 1 = false;
  /// It is compiled only because some macro is not defined.
  bool NeedsUndefinedMacro : 1 = false;
  /// `>>` is two tokens, since it may close two lists. This is the first.
  bool JoinsNext : 1 = false;
  /// A bracket with a semicolon directly inside.
  bool HoldsStatements : 1 = false;
  /// These two are opaque; a Locator knows what they mean.
  uint16_t Origin = 0;
  uint32_t Location = 0;
  /// For a bracket, the index of its partner.
  uint32_t Partner = NoIndex;
  /// For a word, a number that all its occurrences in the unit share.
  uint32_t Word = NoIndex;

  bool is(StringRef Spelling) const { return Text == Spelling; }
  bool is(Kind Wanted) const { return Type == Wanted; }
  bool isAny(std::initializer_list<StringRef> Spellings) const {
    return llvm::is_contained(Spellings, Text);
  }
  bool isIdentifier() const { return Type == Kind::Identifier; }
  /// An identifier or a keyword.
  bool isWord() const { return Type <= Kind::OtherKeyword; }
};

/// Finds tokens in the project's files. Gives no span for what is not there.
class Locator {
public:
  virtual ~Locator() = default;
  /// Where its characters are, which may be in a macro's definition.
  virtual Span spelling(const Token &Tok) const = 0;
  /// The token itself, or all of the outermost macro use that produced it.
  virtual Span expansion(const Token &Tok) const = 0;
  /// Its spelling, unless that is in a macro's definition; then that macro's
  /// name where it is used.
  virtual Span place(const Token &Tok) const = 0;
  /// Whether it comes from a macro's definition or from a macro's argument.
  virtual bool isFromMacro(const Token &Tok) const = 0;

  bool isInMacroDefinition(const Token &Tok) const {
    return isFromMacro(Tok) && spelling(Tok).atBegin() != place(Tok).atBegin();
  }
};

/// The tokens [Begin, End).
struct Range {
  uint32_t Begin = 0;
  uint32_t End = 0;

  bool empty() const { return Begin >= End; }
  uint32_t size() const { return empty() ? 0 : End - Begin; }
  bool contains(uint32_t Index) const { return Begin <= Index && Index < End; }
};

/// Tokens with their brackets paired and their words indexed. Any index may be
/// read: one that is out of range gives an End token.
class TokenList {
public:
  struct Buffers {
    std::vector<Token> Tokens;
    /// For each index, the sum of the fingerprints of the tokens before it.
    std::vector<uint64_t> Sums;
  };

  TokenList() = default;
  /// Token::Word indexes \p Words.
  TokenList(Buffers Lexed, std::vector<StringRef> Words);
  Buffers takeBuffers() && { return {std::move(Tokens), std::move(Sums)}; }

  const Token &operator[](uint32_t Index) const {
    return Index < Tokens.size() ? Tokens[Index] : EndToken;
  }
  uint32_t size() const { return Tokens.size(); }
  ArrayRef<Token> slice(Range Part) const {
    return ArrayRef(Tokens).slice(Part.Begin, Part.size());
  }

  bool opensGroup(uint32_t Index) const {
    uint32_t Partner = (*this)[Index].Partner;
    return Partner != NoIndex && Partner > Index;
  }
  /// Whether a paired \p Bracket opens at \p Index.
  bool opens(uint32_t Index, StringRef Bracket) const {
    return (*this)[Index].is(Bracket) && opensGroup(Index);
  }
  /// The index after the token, or after the group that it opens.
  uint32_t skip(uint32_t Index) const {
    if (!opensGroup(Index))
      return Index + 1;
    return Tokens[Index].Partner +
           (Tokens[Index].is(Token::Kind::LaunchOpen) ? 3 : 1);
  }
  Range inside(uint32_t Open) const { return {Open + 1, Tokens[Open].Partner}; }

  /// Each word once.
  ArrayRef<StringRef> words() const { return Words; }
  /// NoIndex if the unit does not have the word.
  uint32_t numberOf(StringRef Word) const {
    return NumberOfWord.lookup_or(Word, NoIndex);
  }
  /// The indices of a word's tokens, ascending.
  ArrayRef<uint32_t> find(uint32_t Word, Range Within = {0, NoIndex}) const;
  ArrayRef<uint32_t> find(StringRef Word, Range Within = {0, NoIndex}) const {
    return find(numberOf(Word), Within);
  }
  bool mentions(StringRef Word, Range Within = {0, NoIndex}) const {
    return !find(Word, Within).empty();
  }
  /// The indices of the `<<<` tokens, and of the strings.
  ArrayRef<uint32_t> chevrons(Range Within = {0, NoIndex}) const;
  ArrayRef<uint32_t> strings() const { return Strings; }

  /// Of their spellings.
  uint64_t hash(Range Part, uint64_t Seed = 0) const;
  /// The same in every unit that has these tokens from these places and macros.
  uint64_t fingerprint(Range Part) const {
    return Sums[std::min(Part.End, size())] -
           Sums[std::min(Part.Begin, size())];
  }

private:
  void pairBracket(uint32_t Index, std::vector<uint32_t> &Open);
  void closeLaunch(uint32_t Open);
  /// Takes each word token's number and index.
  void indexWords(ArrayRef<std::pair<uint32_t, uint32_t>> Placed);

  std::vector<Token> Tokens;
  std::vector<uint64_t> Sums = {0};
  Token EndToken;
  std::vector<StringRef> Words;
  llvm::DenseMap<StringRef, uint32_t> NumberOfWord;
  /// Those of word N are [FirstOccurrence[N], FirstOccurrence[N + 1]).
  std::vector<uint32_t> Occurrences, FirstOccurrence;
  std::vector<uint32_t> Chevrons, Strings;
};

/// What kind of token a word is, in C or in C++.
Token::Kind kindOfWord(StringRef Word, bool IsC);

/// Whether the word has the look of a macro from a header that is missing.
bool looksLikeMacro(StringRef Word);

/// Calls \p Visit with each run of letters, digits and underscores.
void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit);

} // namespace cudalint

#endif
