#include "cudalint/Driver/Proposal.h"
#include "FindFiles.h"
#include "Selection.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Driver/BorrowedCode.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace cudalint {

namespace path = llvm::sys::path;

static bool describesBuildMachine(StringRef Path) {
  StringRef Name = path::filename(Path);
  return Name.contains_insensitive("dockerfile") ||
         Name.starts_with("Containerfile") || Name == ".gitlab-ci.yml" ||
         Name == "azure-pipelines.yml" ||
         Path.starts_with(".github/workflows/") ||
         Path.starts_with(".circleci/");
}

/// Finds `nvidia/cuda:12.4.1`, `cuda-toolkit-12-4`, `CUDA_VERSION=12.4` and
/// `cuda: ["11.8", "12.4"]`.
static std::vector<const Toolkit *> toolkitsNamedIn(StringRef Line) {
  static const llvm::Regex Mention(
      "cuda[-_]?(toolkit|version|ver|nvcc)?[-_:=@ \"']*"
      "(\\[[^]]*\\]|[0-9]+[-.][0-9]+)",
      llvm::Regex::IgnoreCase);
  std::vector<const Toolkit *> Named;
  for (SmallVector<StringRef> Match; Mention.match(Line, &Match);
       Line = Line.substr(Match[0].end() - Line.begin())) {
    for (StringRef Item : llvm::split(Match[2], ',')) {
      unsigned Major = 0, Minor = 0;
      Item = Item.ltrim("[ \"'");
      if (Item.consumeInteger(10, Major) ||
          Item.substr(1).consumeInteger(10, Minor))
        continue;
      for (const Toolkit &Each : allToolkits())
        if (Each.Major == Major && Each.Minor == Minor)
          Named.push_back(&Each);
    }
  }
  return Named;
}

/// Puts a file's folder in its place, if none of \p Others is below that.
static std::set<std::string> widenToFolders(ArrayRef<std::string> Files,
                                            ArrayRef<std::string> Others) {
  std::set<StringRef> Mixed = {""};
  for (StringRef Path : Others)
    while (!Path.empty())
      Mixed.insert(Path = path::parent_path(Path));
  std::set<std::string> Widened;
  for (const std::string &Path : Files)
    Widened.insert(Mixed.contains(path::parent_path(Path))
                       ? Path
                       : path::parent_path(Path).str() + "/");
  return Widened;
}

Proposal proposeSettings(const std::string &Directory) {
  Proposal Result;
  std::set<const Toolkit *> Named;
  std::vector<std::string> Generated, Written;
  FileStore Files(llvm::vfs::getRealFileSystem(), Directory);
  for (const std::string &Path : FileFinder().find(Files, {}).Paths) {
    std::string Relative = relativePath(Directory, Path);
    if (StringRef Folder = vendoredFolderOf(Directory, Path); !Folder.empty()) {
      if (isLintable(Path))
        Result.Vendored.insert(relativePath(Directory, Folder));
      continue;
    }
    if (const SourceFile *File = isLintable(Path) ? Files.read(Path) : nullptr)
      (isGenerated(*File) ? Generated : Written).push_back(Relative);
    const SourceFile *File =
        describesBuildMachine(Relative) ? Files.read(Path) : nullptr;
    if (!File)
      continue;
    for (StringRef Line : llvm::split(File->contents(), '\n')) {
      for (const Toolkit *Each : toolkitsNamedIn(Line.split('#').first)) {
        Named.insert(Each);
        Result.ToolkitSources.insert(Relative);
      }
    }
  }
  Result.Generated = widenToFolders(Generated, Written);
  if (!Named.empty())
    Result.Toolkits = {*Named.begin(), *Named.rbegin() + 1};
  return Result;
}

} // namespace cudalint
