#include "Device/KernelBudget.h"

namespace cudalint {

using namespace syntax;

bool isWithinBudget(Code &In, const Routine &Function) {
  if (!In.isInLargeLibrary(Function.At))
    return true;
  auto IsOwnLaunch = [&](const LaunchSite &Site) {
    return Site.Kernel &&
           In.tokens().mentions(Function.Spelling, Site.Kernel->Tokens) &&
           !In.isInLargeLibrary(Site.Whole->At);
  };
  return Function.has(Global) &&
         (!Function.isTemplated() || llvm::any_of(In.launches(), IsOwnLaunch));
}

KernelBudget::KernelBudget(Code &In) {
  // Finding the launches may add to the functions.
  (void)In.launches();
  LeavesNothing =
      llvm::none_of(In.tree().functions(), [&](const Routine *Each) {
        return Each->has(Device | Global) && isWithinBudget(In, *Each);
      });
}

} // namespace cudalint
