// Lets workers do a reader's work ahead of the main process.

#ifndef CUDALINT_LIB_BUILD_RUNAPART_H
#define CUDALINT_LIB_BUILD_RUNAPART_H

#include "cudalint/Build/Archiving.h"
#include "cudalint/Core/WorkerPool.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

/// What \p Run gives for each index below \p Count. One that has no result is
/// to be run by the caller.
template <typename T>
std::vector<std::optional<T>> runApart(size_t Count, FileStore &Files,
                                       unsigned Processes,
                                       function_ref<T(size_t)> Run) {
  size_t InputsSent = Files.inputCount();
  auto Work = [&](StringRef Job) {
    size_t Index = 0;
    llvm::to_integer(Job, Index);
    T Outcome = Run(Index);
    ArchiveWriter Out;
    Out(Files.inputs(std::exchange(InputsSent, Files.inputCount())), Outcome);
    return Out.finish();
  };
  std::vector<std::string> Jobs;
  for (size_t Index = 0; Index < Count; ++Index)
    Jobs.push_back(std::to_string(Index));

  std::vector<std::optional<T>> Outcomes(Count);
  ArchiveContext Context(Files);
  bool IsCurrent = true;
  auto Done = [&](size_t Index, Expected<std::string> Bytes) {
    if (!Bytes)
      return llvm::consumeError(Bytes.takeError());
    ArchiveReader In(Context, *Bytes);
    std::vector<FileInput> Inputs;
    In(Inputs, Outcomes[Index].emplace());
    // Asking for them here, too, makes them known to the cache.
    IsCurrent &=
        In.succeeded() && llvm::all_of(Inputs, [&](const FileInput &Each) {
          return Files.isUnchanged(Each);
        });
  };
  WorkerPool({.Processes = Processes}, Work).run(Jobs, Done);
  if (!IsCurrent)
    Outcomes.assign(Count, std::nullopt);
  return Outcomes;
}

} // namespace cudalint

#endif
