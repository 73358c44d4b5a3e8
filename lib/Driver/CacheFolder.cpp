#include "CacheFolder.h"
#include "cudalint/Core/WriteFile.h"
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

CacheFolder::CacheFolder(StringRef Folder, StringRef ProjectRoot) {
  if (std::optional<std::string> Program = programIdentity()) {
    Directory = Folder;
    Identity = *Program + ProjectRoot.str();
  }
}

CacheFolder::~CacheFolder() {
  if (!HasStored)
    return;
  llvm::CachePruningPolicy Policy;
  Policy.Interval = std::chrono::minutes(1);
  Policy.MaxSizeBytes = MaxCacheBytes;
  Policy.MaxSizeFiles = 50'000;
  llvm::pruneCache(Directory, Policy);
}

std::string CacheFolder::pathOf(StringRef Key) const {
  return Directory + EntryPrefix.str() + checksum(Identity + '\0' + Key.str());
}

CacheEntry CacheFolder::load(StringRef Key) const {
  if (!isOn())
    return {};
  auto Entry = llvm::MemoryBuffer::getFile(pathOf(Key), /*IsText=*/false,
                                           /*RequiresNullTerminator=*/true,
                                           /*IsVolatile=*/true);
  if (!Entry)
    return {};
  auto [Sum, Bytes] = (*Entry)->getBuffer().split('\n');
  return Sum == checksum(Bytes) ? CacheEntry{std::move(*Entry), Bytes}
                                : CacheEntry();
}

void CacheFolder::store(StringRef Key, StringRef Bytes) {
  if (!isOn() ||
      (!HasStored && fs::create_directories(Directory, true, fs::owner_all)))
    return;
  HasStored = true;
  // A reader sees a whole entry or none. If one replaced another, ext4 would
  // first wait for the disk.
  std::string Path = pathOf(Key);
  std::ignore = fs::remove(Path);
  llvm::consumeError(writeFile(Path, checksum(Bytes) + '\n' + Bytes.str()));
}

} // namespace cudalint
