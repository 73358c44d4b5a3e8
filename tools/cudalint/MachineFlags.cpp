#include "MachineFlags.h"
#include "cudalint/Verify/Machine.h"
#include <set>

namespace cudalint {

static constexpr llvm::StringLiteral Native = "native";

static Error addGpus(StringRef Name, std::set<Arch> &Gpus) {
  if (Name.trim() != Native) {
    Expected<Arch> Gpu = parseGpu(Name);
    if (Gpu)
      Gpus.insert(*Gpu);
    return Gpu.takeError();
  }
  Expected<std::vector<AttachedGpu>> Attached = findAttachedGpus();
  if (!Attached)
    return llvm::createStringError("'native' needs a GPU, but " +
                                   llvm::toString(Attached.takeError()) +
                                   "; name one instead, such as 8.6");
  for (const AttachedGpu &Gpu : *Attached)
    Gpus.insert(Gpu.Capability);
  return Error::success();
}

Expected<std::vector<Arch>> parseGpusOrNative(ArrayRef<std::string> Names) {
  std::set<Arch> Gpus;
  for (StringRef Name : Names)
    if (Error Failure = addGpus(Name, Gpus))
      return Failure;
  return std::vector(Gpus.begin(), Gpus.end());
}

Expected<ArrayRef<Toolkit>> parseToolkitRangeOrNative(StringRef Range) {
  if (Range.trim() != Native)
    return parseToolkitRange(Range);
  Expected<InstalledNvcc> Nvcc = findNvcc();
  if (!Nvcc)
    return Nvcc.takeError();
  return ArrayRef(Nvcc->toolkit());
}

} // namespace cudalint
