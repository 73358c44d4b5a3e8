// The values that build readers compute.

#ifndef CUDALINT_CORE_TEXT_H
#define CUDALINT_CORE_TEXT_H

#include "cudalint/Core/SourceFile.h"

namespace cudalint {

/// A string that remembers where each piece was typed, and that may have
/// pieces which cannot be known without running something. Algorithms work on
/// str() and cut the result out with slice(), which keeps the origins.
class Text {
public:
  /// Stands for an unknown piece in str().
  static constexpr char UnknownChar = '\x01';

  enum Trait : uint8_t {
    None = 0,
    /// Was read from a variable that the user can set in the usual way.
    Overridable = 1,
    /// Depends on the toolkit's version.
    AboutToolkit = 2,
    /// Unknown, but cannot hold a CUDA library or flag (`${OpenCV_LIBS}`).
    Unrelated = 4,
    /// Depends on the GPU that the building machine has.
    AboutGpu = 8,
  };

  struct Piece {
    uint32_t Length = 0;
    uint8_t Traits = None;
    /// Whether Origin spells exactly this piece, so that a fix may edit it.
    bool IsVerbatim = false;
    Span Origin;

    bool operator==(const Piece &) const = default;
  };

  Text() = default;
  Text(const Text &) = default;
  /// Without `noexcept`, which SmallVector lacks, a vector copies as it grows.
  Text(Text &&) noexcept = default;
  Text &operator=(const Text &) = default;
  Text &operator=(Text &&) noexcept = default;
  /// Text that nobody typed, such as a built-in variable's value.
  explicit Text(StringRef Value) : Text(derived(Value, {})) {}
  /// The bytes of \p Where.
  static Text typed(Span Where);
  /// \p Value, computed from what stands at \p From.
  static Text derived(StringRef Value, Span From, uint8_t Traits = None);
  /// An unknown value, produced by the expression at \p From.
  static Text unknown(Span From, uint8_t Traits = None);
  static Text join(ArrayRef<Text> Parts, StringRef Separator);

  StringRef str() const { return Chars; }
  size_t size() const { return Chars.size(); }
  bool empty() const { return Chars.empty(); }
  bool isKnown() const { return !str().contains(UnknownChar); }
  ArrayRef<Piece> pieces() const { return Pieces; }

  Text &operator+=(const Text &Other);
  Text &operator+=(StringRef Untyped) { return *this += Text(Untyped); }
  friend Text operator+(Text Left, const Text &Right) {
    Left += Right;
    return Left;
  }

  Text slice(size_t Begin, size_t End = StringRef::npos) const;
  /// The slice that \p Part, which must point into str(), covers.
  Text slice(StringRef Part) const;
  Text trim() const { return slice(str().trim()); }
  std::vector<Text> split(char Separator, bool KeepEmpty = false) const;
  /// Splits at white space.
  std::vector<Text> words() const;

  /// Takes many slices, in ascending order, faster than slice() would.
  class Cutter {
  public:
    explicit Cutter(const Text &Whole) : Whole(Whole) {}
    Text take(size_t Begin, size_t End);

  private:
    const Text &Whole;
    size_t Index = 0;
    size_t PieceBegin = 0;
  };

  /// Whether any piece has the trait.
  bool has(Trait Which) const;
  /// The traits of all pieces together, for values derived from this one.
  uint8_t traits() const;
  Text &mark(Trait Which);
  /// Whether an unknown piece could hold something that concerns CUDA.
  bool hidesCudaFlags() const;

  /// Where the first piece that has an origin came from.
  Span origin() const;
  /// The one stretch of a file that spells all of this text, or no span.
  Span spelling() const;

  /// Compares origins and traits too; compare str() for the characters alone.
  bool operator==(const Text &) const = default;

private:
  friend class ArchiveReader;
  friend class ArchiveWriter;

  void addPiece(const Piece &Next);

  std::string Chars;
  SmallVector<Piece, 1> Pieces;
};

} // namespace cudalint

#endif
