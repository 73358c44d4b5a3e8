#include "cudalint/Core/Paths.h"
#include "cudalint/Report/Fixes.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

namespace cudalint {

namespace fs = llvm::sys::fs;

/// Fills \p Descriptor, and makes sure that the bytes have reached the disk.
static std::error_code fill(int Descriptor, StringRef Contents,
                            const fs::file_status &Like) {
  llvm::raw_fd_ostream Out(Descriptor, /*shouldClose=*/false);
  Out << Contents;
  Out.flush();
  if (std::error_code Failure = Out.error()) {
    Out.clear_error();
    return Failure;
  }
  // Only root may give a file away, and for others it is theirs already.
  std::ignore =
      fs::changeFileOwnership(Descriptor, Like.getUser(), Like.getGroup());
  if (std::error_code Failure =
          fs::setPermissions(Descriptor, Like.permissions()))
    return Failure;
  return fsync(Descriptor) ? llvm::errnoAsErrorCode() : std::error_code();
}

Error replaceFile(StringRef Root, StringRef Path, StringRef Old,
                  StringRef New) {
  llvm::SmallString<256> Real, RealRoot;
  fs::file_status Status;
  for (std::error_code Failure :
       {fs::real_path(Path, Real), fs::real_path(Root, RealRoot),
        fs::status(Path, Status)})
    if (Failure)
      return llvm::errorCodeToError(Failure);
  if (!isWithin(RealRoot, Real))
    return llvm::createStringError(
        "it is a link to a file outside the project");
  if (!(Status.permissions() & fs::all_write))
    return llvm::createStringError("it is read-only");
  auto Current = llvm::MemoryBuffer::getFile(Real);
  if (!Current || (*Current)->getBuffer() != Old)
    return llvm::createStringError("it changed while it was being linted");

  Expected<fs::TempFile> Temporary = fs::TempFile::create(
      llvm::sys::path::parent_path(Real) + "/.cudalint-%%%%%%%%");
  if (!Temporary)
    return Temporary.takeError();
  if (std::error_code Failure = fill(Temporary->FD, New, Status))
    return llvm::joinErrors(llvm::errorCodeToError(Failure),
                            Temporary->discard());
  // TempFile::keep would fall back on a copy, which is not atomic.
  if (std::error_code Failure = fs::rename(Temporary->TmpName, Real))
    return llvm::joinErrors(llvm::errorCodeToError(Failure),
                            Temporary->discard());
  return Temporary->keep();
}

} // namespace cudalint
