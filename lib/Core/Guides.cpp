#include "cudalint/Core/Guides.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "llvm/Support/Path.h"

namespace cudalint {

SmallVector<const SourceFile *, 1> guidesIn(FileStore &Files,
                                            StringRef Folder) {
  SmallVector<const SourceFile *, 1> Guides;
  for (const DirectoryEntry &Entry : Files.list(Folder))
    if (isOneOf(llvm::sys::path::stem(Entry.Name).lower(),
                {"readme", "install", "installation", "building"}))
      if (const SourceFile *File = Files.read(resolvePath(Folder, Entry.Name)))
        Guides.push_back(File);
  return Guides;
}

} // namespace cudalint
