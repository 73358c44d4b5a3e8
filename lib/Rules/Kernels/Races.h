// Finds two threads that touch one place in shared memory with no barrier
// between.

#ifndef CUDALINT_LIB_RULES_KERNELS_RACES_H
#define CUDALINT_LIB_RULES_KERNELS_RACES_H

#include "Kernels/Trace.h"

namespace cudalint::kernels {

/// The twin makes the later access.
struct Race {
  const Event &Earlier, &Later;
  Model Values;
  /// All that the values pass.
  Test Asked;
  /// No threads of two warps are sure to race here.
  bool IsWithinWarp = false;
  /// Nor do they under the highest limits that the host could pass.
  bool IsWarpBarrierEnough = false;
  /// Several threads make the later write to one place, so no barrier helps.
  bool IsContended = false;
};

struct RaceListener {
  /// Whether to look at this pair at all.
  function_ref<bool(const Event &Earlier, const Event &Later)> Wants;
  /// If it gives true, the search goes on as if the race had been mended.
  function_ref<bool(Race &)> Takes;
  /// Of a pair that can neither be shown to race nor ruled out.
  function_ref<void(Span Where, StringRef Why)> Doubts;
};

void findRaces(Trace &In, const RaceListener &Listener);

} // namespace cudalint::kernels

#endif
