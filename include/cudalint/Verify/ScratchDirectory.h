// A temporary folder that only this user can enter.

#ifndef CUDALINT_VERIFY_SCRATCHDIRECTORY_H
#define CUDALINT_VERIFY_SCRATCHDIRECTORY_H

#include "cudalint/Core/LLVM.h"
#include <string>
#include <utility>

namespace cudalint {

/// It is removed, with its contents, when this object goes.
class ScratchDirectory {
public:
  static Expected<ScratchDirectory> create();
  ScratchDirectory(ScratchDirectory &&Other) noexcept
      : Path(std::exchange(Other.Path, {})) {}
  ~ScratchDirectory();

  const std::string &path() const { return Path; }

private:
  explicit ScratchDirectory(StringRef Path) : Path(Path) {}

  std::string Path;
};

} // namespace cudalint

#endif
