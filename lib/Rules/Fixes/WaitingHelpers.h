// The project's functions that wait for the GPU and check only the wait. One
// more line in such a helper checks every launch that it follows.

#ifndef CUDALINT_LIB_RULES_FIXES_WAITINGHELPERS_H
#define CUDALINT_LIB_RULES_FIXES_WAITINGHELPERS_H

#include "cudalint/Source/Code.h"

namespace cudalint {

struct WaitingHelper {
  std::string Name;
  /// The function that it waits with, and where it calls that.
  std::string Wait;
  Span Where;
  /// They make it check the last error in the same way; may be none.
  std::vector<Edit> Edits;
};

std::vector<WaitingHelper> findWaitingHelpers(Code &In);

} // namespace cudalint

#endif
