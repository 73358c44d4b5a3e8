// Finds the top-level CMake files of a checkout, and explores each.

#include "../OutermostBuilds.h"
#include "Commands.h"
#include "Generator.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Paths.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;

static bool isListFile(StringRef Path) {
  return path::filename(Path) == "CMakeLists.txt";
}

bool isCMakeFile(StringRef Path) {
  return isListFile(Path) || Path.ends_with(".cmake");
}

static Build readProject(FileStore &Files, StringRef Path,
                         ArrayRef<std::string> Paths,
                         const BuildOptions &Options) {
  const SourceFile *Top = Files.read(Path);
  if (!Top)
    return {.System = BuildSystem::CMake,
            .Path = Path.str(),
            .Files = {Path.str()},
            .Gaps = {{Path.str(), 1, Files.whyUnreadable(Path)}}};
  // Whether a variable is the user's to set can depend on any of the files.
  cmake::Workspace Shared{Files};
  for (StringRef Other : Paths)
    if (isCMakeFile(Other) && isWithin(path::parent_path(Path), Other))
      if (const SourceFile *File = Files.read(Other))
        Shared.Scripts.load(*File);
  auto Evaluate = [&](Scenario &Run) {
    size_t Known = Shared.Scripts.files().size();
    cmake::Interpreter CMake(Shared, Run);
    cmake::runProject(CMake, *Top);
    cmake::noteIdleArchs(CMake);
    std::vector<Target> Targets = cmake::generateTargets(CMake);
    if (Shared.Scripts.files().size() > Known)
      Run.noteLearning();
    return Targets;
  };
  Build Result = explore(BuildSystem::CMake, Path, Options, Evaluate, &Files);
  Result.Scripts = Shared.Scripts.files();
  return Result;
}

std::vector<Build> readCMakeProjects(FileStore &Files,
                                     ArrayRef<std::string> Paths,
                                     const BuildOptions &Options) {
  // Whole projects first, and outer ones before those that they may reach.
  std::vector<std::tuple<bool, size_t, StringRef>> Candidates;
  for (StringRef Path : llvm::make_filter_range(Paths, isListFile)) {
    const SourceFile *File = Files.read(Path);
    bool IsWhole = File && cmake::declaresProject(cmake::Script(*File));
    bool IsTop = path::parent_path(Path) == Files.root();
    Candidates.emplace_back(!IsWhole && !IsTop, Path.count('/'), Path);
  }
  llvm::sort(Candidates);
  std::vector<StringRef> InOrder;
  for (const auto &[IsPart, Depth, Path] : Candidates)
    InOrder.push_back(Path);
  return readOutermost(InOrder, Files, Options,
                       [&](StringRef Path, const BuildOptions &Own) {
                         return readProject(Files, Path, Paths, Own);
                       });
}

} // namespace cudalint
