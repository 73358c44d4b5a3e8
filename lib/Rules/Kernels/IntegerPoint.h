// Asks isl for integers that meet some linear inequalities.

#ifndef CUDALINT_LIB_RULES_KERNELS_INTEGERPOINT_H
#define CUDALINT_LIB_RULES_KERNELS_INTEGERPOINT_H

#include "cudalint/Core/LLVM.h"
#include <optional>
#include <vector>

namespace cudalint::kernels {

struct IntegerPoint {
  std::optional<std::vector<int64_t>> Coordinates;
  /// With no coordinates: isl has given up.
  bool IsOpen = false;
};

/// \p Rows holds, for each sum that must not be negative, its constant and a
/// factor for each variable.
IntegerPoint findIntegerPoint(size_t Variables, ArrayRef<int64_t> Rows);

} // namespace cudalint::kernels

#endif
