// The static C++ library refers to arc4random, which glibc has only since 2.36.
// With this one the program also starts on Ubuntu 22.04 and RHEL 9.

#include <cstdint>
#include <cstdlib>
#include <unistd.h>

extern "C" uint32_t arc4random() noexcept {
  uint32_t Value = 0;
  if (getentropy(&Value, sizeof Value))
    std::abort();
  return Value;
}
