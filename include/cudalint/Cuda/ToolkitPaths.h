// Paths and programs whose names hold a version.

#ifndef CUDALINT_CUDA_TOOLKITPATHS_H
#define CUDALINT_CUDA_TOOLKITPATHS_H

#include "cudalint/Core/Text.h"

namespace cudalint {

struct VersionedPath {
  /// `/usr/local/cuda-9.2`, or `/usr/bin/g++-4.9`.
  Text Whole;
  /// Its end: `9.2`, or `4.9`.
  Text Version;
  unsigned Major = 0;
  std::optional<unsigned> Minor;
};

/// The folder of one release of the toolkit, if \p Path lies in such a one.
std::optional<VersionedPath> versionedToolkitIn(const Text &Path);
/// Nothing unless \p Program is one release of GCC.
std::optional<VersionedPath> versionedGcc(const Text &Program);

/// Whether \p Folder is a toolkit's own `include`.
bool isToolkitInclude(StringRef Folder);
/// Whether it is one of the toolkit's files that scripts read its version from.
bool holdsToolkitVersion(StringRef Path);

/// A file or folder that only some releases of the toolkit have.
struct ChangingFile {
  /// The CUDA_VERSION in which it came or went.
  unsigned Since = 0;
  bool HasGone = false;

  /// Nothing for any other path, or for a bare name that is no such library.
  static std::optional<ChangingFile> at(StringRef Path);
  bool isIn(unsigned Version) const { return (Version >= Since) != HasGone; }
};

inline constexpr unsigned FirstCudaWithCcclFolder = 13000;

} // namespace cudalint

#endif
