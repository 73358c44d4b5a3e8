#include "cudalint/Binary/Inspection.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "cudalint/Cuda/Library.h"
#include <map>

namespace cudalint {

using ModuleKind = GpuModule::Kind;

static bool hasCode(const BinaryFile &File, ModuleKind Type) {
  return llvm::any_of(File.Modules, [&](const GpuModule &Module) {
    return Module.HasDeviceCode && Module.Type == Type;
  });
}

/// Whether the file's device link has code that \p Gpu runs. If not, the driver
/// links the relocatable modules again when the program starts.
static bool deviceLinkSuffices(const BinaryFile &File, Arch Gpu) {
  return hasCode(File, ModuleKind::Linked) &&
         llvm::none_of(File.Modules, [&](const GpuModule &Module) {
           return Module.HasDeviceCode && Module.Type == ModuleKind::Linked &&
                  coverage(Module.Images, Gpu) == Coverage::None;
         });
}

static Coverage coverageOf(const GpuModule &Module, Arch Gpu, bool IsLinked) {
  std::vector<GpuCode> Images = Module.Images;
  // A device link that is yet to come can compile these, but the driver cannot.
  if (!IsLinked)
    for (Arch Target : Module.LtoImages)
      Images.push_back({Target, /*IsPtx=*/true});
  return coverage(Images, Gpu);
}

GpuVerdict judgeGpu(const BinaryFile &File, Arch Gpu) {
  bool IsLinked = hasCode(File, ModuleKind::Linked);
  bool UsesRelocatable =
      hasCode(File, ModuleKind::Relocatable) && !deviceLinkSuffices(File, Gpu);
  ModuleKind Unused =
      UsesRelocatable ? ModuleKind::Linked : ModuleKind::Relocatable;
  GpuVerdict Verdict{Gpu};
  for (auto [Index, Module] : llvm::enumerate(File.Modules)) {
    if (!Module.HasDeviceCode || Module.Type == Unused)
      continue;
    Coverage Own = coverageOf(Module, Gpu, IsLinked);
    Verdict.Result = std::min(Verdict.Result, Own);
    if (Own == Coverage::None)
      Verdict.Blockers.push_back(Index);
  }
  return Verdict;
}

/// libcudadevrt, which nvcc links unasked, is built for every GPU.
static bool isDeviceRuntime(const GpuModule &Module) {
  return llvm::any_of(Module.Kernels, [](StringRef Name) {
    return Name.contains("cuda_device_runtime");
  });
}

/// The modules that the same GPUs run, by those GPUs.
using ModuleGroups = std::map<std::vector<Arch>, std::vector<size_t>>;

static ModuleGroups groupByGpus(const BinaryFile &File) {
  std::vector<GpuVerdict> Verdicts;
  for (Arch Gpu : knownArchs())
    Verdicts.push_back(judgeGpu(File, Gpu));
  bool HasRelocatable = hasCode(File, ModuleKind::Relocatable);
  ModuleGroups Groups;
  for (auto [Index, Module] : llvm::enumerate(File.Modules)) {
    if (!Module.HasDeviceCode || isDeviceRuntime(Module) ||
        (Module.Type == ModuleKind::Linked && HasRelocatable))
      continue;
    std::vector<Arch> Gpus;
    for (const GpuVerdict &Verdict : Verdicts)
      if (!llvm::binary_search(Verdict.Blockers, Index))
        Gpus.push_back(Verdict.Gpu);
    Groups[Gpus].push_back(Index);
  }
  return Groups;
}

static std::vector<StaleModules> fallingShortOf(ArrayRef<Arch> Intended,
                                                const ModuleGroups &Groups) {
  std::vector<StaleModules> Result;
  for (const auto &[Gpus, Indices] : Groups) {
    std::vector<Arch> Lost;
    std::ranges::set_difference(Intended, Gpus, std::back_inserter(Lost));
    if (!Lost.empty())
      Result.push_back({Indices, std::move(Lost)});
  }
  return Result;
}

std::vector<StaleModules> findStaleModules(const BinaryFile &File) {
  ModuleGroups Groups = groupByGpus(File);
  // Flags mostly move on to newer GPUs, which settles a tie.
  auto Weight = [](const ModuleGroups::value_type &Group) {
    const auto &[Gpus, Indices] = Group;
    return std::tuple(Indices.size(), Gpus.empty() ? Arch() : Gpus.back(),
                      Gpus);
  };
  std::vector<const ModuleGroups::value_type *> Candidates;
  llvm::append_range(Candidates, llvm::make_pointer_range(Groups));
  llvm::sort(Candidates, [&](const auto *Left, const auto *Right) {
    return Weight(*Left) > Weight(*Right);
  });
  for (const auto *Intended : Candidates)
    if (auto Stale = fallingShortOf(Intended->first, Groups); !Stale.empty())
      return Stale;
  return {};
}

UnreachableDriverFunctions
findUnreachableDriverFunctions(const BinaryFile &File) {
  bool IsLinked = File.Type == BinaryFile::Kind::Executable ||
                  File.Type == BinaryFile::Kind::SharedLibrary;
  if (!IsLinked || llvm::any_of(File.NeededLibraries, [](StringRef Name) {
        return libraryNameOfFile(Name) == driverLibrary().LinkName;
      }))
    return {};

  UnreachableDriverFunctions Result;
  bool UsesDlsym = false, AsksRuntime = false;
  for (StringRef Name : File.UndefinedSymbols) {
    // Opening the driver does not help these: the loader needs them first.
    if (libraryOfFunction(Name) == &driverLibrary())
      Result.Symbols.push_back(Name.str());
    UsesDlsym |= Name == "dlsym";
    AsksRuntime |= Name.starts_with("cudaGetDriverEntryPoint");
  }
  if (UsesDlsym && !AsksRuntime && !File.NamesDriverFile)
    Result.Strings = File.DriverFunctionStrings;
  return Result;
}

} // namespace cudalint
