#include "cudalint/Core/WriteFile.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

namespace cudalint {

namespace fs = llvm::sys::fs;

/// llvm::writeToOutput would put a file in place that a full disk cut short.
/// fs::TempFile has global state, and probes are written from several threads.
static Error replace(StringRef Path, StringRef Contents, unsigned Mode) {
  int Descriptor = -1;
  llvm::SmallString<128> Next;
  if (std::error_code Failure = fs::createUniqueFile(
          Path + ".%%%%%%%%", Descriptor, Next, fs::OF_None, Mode))
    return llvm::errorCodeToError(Failure);
  llvm::raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  Out << Contents;
  Out.close();
  std::error_code Failure = Out.error();
  Out.clear_error();
  if (!Failure)
    Failure = fs::rename(Next, Path);
  if (Failure)
    std::ignore = fs::remove(Next);
  return llvm::errorCodeToError(Failure);
}

Error writeFile(StringRef Path, StringRef Contents, bool IsProgram) {
  if (Path == "-" || Path == "/dev/stdout") {
    llvm::outs() << Contents;
    return Error::success();
  }
  if (Path == "/dev/null")
    return Error::success();
  // Root could replace a device, and that is never meant.
  bool IsOther = false;
  if (!fs::is_other(Path, IsOther) && IsOther)
    return llvm::createFileError(
        Path, llvm::createStringError("it is not a regular file"));
  if (Error Failure =
          replace(Path, Contents,
                  IsProgram ? fs::all_all : fs::all_read | fs::all_write))
    return llvm::createFileError(Path, std::move(Failure));
  return Error::success();
}

} // namespace cudalint
