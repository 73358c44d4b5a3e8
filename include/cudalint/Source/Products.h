// A size in host code, as the product of its factors.

#ifndef CUDALINT_SOURCE_PRODUCTS_H
#define CUDALINT_SOURCE_PRODUCTS_H

#include "cudalint/Source/Variables.h"

namespace cudalint::syntax {

struct Product {
  /// All the factors that are numbers, known sizes of types too.
  int64_t Constant = 1;
  /// The others, with variables followed.
  SmallVector<Operand, 2> Unknowns;
  /// The factors of either kind that are a `sizeof`.
  SmallVector<Operand, 1> Sizes;

  static Product of(const Operand &Whole);
  /// The number that \p Other must be multiplied by to give this.
  std::optional<int64_t> over(const Product &Other) const;
};

} // namespace cudalint::syntax

#endif
