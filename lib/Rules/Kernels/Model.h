// Values for the free atoms, and what terms and tests then come to.

#ifndef CUDALINT_LIB_RULES_KERNELS_MODEL_H
#define CUDALINT_LIB_RULES_KERNELS_MODEL_H

#include "Kernels/Terms.h"

namespace cudalint::kernels {

class Model {
public:
  /// An atom that is not among \p Chosen gets a value that passes most tests.
  Model(const Terms &All, llvm::DenseMap<AtomId, int64_t> Chosen)
      : All(&All), Chosen(std::move(Chosen)) {}

  /// The same, but for one atom.
  Model with(AtomId Id, int64_t Number) const;

  int64_t operator()(Term Value);
  bool operator()(Test Holds);
  /// Whether all that was asked so far has a value.
  bool isDefined() const { return IsDefined; }
  /// Two places that are the same here, and yet were given different values.
  std::optional<std::pair<Term, Term>> Clash;

  int64_t valueOf(AtomId Id);

private:
  int64_t compute(AtomId Id);

  const Terms *All;
  llvm::DenseMap<AtomId, int64_t> Chosen, Computed;
  llvm::DenseMap<Test, bool> Outcomes;
  llvm::DenseMap<std::pair<int64_t, int64_t>, AtomId> FirstLoads;
  bool IsDefined = true;
};

} // namespace cudalint::kernels

#endif
