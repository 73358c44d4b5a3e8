#include "Independence.h"
#include "Selection.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/Tokens.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;

ArrayRef<std::string> filesIn(StringRef Folder, ArrayRef<std::string> Paths) {
  // '0' follows '/'.
  return {llvm::lower_bound(Paths, Folder.str() + "/"),
          llvm::lower_bound(Paths, Folder.str() + "0")};
}

llvm::StringSet<> findIndependent(FileStore &Files, ArrayRef<std::string> Paths,
                                  ArrayRef<StringRef> Folders) {
  llvm::StringSet<> WithBuild;
  for (StringRef Path : Paths)
    if (isBuildFile(Path))
      WithBuild.insert(path::parent_path(Path));
  llvm::StringSet<> Found;
  // By the first word of the folder's name.
  llvm::StringMap<SmallVector<StringRef, 1>> Named;
  for (StringRef Folder : Folders) {
    StringRef Above = path::parent_path(Folder);
    while (!Above.empty() && !WithBuild.contains(Above))
      Above = path::parent_path(Above);
    StringRef Word = path::filename(Folder).take_while(isNameChar);
    if (Above.empty() && WithBuild.contains(Folder) && !Word.empty()) {
      Found.insert(Folder);
      Named[Word].push_back(Folder);
    }
  }
  for (StringRef Path : Found.empty() ? ArrayRef<std::string>() : Paths) {
    const SourceFile *File = isLintable(Path) ? Files.read(Path) : nullptr;
    StringRef Text = File ? File->contents() : "";
    if (containsAny(Text, {"../", "/..", "..\\"}))
      for (StringRef Above = Path; !Above.empty();
           Above = path::parent_path(Above))
        Found.erase(Above);
    forEachWord(Text, [&](StringRef Word) {
      if (auto Known = Named.find(Word); Known != Named.end())
        for (StringRef Folder : Known->second)
          if (StringRef(Word.begin(), Text.end() - Word.begin())
                  .starts_with(path::filename(Folder)) &&
              !isWithin(Folder, Path))
            Found.erase(Folder);
    });
  }
  return Found;
}

} // namespace cudalint
