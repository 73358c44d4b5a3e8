#include "cudalint/Build/Readers.h"
#include "cudalint/Build/BuildEditor.h"

namespace cudalint {

bool isBuildFile(StringRef Path) {
  return isMakefile(Path) || isCMakeFile(Path);
}

BuildModel readBuilds(FileStore &Files, ArrayRef<std::string> Paths,
                      const BuildOptions &Options) {
  BuildModel Model{readCMakeProjects(Files, Paths, Options)};
  std::ranges::move(readMakefiles(Files, Paths, Options),
                    std::back_inserter(Model.Builds));
  return Model;
}

const BuildEditor *editorFor(BuildSystem System) {
  switch (System) {
  case BuildSystem::Make:
    return &makeEditor();
  case BuildSystem::CMake:
    return &cmakeEditor();
  default:
    return nullptr;
  }
}

} // namespace cudalint
