#include "cudalint/Verify/ScratchDirectory.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace cudalint {

Expected<ScratchDirectory> ScratchDirectory::create() {
  llvm::SmallString<128> Path;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, Path);
  llvm::sys::path::append(Path, "cudalint-XXXXXX");
  Path.c_str();
  if (!mkdtemp(Path.data()))
    return llvm::createFileError(Path, llvm::errnoAsErrorCode());
  return ScratchDirectory(Path);
}

ScratchDirectory::~ScratchDirectory() {
  if (!Path.empty())
    std::ignore = llvm::sys::fs::remove_directories(Path);
}

} // namespace cudalint
