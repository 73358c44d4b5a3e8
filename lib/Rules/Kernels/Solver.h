// Finds values that pass a test, by putting its cases to isl.

#ifndef CUDALINT_LIB_RULES_KERNELS_SOLVER_H
#define CUDALINT_LIB_RULES_KERNELS_SOLVER_H

#include "Kernels/Model.h"

namespace cudalint::kernels {

struct Solution {
  /// It has been checked against the whole test.
  std::optional<Model> Found;
  /// With no model: there may be one all the same.
  bool IsOpen = false;
};

class Solver {
public:
  explicit Solver(Terms &All) : All(All) {}

  /// \p Core is what is most likely to have no solution by itself. Of \p Rest,
  /// isl sees only the parts that a solution of the others fails.
  Solution solve(Test Core, Test Rest = Test::True);
  /// Past its budget, every question stays open.
  bool isExhausted() const;

private:
  struct Case;

  Solution search(Case Asked);
  Solution either(Case First, Case Second);

  Terms &All;
  llvm::DenseMap<Test, bool> MayHold;
  unsigned Samples = 0;
};

} // namespace cudalint::kernels

#endif
