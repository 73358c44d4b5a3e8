// What a file's text says of CUDA under any macros, found without
// preprocessing.

#ifndef CUDALINT_LIB_DRIVER_CUDAMENTIONS_H
#define CUDALINT_LIB_DRIVER_CUDAMENTIONS_H

#include "cudalint/Core/FileStore.h"
#include "llvm/ADT/DenseMap.h"
#include <map>

namespace cudalint {

struct Mentions {
  /// Bit N is set if a function of cudaLibraries()[N] is named.
  uint32_t Libraries = 0;
  /// Those of them that are named in a macro's definition.
  uint32_t LibrariesInMacros = 0;
  /// The lines with such a name or with a launch, outside comments.
  std::vector<unsigned> Lines;
  bool HasLaunch = false;
  /// It includes what may be a header of the toolkit's, or of PyTorch's.
  bool MayIncludeCuda = false;
  /// The last component of each `#include`.
  std::vector<StringRef> Includes;
  /// Those that it defines.
  std::vector<StringRef> Macros;
};

Mentions findMentions(const SourceFile &File);

class MentionIndex {
public:
  MentionIndex(FileStore &Files, ArrayRef<std::string> ProjectFiles);

  const Mentions &of(const SourceFile &File);
  /// Directly, with some flags.
  const std::vector<const SourceFile *> &includedBy(const SourceFile &File);
  /// \p File, and every file that it could include with some flags.
  std::vector<const SourceFile *> reachableFrom(const SourceFile &File) {
    return reachableFromAny(&File);
  }
  std::vector<const SourceFile *>
  reachableFromAny(ArrayRef<const SourceFile *> Roots);
  /// Call it when the store has got another text for some file.
  void noteEdits() { Included.clear(); }

private:
  FileStore &Files;
  llvm::DenseMap<StringRef, SmallVector<StringRef, 1>> PathsByName;
  std::map<const SourceFile *, Mentions> Known;
  llvm::DenseMap<const SourceFile *, std::vector<const SourceFile *>> Included;
};

} // namespace cudalint

#endif
