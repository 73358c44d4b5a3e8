// A project that lives in memory.

#ifndef CUDALINT_TEST_UNIT_TESTPROJECT_H
#define CUDALINT_TEST_UNIT_TESTPROJECT_H

#include "cudalint/Core/FileStore.h"
#include "llvm/Support/MemoryBuffer.h"
#include <map>

namespace cudalint {

/// Contents by path, relative to the project's root.
using TestFiles = std::map<std::string, std::string>;

/// A store whose root is /project.
inline FileStore testProject(const TestFiles &Files) {
  auto Disk = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto &[Path, Contents] : Files)
    Disk->addFile("/project/" + Path, 0,
                  llvm::MemoryBuffer::getMemBufferCopy(Contents));
  return {Disk, "/project"};
}

} // namespace cudalint

#endif
