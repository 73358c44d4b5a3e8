#include "RuleContext.h"

namespace cudalint {

void checkKernelDivergentBarrier(RuleContext &Context) {
  for (const Unit &Each : Context.Sources.Units)
    for (const DivergentBarrier &Barrier : Each.Uses.Barriers)
      Context.report(
          {Barrier.Where,
           "this barrier is under a condition that depends on threadIdx, so "
           "the block may hang or read stale data; move it out of the branch",
           {{Barrier.Cause, "this differs between the threads of a block"}}});
}

} // namespace cudalint
