#include "Progress.h"
#include "cudalint/Core/LLVM.h"
#include <chrono>

namespace cudalint {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::function<void(size_t, size_t)> progressLine() {
  const char *Terminal = std::getenv("TERM");
  if (!llvm::errs().is_displayed() || !Terminal ||
      StringRef(Terminal) == "dumb")
    return {};
  return [Due = Clock::now() + 500ms, IsShown = false](size_t Done,
                                                       size_t Total) mutable {
    constexpr StringRef EraseLine = "\r\x1b[K";
    if (Done == Total) {
      if (std::exchange(IsShown, false))
        llvm::errs() << EraseLine;
    } else if (Clock::now() >= Due) {
      llvm::errs() << (EraseLine + "Analysing sources: " + Twine(Done) +
                       " of " + Twine(Total))
                          .str();
      IsShown = true;
      Due = Clock::now() + 100ms;
    }
  };
}

} // namespace cudalint
