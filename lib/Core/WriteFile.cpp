#include "cudalint/Core/WriteFile.h"
#include "llvm/Support/FileSystem.h"

namespace cudalint {

namespace fs = llvm::sys::fs;

/// llvm::writeToOutput would put a file in place that a full disk cut short.
static Error replace(StringRef Path, StringRef Contents, unsigned Mode) {
  Expected<fs::TempFile> Next = fs::TempFile::create(Path + ".%%%%%%%%", Mode);
  if (!Next)
    return Next.takeError();
  llvm::raw_fd_ostream Out(Next->FD, /*shouldClose=*/false);
  (Out << Contents).flush();
  std::error_code Failure = Out.error();
  Out.clear_error();
  // TempFile::keep would fall back on a copy, which follows links.
  if (!Failure)
    Failure = fs::rename(Next->TmpName, Path);
  return llvm::joinErrors(llvm::errorCodeToError(Failure),
                          Failure ? Next->discard() : Next->keep());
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
