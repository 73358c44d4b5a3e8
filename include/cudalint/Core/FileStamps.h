// Tells without reading a file that it still has its text, as git's index does.

#ifndef CUDALINT_CORE_FILESTAMPS_H
#define CUDALINT_CORE_FILESTAMPS_H

#include "cudalint/Core/LLVM.h"
#include "llvm/ADT/DenseMap.h"
#include <optional>
#include <string>

namespace cudalint {

/// A stamp is a file's inode, its size, and the times of its last write and of
/// its last change, which no program can set. Paths are those of the real disk.
class FileStamps {
public:
  /// \p Packed is from pack(), or empty.
  explicit FileStamps(StringRef Packed);

  /// Call it before files are read. One that has changed shortly before, or
  /// since, could change again within a tick of its clock, and gets no stamp.
  void startReading();
  /// Call it after the file was read.
  void note(StringRef Path, uint64_t Fingerprint);
  /// What was noted, if the file still has its stamp.
  std::optional<uint64_t> find(StringRef Path) const;

  /// How many stamps are new since the last pack().
  size_t news() const { return News; }
  std::string pack();

private:
  struct Entry {
    uint64_t Stamp = 0;
    uint64_t Fingerprint = 0;
  };

  /// By the hash of the path.
  llvm::DenseMap<uint64_t, Entry> Entries;
  time_t Horizon = 0;
  size_t News = 0;
};

} // namespace cudalint

#endif
