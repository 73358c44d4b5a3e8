#include "TokenWriter.h"
#include "clang/Basic/IdentifierTable.h"
#include "clang/Lex/Token.h"

namespace cudalint {

/// Of a run of numbers and commas, this many tokens are kept.
static constexpr size_t MaxTableLength = 64;
/// Growing a list is costly, and room that is not used is free.
static constexpr size_t MinRoom = 1 << 18;

/// Empty for a kind that is no punctuator.
static StringRef punctuatorSpelling(clang::tok::TokenKind Kind) {
  static constexpr auto Spellings = [] {
    std::array<StringRef, clang::tok::NUM_TOKENS> Table;
#define PUNCTUATOR(Name, Spelling) Table[clang::tok::Name] = Spelling;
#include "clang/Basic/TokenKinds.def"
    return Table;
  }();
  return Spellings[Kind];
}

TokenWriter::TokenWriter(Vocabulary &Shared, bool IsC)
    : Shared(Shared), Run(++Shared.Runs), IsC(IsC) {
  if (!Shared.Spare.empty()) {
    Tokens = std::move(Shared.Spare.back().Tokens);
    Sums = std::move(Shared.Spare.back().Sums);
    Shared.Spare.pop_back();
  }
  Tokens.clear();
  Tokens.reserve(MinRoom);
  Sums.assign(1, 0);
  Sums.reserve(MinRoom);
}

/// The word is kept with its identifier, where a parser would keep its
/// declarations.
Word &TokenWriter::wordOf(clang::IdentifierInfo &Identifier) {
  if (void *Known = Identifier.getFETokenInfo())
    return *static_cast<Word *>(Known);
  auto [Entry, IsNew] = Shared.Words.try_emplace(Identifier.getName());
  StringRef Text = Entry->first();
  if (IsNew)
    Entry->second = {Text, llvm::xxh3_64bits(Text), kindOfWord(Text, false),
                     kindOfWord(Text, true)};
  Word &Found = refresh(Entry->second);
  Found.Identifier = &Identifier;
  Identifier.setFETokenInfo(&Found);
  return Found;
}

/// Splits or joins the angle brackets that were appended last.
void TokenWriter::regroupAngles(const clang::Token &Last) {
  if (Tokens.back().is(">>")) {
    Tokens.back().Text = ">";
    Token Second = Tokens.back();
    Tokens.back().JoinsNext = true;
    Second.StartsLine = false;
    Second.Location = Last.getLocation().getLocWithOffset(1).getRawEncoding();
    Tokens.push_back(Second);
  }
  // nvcc takes `<< <` for `<<<`.
  size_t Count = 0, First = Tokens.size();
  while (Count < 3 && First && Tokens[First - 1].isAny({"<", "<<"}))
    Count += Tokens[--First].Text.size();
  if (Count == 3 && !(First && Tokens[First - 1].is("operator"))) {
    Tokens.resize(First + 1);
    Tokens.back().Text = "<<<";
    Tokens.back().Type = Token::Kind::LaunchOpen;
  }
}

void TokenWriter::append(const clang::Token &Next, uint64_t Place,
                         bool NeedsUndefinedMacro) {
  // Tables of numbers are most of some units' tokens, and tell nothing.
  bool IsNumber = Next.is(clang::tok::numeric_constant);
  if (IsNumber ? TableLength % 2 == 0
               : TableLength % 2 && Next.is(clang::tok::comma))
    ++TableLength;
  else
    TableLength = IsNumber;
  if (TableLength > MaxTableLength && !IsNumber) {
    Sums.pop_back();
    return Tokens.pop_back();
  }

  // It is filled in place, since copying what was just written stalls the CPU.
  Token &Tok = Tokens.emplace_back();
  Tok.StartsLine = Next.isAtStartOfLine();
  Tok.NeedsUndefinedMacro = NeedsUndefinedMacro;
  Tok.Location = Next.getLocation().getRawEncoding();
  uint64_t Spelling = Next.getKind();
  if (Next.isLiteral() && Next.getLiteralData()) {
    Tok.Type = IsNumber ? Token::Kind::Number : Token::Kind::String;
    Tok.Text = StringRef(Next.getLiteralData(), Next.getLength());
    Spelling = llvm::xxh3_64bits(Tok.Text);
  } else if (StringRef Mark = punctuatorSpelling(Next.getKind());
             !Mark.empty()) {
    Tok.Text = Mark;
    Tok.Type = Token::Kind::Punctuation;
    if (Mark.front() == '<' || Mark.front() == '>')
      regroupAngles(Next);
  } else if (!Next.isAnnotation() && Next.getIdentifierInfo()) {
    Word &Known = wordOf(*Next.getIdentifierInfo());
    Tok.Text = Known.Text;
    Tok.Word = numberOf(Known);
    Tok.Type = IsC ? Known.InC : Known.InCxx;
    Spelling = Known.Hash;
  } else {
    return Tokens.pop_back();
  }
  uint64_t Total = Sums.back() + combine(Spelling, Place);
  if (Sums.size() != Tokens.size())
    Sums.resize(Tokens.size(), Sums.back());
  Sums.push_back(Total);
}

TokenList TokenWriter::finish(bool IsComplete) {
  if (!IsComplete) {
    Tokens.clear();
    Sums.resize(1);
  }
  std::vector<StringRef> Spellings;
  for (const Word *Each : Words)
    Spellings.push_back(Each->Text);
  return {{std::move(Tokens), std::move(Sums)}, std::move(Spellings)};
}

} // namespace cudalint
