#include "FindFiles.h"
#include "Git.h"
#include "cudalint/Core/IgnoreRules.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;

namespace {

class Walker {
public:
  Walker(FileStore &Files, const FileFinder::GitsAnswer &Git)
      : Files(Files), Git(Git) {
    StringRef Root = Files.root();
    if (!Git.Ignored)
      Rules.addLines(Root, contents(resolvePath(Root, ".git/info/exclude")));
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

  /// With \p OnlyNamed, the folder is entered just for a named path in it.
  void walk(const std::string &Directory, bool OnlyNamed, FoundFiles &Found) {
    readIgnoreFile(Directory);
    if (std::string Why = Files.whyUnlisted(Directory); !Why.empty())
      Found.Gaps.push_back(
          {Directory, 1, "this folder cannot be listed: " + Why});
    for (const DirectoryEntry &Entry : Files.list(Directory)) {
      std::string Path = resolvePath(Directory, Entry.Name);
      bool IsOut = !Named.contains(Path) &&
                   (OnlyNamed || Entry.IsLink ||
                    (Entry.IsDirectory ? isForeign(Path) : isGenerated(Path)));
      if (!IsOut && !Named.contains(Path) &&
          isIgnored(Path, Entry.IsDirectory)) {
        IsOut = true;
        if (Git.Failure && holdsCuda(Path))
          Found.Gaps.push_back({Path, 1,
                                "it is ignored, and git cannot tell whether it "
                                "is tracked (" +
                                    *Git.Failure + ")"});
      }
      if (Entry.IsDirectory && (!IsOut || LeadsToNamed.contains(Path)))
        walk(Path, IsOut, Found);
      else if (!IsOut)
        Found.Paths.push_back(std::move(Path));
      else if (Entry.IsDirectory && !Entry.IsLink && !OnlyNamed &&
               Files.exists(resolvePath(Path, ".git")))
        Checkouts.push_back(std::move(Path));
    }
  }

  /// Where they are all the code that there is, silence would mislead.
  void listCheckouts(FoundFiles &Found) const {
    if (llvm::none_of(Found.Paths, isCodeFile))
      for (const std::string &Path : Checkouts)
        Found.Gaps.push_back(
            {Path, 1, "this is another repository; name it to lint it"});
  }

  bool leavesOut(StringRef Directory) {
    if (Directory == Files.root())
      return false;
    if (leavesOut(path::parent_path(Directory)))
      return true;
    readIgnoreFile(path::parent_path(Directory));
    return isIgnored(Directory, true) || isForeign(Directory);
  }

private:
  StringRef contents(StringRef Path) {
    const SourceFile *File = Files.isFile(Path) ? Files.read(Path) : nullptr;
    return File ? File->contents() : "";
  }

  void readIgnoreFile(StringRef Directory) {
    if (!Git.Ignored)
      Rules.addLines(Directory, contents(resolvePath(Directory, ".gitignore")));
  }

  bool isIgnored(StringRef Path, bool IsDirectory) const {
    return Git.Ignored ? Git.Ignored->contains(Path)
                       : Rules.matches(Path, IsDirectory);
  }

  bool holdsCuda(StringRef Path) {
    if (!Files.isDirectory(Path))
      return Path.ends_with(".cu") || Path.ends_with(".cuh");
    return !isForeign(Path) &&
           llvm::any_of(Files.list(Path), [&](const DirectoryEntry &Entry) {
             return !Entry.IsLink && holdsCuda(resolvePath(Path, Entry.Name));
           });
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

  /// Whether CMake wrote the file, in a build among the sources, or macOS did,
  /// for another file's attributes.
  bool isGenerated(StringRef Path) {
    StringRef Name = path::filename(Path);
    return Name.starts_with("._") ||
           (Name == "Makefile" &&
            contents(Path).starts_with("# CMAKE generated file"));
  }

  FileStore &Files;
  const FileFinder::GitsAnswer &Git;
  /// They stand in for its answer.
  IgnoreRules Rules;
  llvm::StringSet<> Submodules, Named, LeadsToNamed;
  /// Those that were left out.
  std::vector<std::string> Checkouts;
};

} // namespace

const FileFinder::GitsAnswer &FileFinder::answerFor(FileStore &Files) {
  auto [Known, IsNew] = Answers.try_emplace(Files.root());
  GitsAnswer &Answer = Known->second;
  if (!IsNew || !Files.exists(resolvePath(Files.root(), ".git")))
    return Answer;
  // Not the list of its files, which would be silent on a folder that it cannot
  // open.
  Expected<std::string> Listing =
      askGit(Files.root(), {"ls-files", "-z", "--others", "--ignored",
                            "--exclude-standard", "--directory"});
  if (!Listing) {
    Answer.Failure = llvm::toString(Listing.takeError());
    return Answer;
  }
  Answer.Ignored.emplace();
  for (StringRef Path : llvm::split(*Listing, '\0'))
    if (!Path.empty())
      Answer.Ignored->insert(resolvePath(Files.root(), Path.rtrim('/')));
  return Answer;
}

FoundFiles FileFinder::find(FileStore &Files, ArrayRef<std::string> Named) {
  Walker Search(Files, answerFor(Files));
  for (const std::string &Path : Named)
    Search.name(Path);
  FoundFiles Found;
  Search.walk(Files.root().str(), /*OnlyNamed=*/false, Found);
  Search.listCheckouts(Found);
  llvm::sort(Found.Paths);
  return Found;
}

bool FileFinder::isLeftOut(FileStore &Files, StringRef Directory) {
  return Directory != Files.root() &&
         Walker(Files, answerFor(Files)).leavesOut(Directory);
}

} // namespace cudalint
