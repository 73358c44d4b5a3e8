// How wide an integer expression is computed, and how large it may grow.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_INTEGERS_H
#define CUDALINT_LIB_RULES_ANALYSIS_INTEGERS_H

#include "cudalint/Source/Code.h"

namespace cudalint {

/// Unknown is also for what is no integer.
enum class Width { Unknown, Narrow, Wide };

/// A value, as a multiple of some numbers that nothing in sight limits.
struct Growth {
  enum Trait : unsigned {
    /// It grows with the block's place in the grid.
    FromGrid = 1 << 0,
    /// A factor is `blockIdx.x`, which alone may reach 2^31.
    AlongX = 1 << 1,
    /// A factor is read from an array, at a place that the grid decides.
    Loaded = 1 << 2,

    /// A factor had 64 bits until it was passed.
    Narrowed = 1 << 3,
  };

  /// How many such numbers are multiplied.
  unsigned Unlimited = 0;
  /// The constant factors. One that is only known to be small counts as 2.
  double Scale = 1;
  unsigned Traits = 0;

  bool has(unsigned All) const { return (Traits & All) == All; }
};

class Integers {
public:
  explicit Integers(const Code &In) : Empty(In.frame()) {}

  static Width widthOf(const syntax::Type &Integer);
  Width widthOf(const syntax::Node *Expression);
  Width widthOf(const syntax::Variable &Object);
  Growth growthOf(const syntax::Node *Expression);

private:
  Width widthOfCall(const syntax::Invocation &Call);
  Growth growthOfOperation(const syntax::Binary &Joined);
  Growth growthOfCall(const syntax::Invocation &Call);
  Growth growthOfVariable(const syntax::Node &Mention,
                          const syntax::Variable &Object);
  Growth growthOfParameter(const syntax::Variable &Parameter);

  const syntax::Frame &Empty;
  llvm::DenseMap<const syntax::Variable *, Width> Widths;
  llvm::DenseMap<const syntax::Variable *, Growth> Growths;
  unsigned Depth = 0;
};

} // namespace cudalint

#endif
