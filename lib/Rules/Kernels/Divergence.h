// Finds the test at which threads part on their way to a step that needs them
// all.

#ifndef CUDALINT_LIB_RULES_KERNELS_DIVERGENCE_H
#define CUDALINT_LIB_RULES_KERNELS_DIVERGENCE_H

#include "Kernels/Trace.h"
#include "cudalint/Source/SyntaxTree.h"

namespace cudalint::kernels {

/// The thread gets to the event, and its twin does not.
struct Parting {
  const Scope &At;
  /// The event's step, or the outermost call of a helper that leads to it.
  const Kernel::Step &Call;
  Model Values;
  Test Asked;

  /// At the test, with the two threads.
  Note describe(Trace &In);
};

/// Looks at the scopes around \p Meeting that \p Counts takes, for two threads
/// that pass \p Among. Threads that leave the kernel there are not missed.
std::optional<Parting> findParting(Trace &In, const Event &Meeting, Test Among,
                                   function_ref<bool(const Scope &)> Counts);

/// The steps that the threads run which fail the test of a branch's side.
inline ArrayRef<Kernel::Step> otherSideOf(const Scope &Side) {
  return Side.IsElse ? Side.Of->Body : Side.Of->Else;
}

/// Whether the threads that fail the test take only steps that \p IsIdle takes,
/// as if they had returned early.
bool othersLeave(const Kernel &Form, const Scope &Side,
                 function_ref<bool(const Kernel::Step &)> IsIdle);

/// Adds the tokens with one of the words, but for those in a kernel's own body
/// or in loops there that all threads run alike.
void findCallsUnderTests(const syntax::Tree &Syntax, ArrayRef<StringRef> Words,
                         llvm::SmallVectorImpl<uint32_t> &Tokens);

/// The other side, or what follows the branch if this side jumps past that.
ArrayRef<Kernel::Step> takenInstead(const Kernel &Form, const Scope &Side);

} // namespace cudalint::kernels

#endif
