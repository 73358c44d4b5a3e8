// Calls of functions that are not run in place.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_LIBRARYCALLS_H
#define CUDALINT_LIB_SOURCE_DEVICE_LIBRARYCALLS_H

#include "Device/Lowering.h"
#include "clang/AST/TemplateBase.h"

namespace cudalint {

struct CallParts {
  /// Null if it is not known which function is meant.
  const clang::FunctionDecl *Callee = nullptr;
  clang::SourceLocation Where;
  Kernel::ValueId This = Kernel::Unknown;
  SmallVector<const clang::Expr *> Arguments;
  ArrayRef<clang::TemplateArgumentLoc> Explicit;
  /// What This is the address of, if the call spells that out.
  const clang::Expr *Object = nullptr;
};

/// Lowers the arguments of a function that is not run, which may change what it
/// gets by reference or by pointer. Gives the values and the addresses.
SmallVector<Kernel::ValueId> passAway(Lowering &L, const CallParts &Parts);

/// For a function that the prelude declares: the accesses that it makes, and a
/// step of its own.
Kernel::ValueId callLibrary(Lowering &L, const CallParts &Parts);

} // namespace cudalint

#endif
