#include "cudalint/Core/FileStamps.h"
#include "cudalint/Core/BytePool.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/Support/EndianStream.h"
#include <sys/stat.h>

namespace cudalint {

namespace endian = llvm::support::endian;

/// FAT's, which is the coarsest.
static constexpr time_t SecondsPerTick = 2;
static constexpr size_t PackedEntrySize = 3 * sizeof(uint64_t);

static uint64_t stampOf(const struct stat &Status) {
  auto Nanoseconds = [](timespec Time) {
    return uint64_t(Time.tv_sec) * 1'000'000'000 + Time.tv_nsec;
  };
  return llvm::stable_hash_combine(Status.st_ino, Status.st_size,
                                   Nanoseconds(Status.st_mtim),
                                   Nanoseconds(Status.st_ctim));
}

FileStamps::FileStamps(StringRef Packed) {
  Entries.reserve(Packed.size() / PackedEntrySize);
  for (const char *At = Packed.begin();
       size_t(Packed.end() - At) >= PackedEntrySize;) {
    auto Next = [&] {
      return endian::readNext<uint64_t>(At, llvm::endianness::little);
    };
    Entry &Known = Entries[Next()];
    Known = {Next(), Next()};
  }
}

void FileStamps::startReading() { Horizon = time(nullptr) - SecondsPerTick; }

void FileStamps::note(StringRef Path, uint64_t Fingerprint) {
  uint64_t Key = BytePool::hashOf(Path);
  struct stat Status{};
  if (lstat(Path.str().c_str(), &Status) || Status.st_ctim.tv_sec >= Horizon)
    return;
  Entry New{stampOf(Status), Fingerprint};
  Entry Old = std::exchange(Entries[Key], New);
  News += Old.Stamp != New.Stamp || Old.Fingerprint != Fingerprint;
}

std::optional<uint64_t> FileStamps::find(StringRef Path) const {
  auto Known = Entries.find(BytePool::hashOf(Path));
  struct stat Status{};
  if (Known == Entries.end() || lstat(Path.str().c_str(), &Status) ||
      stampOf(Status) != Known->second.Stamp)
    return std::nullopt;
  return Known->second.Fingerprint;
}

std::string FileStamps::pack() {
  News = 0;
  std::string Packed;
  llvm::raw_string_ostream Out(Packed);
  for (const auto &[Key, Each] : Entries)
    endian::write<uint64_t>(Out, {Key, Each.Stamp, Each.Fingerprint},
                            llvm::endianness::little);
  return Packed;
}

} // namespace cudalint
