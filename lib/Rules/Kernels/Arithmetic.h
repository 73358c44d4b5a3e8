// C++'s operators on terms.

#ifndef CUDALINT_LIB_RULES_KERNELS_ARITHMETIC_H
#define CUDALINT_LIB_RULES_KERNELS_ARITHMETIC_H

#include "Kernels/Terms.h"
#include "cudalint/Source/Kernel.h"

namespace cudalint::kernels {

/// A term stands for any number that is equal to it in the bits of its type.
struct Typed {
  Term Value;
  const Kernel::Value &Like;
};

Term apply(Terms &All, const Kernel::Value &Operation, Typed Left, Typed Right);

} // namespace cudalint::kernels

#endif
