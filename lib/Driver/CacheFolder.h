// Keeps bytes between runs. Whatever goes wrong here costs only time.

#ifndef CUDALINT_LIB_DRIVER_CACHEFOLDER_H
#define CUDALINT_LIB_DRIVER_CACHEFOLDER_H

#include "cudalint/Core/LLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include <string>

namespace cudalint {

struct CacheEntry {
  /// Null if there is no such entry.
  std::unique_ptr<llvm::MemoryBuffer> Storage;
  StringRef Bytes;
};

/// One file for each key. A key says what was asked, and not what the files
/// held, so an edit replaces an entry; the caller checks that one is current.
class CacheFolder {
public:
  /// With no directory, nothing is kept.
  CacheFolder(StringRef Directory, StringRef ProjectRoot);
  /// Brings the directory back under its size limit.
  ~CacheFolder();

  bool isOn() const { return !Directory.empty(); }
  CacheEntry load(StringRef Key) const;
  void store(StringRef Key, StringRef Bytes);

private:
  std::string pathOf(StringRef Key) const;

  std::string Directory;
  /// Stands for this build of the program, and for the project.
  std::string Identity;
  bool HasStored = false;
};

} // namespace cudalint

#endif
