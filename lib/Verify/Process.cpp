#include "Process.h"
#include "cudalint/Core/Programs.h"
#include "cudalint/Core/WriteFile.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include <csignal>
#include <thread>

namespace cudalint {

namespace fs = llvm::sys::fs;
using namespace std::chrono_literals;

/// Polls, because LLVM's own time limit is one alarm for the whole process.
static std::optional<int> waitFor(const llvm::sys::ProcessInfo &Child,
                                  std::chrono::seconds TimeLimit) {
  auto Deadline = std::chrono::steady_clock::now() + TimeLimit;
  do {
    llvm::sys::ProcessInfo Ended = llvm::sys::Wait(Child, /*SecondsToWait=*/0);
    if (Ended.Pid != llvm::sys::ProcessInfo::InvalidPid)
      return Ended.ReturnCode;
    std::this_thread::sleep_for(5ms);
  } while (std::chrono::steady_clock::now() < Deadline);
  return std::nullopt;
}

/// Lets nvcc clean up first. A process that is stuck in the driver may outlive
/// even SIGKILL, so no wait is endless.
static void stop(const llvm::sys::ProcessInfo &Child) {
  for (int Signal : {SIGTERM, SIGKILL}) {
    kill(Child.Pid, Signal);
    if (waitFor(Child, 2s))
      return;
  }
}

ProcessResult runProcess(ArrayRef<std::string> Command,
                         ArrayRef<std::string> Environment,
                         std::chrono::seconds TimeLimit) {
  constexpr size_t MaxOutput = 1 << 16;
  ProcessResult Result;
  llvm::SmallString<128> Log;
  if (std::error_code Problem =
          fs::createTemporaryFile("cudalint", "log", Log)) {
    Result.Output = "cannot create a temporary file: " + Problem.message();
    return Result;
  }
  llvm::FileRemover RemoveLog(Log);

  std::vector<StringRef> Words(Command.begin(), Command.end());
  std::vector<StringRef> Variables = environmentWith(Environment);
  llvm::sys::ProcessInfo Child = llvm::sys::ExecuteNoWait(
      Words.front(), Words, Variables, {StringRef(), Log.str(), Log.str()},
      /*MemoryLimit=*/0, &Result.Output);
  if (Child.Pid == llvm::sys::ProcessInfo::InvalidPid)
    return Result;
  std::optional<int> Status = waitFor(Child, TimeLimit);
  if (!Status)
    stop(Child);
  Result.Status = Status.value_or(-1);
  Result.TimedOut = !Status;
  if (auto Output = llvm::MemoryBuffer::getFile(Log))
    Result.Output = (*Output)->getBuffer().take_front(MaxOutput);
  return Result;
}

Error copyProgram(const Twine &From, const Twine &To) {
  auto Program = llvm::MemoryBuffer::getFile(From);
  if (!Program)
    return llvm::createFileError(From, Program.getError());
  return writeFile(To.str(), (*Program)->getBuffer(), /*IsProgram=*/true);
}

} // namespace cudalint
