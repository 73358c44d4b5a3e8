// What a run on a few files must know of every other: what it includes, and
// which words it has. The cache keeps that, so that an edit searches no text.

#ifndef CUDALINT_LIB_DRIVER_OUTLINES_H
#define CUDALINT_LIB_DRIVER_OUTLINES_H

#include "CacheFolder.h"
#include "cudalint/Core/FileStore.h"
#include "llvm/ADT/DenseSet.h"
#include <unordered_map>

namespace cudalint {

struct Outline {
  /// As in Mentions.
  std::vector<std::string> Includes;
  bool HasLaunch = false;
  /// Four bytes of hash for each word that may name a function which the file
  /// defines, and for each other word. Two that clash cost only a reading.
  std::string Defined, Used;
};

class WordQuery {
public:
  void askForDefinition(StringRef Name);
  void askForMention(StringRef Word);

  bool empty() const { return All.empty(); }
  bool isAnsweredBy(const Outline &File) const;

private:
  llvm::DenseSet<uint32_t> All, Mentions;
};

class OutlineIndex {
public:
  OutlineIndex(FileStore &Files, CacheFolder &Cache);

  /// Empty for a file that cannot be read.
  const Outline &of(StringRef Path);
  /// Leaves in the cache those that were asked for, if many are new.
  void store();

private:
  FileStore &Files;
  CacheFolder &Cache;
  std::unordered_map<uint64_t, Outline> ByFingerprint;
  llvm::StringMap<uint64_t> FingerprintOfPath;
  size_t BytesScanned = 0;
};

} // namespace cudalint

#endif
