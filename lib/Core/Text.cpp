#include "cudalint/Core/Text.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

Text Text::typed(Span Where) {
  Text Result;
  Result.Chars = Where.text();
  Result.addPiece({Where.size(), None, /*IsVerbatim=*/true, Where});
  return Result;
}

Text Text::derived(StringRef Value, Span From, uint8_t Traits) {
  Text Result;
  Result.Chars = Value;
  Result.addPiece({uint32_t(Value.size()), Traits, /*IsVerbatim=*/false, From});
  return Result;
}

Text Text::unknown(Span From, uint8_t Traits) {
  return derived(StringRef(&UnknownChar, 1), From, Traits);
}

Text Text::join(ArrayRef<Text> Parts, StringRef Separator) {
  Text Result, Between(Separator);
  for (const Text &Part : Parts) {
    if (&Part != Parts.begin())
      Result += Between;
    Result += Part;
  }
  return Result;
}

void Text::addPiece(const Piece &Next) {
  if (!Next.Length)
    return;
  if (!Pieces.empty()) {
    Piece &Last = Pieces.back();
    bool Continues = Last.IsVerbatim && Next.IsVerbatim &&
                     Last.Origin.atEnd() == Next.Origin.atBegin();
    if (Last.Traits == Next.Traits &&
        (Continues || (!Last.Origin && !Next.Origin))) {
      Last.Length += Next.Length;
      Last.Origin.End = Next.Origin.End;
      return;
    }
  }
  Pieces.push_back(Next);
}

Text &Text::operator+=(const Text &Other) {
  if (&Other == this)
    return *this += Text(Other);
  Chars += Other.Chars;
  // Its own pieces are joined already.
  if (!Other.Pieces.empty()) {
    addPiece(Other.Pieces.front());
    llvm::append_range(Pieces, llvm::drop_begin(Other.Pieces));
  }
  return *this;
}

/// Leaves the part [From, To) of a piece.
static void cut(Text::Piece &Whole, uint32_t From, uint32_t To) {
  Whole.Length = To - From;
  if (Whole.IsVerbatim) {
    Whole.Origin.End = Whole.Origin.Begin + To;
    Whole.Origin.Begin += From;
  }
}

Text Text::Cutter::take(size_t Begin, size_t End) {
  Text Result;
  Result.Chars = Whole.str().slice(Begin, End);
  for (End = Begin + Result.size(); Begin < End;) {
    const Piece &Current = Whole.Pieces[Index];
    size_t PieceEnd = PieceBegin + Current.Length;
    if (PieceEnd <= Begin) {
      PieceBegin = PieceEnd;
      ++Index;
      continue;
    }
    size_t Stop = std::min(End, PieceEnd);
    cut(Result.Pieces.emplace_back(Current), Begin - PieceBegin,
        Stop - PieceBegin);
    Begin = Stop;
  }
  return Result;
}

Text Text::slice(size_t Begin, size_t End) const {
  return Cutter(*this).take(Begin, End);
}

Text Text::slice(StringRef Part) const {
  if (Part.empty())
    return {};
  size_t Begin = Part.data() - Chars.data();
  return slice(Begin, Begin + Part.size());
}

std::vector<Text> Text::split(char Separator, bool KeepEmpty) const {
  std::vector<Text> Parts;
  Cutter Scissors(*this);
  for (size_t Begin = 0; Begin <= size();) {
    size_t End = std::min(str().find(Separator, Begin), size());
    if (KeepEmpty || End > Begin)
      Parts.push_back(Scissors.take(Begin, End));
    Begin = End + 1;
  }
  return Parts;
}

std::vector<Text> Text::words() const {
  std::vector<Text> Words;
  Cutter Scissors(*this);
  for (size_t Begin = 0; Begin < size();) {
    size_t End = Begin;
    while (End < size() && !llvm::isSpace(Chars[End]))
      ++End;
    if (End > Begin)
      Words.push_back(Scissors.take(Begin, End));
    Begin = End + 1;
  }
  return Words;
}

bool Text::has(Trait Which) const { return traits() & Which; }

uint8_t Text::traits() const {
  uint8_t All = None;
  for (const Piece &Each : Pieces)
    All |= Each.Traits;
  return All;
}

Text &Text::mark(Trait Which) {
  for (Piece &Each : Pieces)
    Each.Traits |= Which;
  return *this;
}

bool Text::hidesCudaFlags() const {
  size_t Begin = 0;
  for (const Piece &Each : Pieces) {
    if (!(Each.Traits & Unrelated) &&
        str().substr(Begin, Each.Length).contains(UnknownChar))
      return true;
    Begin += Each.Length;
  }
  return false;
}

Span Text::origin() const {
  for (const Piece &Each : Pieces)
    if (Each.Origin)
      return Each.Origin;
  return {};
}

Span Text::spelling() const {
  if (empty() || !Pieces.front().IsVerbatim || !Pieces.back().IsVerbatim)
    return {};
  Span First = Pieces.front().Origin, Last = Pieces.back().Origin;
  if (First.File != Last.File || Last.End < First.Begin)
    return {};
  Span Whole{First.File, First.Begin, Last.End};
  return Whole.text() == str() ? Whole : Span();
}

} // namespace cudalint
