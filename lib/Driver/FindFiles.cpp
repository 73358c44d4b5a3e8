#include "FindFiles.h"
#include "GitIndex.h"
#include "IgnoreRules.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;

namespace {

class Walker {
public:
  explicit Walker(FileStore &Files) : Files(Files) {
    StringRef Root = Files.root();
    std::string GitFolder = resolvePath(Root, ".git");
    // In a work tree or a submodule, `.git` is a file that names the folder.
    if (StringRef Link = contents(GitFolder); Link.consume_front("gitdir:"))
      GitFolder = resolvePath(Root, Link.trim());
    // A pipe or a device would never end.
    if (llvm::sys::fs::is_regular_file(GitFolder + "/index"))
      if (auto Index = llvm::MemoryBuffer::getFile(GitFolder + "/index"))
        Tracked = parseGitIndex((*Index)->getBuffer());
    Ignored.addLines(Root, contents(GitFolder + "/info/exclude"));
    for (StringRef Line :
         llvm::split(contents(resolvePath(Root, ".gitmodules")), '\n'))
      if (auto [Key, Value] = Line.split('='); Key.trim() == "path")
        Submodules.insert(resolvePath(Root, Value.trim()));
  }

  void name(StringRef Path) {
    Named.insert(Path);
    for (; !Path.empty() && LeadsToNamed.insert(Path).second;)
      Path = path::parent_path(Path);
  }

  /// With \p OnlyTracked the folder is ignored, and with \p OnlyNamed it is
  /// entered just for a named path in it.
  void walk(const std::string &Directory, bool OnlyTracked, bool OnlyNamed,
            std::vector<std::string> &Found) {
    readIgnoreFile(Directory);
    for (const DirectoryEntry &Entry : Files.list(Directory)) {
      std::string Path = resolvePath(Directory, Entry.Name);
      bool IsNamed = Named.contains(Path);
      bool IsIgnored =
          !IsNamed && (OnlyTracked || Ignored.matches(Path, Entry.IsDirectory));
      bool IsOut =
          !IsNamed &&
          (OnlyNamed || Entry.IsLink || (IsIgnored && !isTracked(Path)) ||
           (Entry.IsDirectory ? isForeign(Path) : isGenerated(Path)));
      if (Entry.IsDirectory && (!IsOut || LeadsToNamed.contains(Path)))
        walk(Path, IsIgnored, IsOut, Found);
      else if (!IsOut)
        Found.push_back(std::move(Path));
    }
  }

  bool leavesOut(StringRef Directory) {
    if (Directory == Files.root())
      return false;
    if (leavesOut(path::parent_path(Directory)))
      return true;
    readIgnoreFile(path::parent_path(Directory));
    return isForeign(Directory) ||
           (Ignored.matches(Directory, true) && !isTracked(Directory));
  }

private:
  StringRef contents(StringRef Path) {
    const SourceFile *File = Files.isFile(Path) ? Files.read(Path) : nullptr;
    return File ? File->contents() : "";
  }

  void readIgnoreFile(StringRef Directory) {
    Ignored.addLines(Directory, contents(resolvePath(Directory, ".gitignore")));
  }

  bool isTracked(StringRef Path) const {
    return Tracked.contains(relativePath(Files.root(), Path));
  }

  /// Whether the folder is another repository, or a tool's output.
  bool isForeign(StringRef Directory) {
    auto Has = [&](StringRef Name) {
      return Files.exists(resolvePath(Directory, Name));
    };
    return llvm::is_contained(
               {".git", ".hg", ".svn", "CMakeFiles", "node_modules"},
               path::filename(Directory)) ||
           Submodules.contains(Directory) || Has(".git") || Has("pyvenv.cfg") ||
           Has("conda-meta") ||
           (Has("CMakeCache.txt") && !Has("CMakeLists.txt"));
  }

  /// Whether CMake wrote the file, in a build among the sources.
  bool isGenerated(StringRef Path) {
    return path::filename(Path) == "Makefile" &&
           contents(Path).starts_with("# CMAKE generated file");
  }

  FileStore &Files;
  IgnoreRules Ignored;
  llvm::StringSet<> Tracked, Submodules, Named, LeadsToNamed;
};

} // namespace

std::vector<std::string> findFiles(FileStore &Files,
                                   ArrayRef<std::string> Named) {
  Walker Search(Files);
  for (const std::string &Path : Named)
    Search.name(Path);
  std::vector<std::string> Found;
  Search.walk(Files.root().str(), false, false, Found);
  llvm::sort(Found);
  return Found;
}

bool isLeftOut(FileStore &Files, StringRef Directory) {
  return Directory != Files.root() && Walker(Files).leavesOut(Directory);
}

} // namespace cudalint
