// A commit's files, in memory.

#ifndef CUDALINT_LIB_DRIVER_COMMITFILESYSTEM_H
#define CUDALINT_LIB_DRIVER_COMMITFILESYSTEM_H

#include "cudalint/Core/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace cudalint {

/// Its links behave as on the disk, which LLVM's do not: a listing shows them
/// by their own names, and a file that is opened through one has its real path.
class CommitFileSystem : public llvm::vfs::InMemoryFileSystem {
public:
  /// Both paths are absolute.
  void addLink(const std::string &Path, const std::string &Target);

  std::error_code getRealPath(const Twine &Path,
                              llvm::SmallVectorImpl<char> &Real) override;
  llvm::ErrorOr<llvm::vfs::Status> status(const Twine &Path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const Twine &Path) override;
  llvm::vfs::directory_iterator dir_begin(const Twine &Path,
                                          std::error_code &Failure) override;

private:
  std::string resolve(std::string Path) const;

  llvm::StringMap<std::string> Links;
};

} // namespace cudalint

#endif
