// A translation unit after preprocessing.

#ifndef CUDALINT_LIB_SOURCE_TOKENS_H
#define CUDALINT_LIB_SOURCE_TOKENS_H

#include "cudalint/Source/Facts.h"

namespace cudalint {

struct Token {
  enum class Kind : uint8_t {
    /// An identifier or a keyword.
    Word,
    Number,
    String,
    Punctuation,
    /// `<<<` and `>>>` around a launch's configuration, however spaced.
    LaunchOpen,
    LaunchClose,
    End,
  };

  StringRef Text;
  Kind Type = Kind::End;
  bool StartsLine = false;
  /// It is compiled only because some macro is not defined.
  bool NeedsUndefinedMacro = false;
  /// Opaque; a Locator knows what it means.
  uint32_t Location = 0;
  /// For a bracket, the index of its partner.
  uint32_t Partner = NoIndex;

  bool is(StringRef Spelling) const { return Text == Spelling; }
  bool isAny(std::initializer_list<StringRef> Spellings) const {
    return llvm::is_contained(Spellings, Text);
  }
  bool isWord() const { return Type == Kind::Word; }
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

  bool isInMacroDefinition(const Token &Tok) const {
    return spelling(Tok).atBegin() != place(Tok).atBegin();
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

/// Tokens with their brackets paired. Any index may be read: one that is out
/// of range gives an End token.
class TokenList {
public:
  explicit TokenList(std::vector<Token> Tokens);

  const Token &operator[](uint32_t Index) const {
    return Index < Tokens.size() ? Tokens[Index] : EndToken;
  }
  uint32_t size() const { return Tokens.size(); }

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
    return (opensGroup(Index) ? Tokens[Index].Partner : Index) + 1;
  }
  Range inside(uint32_t Open) const { return {Open + 1, Tokens[Open].Partner}; }

  /// The first \p Spelling outside any brackets, or the end of \p Within.
  uint32_t find(Range Within, StringRef Spelling) const;
  /// Whether \p Spelling stands anywhere in \p Within.
  bool mentions(Range Within, StringRef Spelling) const;
  /// The index after the template arguments that open at \p Less, or NoIndex
  /// if it cannot open any.
  uint32_t skipTemplateArguments(uint32_t Less, bool AllowLogic = true) const;
  /// Splits at the commas outside brackets and template arguments.
  SmallVector<Range> splitAtCommas(Range List) const;
  Range stripParentheses(Range Expression) const;
  uint32_t hash(Range Part, uint32_t Seed = 0) const;

private:
  void joinChevrons();
  void pairBrackets();
  void closeLaunch(uint32_t Open);

  std::vector<Token> Tokens;
  Token EndToken;
};

/// Whether an assignment, `++` or `--` has the word at \p At as its target.
bool isAssigned(const TokenList &Tokens, uint32_t At);

/// Whether the variable named at \p At may be changed by what stands around it.
bool mayBeWritten(const TokenList &Tokens, uint32_t At);

/// Whether the word has the look of a macro from a header that is missing.
bool looksLikeMacro(StringRef Word);

/// Calls \p Visit with each run of letters, digits and underscores.
void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit);

/// Whether the word is a keyword that can stand in an expression or a statement
/// without naming a type, a variable or a function.
bool isSyntaxKeyword(StringRef Word);

} // namespace cudalint

#endif
