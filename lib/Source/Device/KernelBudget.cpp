#include "Device/KernelBudget.h"

namespace cudalint {

using namespace syntax;

bool isWithinBudget(Code &In, const Routine &Function) {
  if (!In.isInLargeLibrary(Function.At))
    return true;
  auto IsOwn = [&](uint32_t At) { return !In.isInLargeLibrary(At); };
  return Function.has(Global) &&
         (!Function.isTemplated() ||
          llvm::any_of(In.tokens().find(Function.Word), IsOwn));
}

/// A test may hide device code from this pass, and a macro lend it to a header.
static bool mayHaveOwnDeviceCode(Code &In) {
  const SourceFile *Source = In.facts().Files.front();
  auto IsOwn = [&](uint32_t At) { return In.place(At).File == Source; };
  return Source->contents().contains("define") ||
         llvm::any_of(
             In.directives().Guards,
             [&](const Guard &Each) { return Each.Test.File == Source; }) ||
         llvm::any_of(In.tokens().find("__global__"), IsOwn) ||
         llvm::any_of(In.tokens().find("__device__"), IsOwn);
}

static bool isAllOfLargeLibrary(Code &In) {
  ArrayRef<uint32_t> Marks = In.tokens().find("__device__");
  if (llvm::none_of(Marks,
                    [&](uint32_t At) { return In.isInLargeLibrary(At); }))
    return false;
  return llvm::none_of(In.tree().functions(), [&](const Routine *Each) {
    return Each->has(Device | Global) && isWithinBudget(In, *Each);
  });
}

KernelBudget::KernelBudget(Code &In)
    : HasWork((In.job().Lowers != SourceJob::Kernels::IfOwn ||
               mayHaveOwnDeviceCode(In)) &&
              !isAllOfLargeLibrary(In)) {}

} // namespace cudalint
