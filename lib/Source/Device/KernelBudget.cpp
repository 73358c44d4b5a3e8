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
    if (!Named || Named->Meant)
      return !Named || as<Routine>(Named->Meant);
    // No kernel is a member of a class.
    const Name *Outer = Named->Qualifier;
    return !Named->isMember() &&
           !(Outer && (Outer->Arguments || isType(Outer->Meant)));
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

const Needs &KernelBudget::needs() {
  return Needed ? *Needed
                : Needed.emplace(In.deviceCode().needsOf(allowedFunctions(In)));
}

bool KernelBudget::mayNeed(const SourceFile *File) {
  return !isNarrow() || needs().Files.contains(File);
}

bool KernelBudget::mayNeed(StringRef Word) {
  return !isNarrow() || needs().Words.contains(Word);
}

} // namespace cudalint
