// The files of one project, each read once.

#ifndef CUDALINT_CORE_FILESTORE_H
#define CUDALINT_CORE_FILESTORE_H

#include "cudalint/Core/FileStamps.h"
#include "cudalint/Core/SourceFile.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <memory>

namespace cudalint {

struct DirectoryEntry {
  std::string Name;
  bool IsDirectory = false;
  bool IsLink = false;
};

/// A file or a folder's listing, as a run has seen it.
struct FileInput {
  std::string Path;
  bool IsListing = false;
  uint64_t Fingerprint = 0;
};

/// Reads a text file that need not be in a project, such as the settings.
/// Refuses what FileStore would: a device, a pipe, a huge or a binary file.
Expected<SourceFile> readTextFile(StringRef Path);

/// Owns every SourceFile, so two spans are in one file exactly when their
/// pointers are equal. What lies outside the root does not exist here, through
/// links either, which keeps results independent of the machine. Paths are
/// absolute and free of `.` and `..`. Not thread-safe.
class FileStore {
public:
  static constexpr uint64_t MaxFileSize = 64 << 20;

  FileStore(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk,
            std::string Root);

  StringRef root() const { return Root; }
  bool isInProject(StringRef Path) const;

  /// Null if \p Path is no readable text file of the project. Through a link,
  /// it is the file that the link leads to, with that file's own path.
  const SourceFile *read(StringRef Path);
  /// Why read() gave null.
  std::string whyUnreadable(StringRef Path);
  /// Makes read() give \p Contents, as for unsaved or fixed text. What
  /// read() has given before lives on, and is given again for the same text.
  void overlay(StringRef Path, std::string Contents);

  bool exists(StringRef Path) { return entry(Path); }
  bool isFile(StringRef Path);
  bool isDirectory(StringRef Path);
  /// Sorted by name; empty if \p Directory is none.
  ArrayRef<DirectoryEntry> list(StringRef Directory);
  /// Why list() could not give all of a folder; empty if it could.
  std::string whyUnlisted(StringRef Directory);
  /// The paths that match an absolute shell pattern, sorted.
  std::vector<std::string> glob(StringRef Pattern);

  /// All that the store has been asked for. Work that reads nothing else gives
  /// the same result for as long as these are unchanged.
  /// The first \p Known of them are left out.
  std::vector<FileInput> inputs(size_t Known = 0);
  size_t inputCount() const { return Asked.size(); }
  bool wasAskedFor(StringRef Path) const { return Slots.contains(Path); }
  bool isUnchanged(const FileInput &Input);
  /// SourceFile::fingerprint(), or one of why it cannot be read.
  uint64_t fingerprint(StringRef Path);
  /// Lets fingerprint() leave files unread. The disk must be the real one.
  void useStamps(std::shared_ptr<FileStamps> Known) {
    Stamps = std::move(Known);
  }

private:
  struct Slot {
    std::shared_ptr<SourceFile> File;
    std::string Problem;
    /// False for an overlay that nothing has read.
    bool WasAskedFor = false;
    /// What its stamp has said. It stands even if the file then changes, so
    /// that no result is stored under a text that it has not come from.
    std::optional<uint64_t> Stamped;

    bool isLoaded() const { return File || !Problem.empty(); }
  };

  Slot &ask(StringRef Path);
  const Slot &load(StringRef Path);
  Expected<std::shared_ptr<SourceFile>> readFromDisk(StringRef Path);
  /// The project's name for a path with no links; empty if it lies outside.
  std::string inProject(StringRef RealPath) const;
  uint64_t fingerprint(StringRef Path, bool IsListing);
  bool mayList(StringRef Directory);
  const DirectoryEntry *entry(StringRef Path);

  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk;
  std::string Root;
  std::string RealRoot;
  uint64_t BytesInLargeFiles = 0;
  DirectoryEntry RootEntry{"", true};
  std::shared_ptr<FileStamps> Stamps;
  llvm::StringMap<Slot> Slots;
  /// By fingerprint, the files that overlays have replaced.
  llvm::DenseMap<uint64_t, std::shared_ptr<SourceFile>> Replaced;
  /// Each path, and whether it was listed, in the order of asking.
  std::vector<std::pair<std::string, bool>> Asked;
  llvm::StringMap<std::vector<DirectoryEntry>> Listings;
  llvm::StringMap<std::string> ListingProblems;
};

} // namespace cudalint

#endif
