#include "Device/KernelBudget.h"
#include "Device/DeviceCode.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace cudalint {

using namespace syntax;

static bool hasOwn(Code &In, StringRef Word) {
  return llvm::any_of(In.tokens().find(Word),
                      [&](uint32_t At) { return !In.isInHeader(At); });
}

/// A class or a namespace may well have a kernel's name.
static bool ownNamesFunction(Code &In, StringRef Word) {
  return llvm::any_of(In.tokens().find(Word), [&](uint32_t At) {
    if (In.isInHeader(At))
      return false;
    const Name *Named = In.tree().nameAt(At);
    return !Named || !Named->Meant || as<Routine>(Named->Meant);
  });
}

/// Whether a test in the source may hide device code from this pass.
static bool mayHideDeviceCode(Code &In) {
  return llvm::any_of(In.directives().Guards, [&](const Guard &Each) {
    return Each.Test.File == In.facts().Files.front() &&
           !In.tree().functionAt(Each.Tokens.Begin);
  });
}

/// Whether a header's kernel may run the source's code, which a functor or a
/// macro can bring there.
static bool mayLendToHeaders(Code &In) {
  StringRef BeforeLastInclude =
      In.facts().Files.front()->contents().rsplit("include").first;
  return hasOwn(In, "__device__") || mayHideDeviceCode(In) ||
         containsAny(BeforeLastInclude, {"define ", "define\t"});
}

static SmallVector<const Routine *> allowedFunctions(Code &In) {
  return llvm::filter_to_vector(
      In.tree().functions(), [&](const Routine *Each) {
        return Each->has(Device | Global) && KernelBudget::allows(In, *Each);
      });
}

KernelBudget::KernelBudget(Code &In)
    : In(In), SparesHeaders(In.job().Lowers == SourceJob::Kernels::IfOwn &&
                            !mayLendToHeaders(In)) {}

bool KernelBudget::allows(Code &Pass, const Routine &Function) {
  if (!Pass.isInHeader(Function.At))
    return true;
  if (Pass.budget().SparesHeaders)
    return false;
  return !Pass.HasLargeLibrary ||
         (Function.has(Global) && (!Function.isTemplated() ||
                                   ownNamesFunction(Pass, Function.Spelling)));
}

bool KernelBudget::hasWork() {
  if (!HasWork)
    HasWork = !isNarrow() || !allowedFunctions(In).empty();
  return *HasWork;
}

bool KernelBudget::mayNeed(const SourceFile *File) {
  if (!isNarrow())
    return true;
  if (!Needed)
    Needed = In.deviceCode().filesNeededBy(allowedFunctions(In));
  return Needed->contains(File);
}

} // namespace cudalint
