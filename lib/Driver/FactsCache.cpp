#include "FactsCache.h"
#include "cudalint/Driver/Lint.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <dlfcn.h>

namespace cudalint {

namespace fs = llvm::sys::fs;

static constexpr uint64_t MaxCacheBytes = 512 << 20;
/// LLVM's pruning removes only files with this prefix.
static constexpr llvm::StringLiteral EntryPrefix = "/llvmcache-";

std::string defaultCacheDirectory() {
  llvm::SmallString<128> Folder;
  return llvm::sys::path::cache_directory(Folder) ? (Folder + "/cudalint").str()
                                                  : "";
}

static std::string checksum(StringRef Bytes) {
  llvm::XXH128_hash_t Hash =
      llvm::xxh3_128bits(llvm::arrayRefFromStringRef(Bytes));
  return llvm::utohexstr(Hash.high64, true, 16) +
         llvm::utohexstr(Hash.low64, true, 16);
}

/// A version number would not tell two builds of one version apart.
static std::optional<std::string> programIdentity() {
  Dl_info Module;
  bool IsPlugin = dladdr(&MaxCacheBytes, &Module) &&
                  StringRef(Module.dli_fname).ends_with(".so");
  fs::file_status Status;
  if (fs::status(IsPlugin ? Module.dli_fname : "/proc/self/exe", Status))
    return std::nullopt;
  return std::to_string(Status.getSize()) + " " +
         std::to_string(
             Status.getLastModificationTime().time_since_epoch().count());
}

FactsCache::FactsCache(StringRef Folder, StringRef ProjectRoot) {
  if (std::optional<std::string> Program = programIdentity()) {
    Directory = Folder;
    Identity = *Program + ProjectRoot.str();
  }
}

FactsCache::~FactsCache() {
  if (!HasStored)
    return;
  llvm::CachePruningPolicy Policy;
  Policy.Interval = std::chrono::minutes(1);
  Policy.MaxSizeBytes = MaxCacheBytes;
  Policy.MaxSizeFiles = 50'000;
  llvm::pruneCache(Directory, Policy);
}

std::string FactsCache::pathOf(const SourceJob &Job) const {
  std::string Key = Identity + '\0' + Job.Path;
  llvm::raw_string_ostream Out(Key);
  for (Arch Target : Job.Archs)
    Out << ' ' << Target.str();
  for (const SourceFlags *Flags : Job.Variants) {
    Out << '\0' << int(Flags->Lang) << ' ' << Flags->CudaVersion << ' '
        << Flags->Standard;
    for (const auto *List :
         {&Flags->Defines, &Flags->IncludeDirs, &Flags->ForcedIncludes}) {
      Out << '\0' << List->size();
      for (const std::string &Item : *List)
        Out << '\0' << Item;
    }
  }
  return Directory + EntryPrefix.str() + checksum(Key);
}

std::optional<std::string> FactsCache::load(const SourceJob &Job) const {
  if (Directory.empty())
    return std::nullopt;
  auto Entry = llvm::MemoryBuffer::getFile(pathOf(Job), /*IsText=*/false,
                                           /*RequiresNullTerminator=*/true,
                                           /*IsVolatile=*/true);
  if (!Entry)
    return std::nullopt;
  auto [Sum, Bytes] = (*Entry)->getBuffer().split('\n');
  return Sum == checksum(Bytes) ? std::optional(Bytes.str()) : std::nullopt;
}

void FactsCache::store(const SourceJob &Job, StringRef Bytes) {
  if (Directory.empty() ||
      (!HasStored && fs::create_directories(Directory, true, fs::owner_all)))
    return;
  HasStored = true;
  // A reader sees the old entry or the new one. What a killed run leaves behind
  // has the prefix too, and is pruned in time.
  std::string Path = pathOf(Job);
  int Descriptor = -1;
  llvm::SmallString<256> Temporary;
  if (fs::createUniqueFile(Path + "-%%%%%%%%", Descriptor, Temporary))
    return;
  llvm::raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  Out << checksum(Bytes) << '\n' << Bytes;
  Out.close();
  if (Out.has_error() || fs::rename(Temporary, Path))
    std::ignore = fs::remove(Temporary);
  Out.clear_error();
}

} // namespace cudalint
