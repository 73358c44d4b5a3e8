#include "cudalint/Build/Readers.h"
#include "cudalint/Build/BuildEditor.h"

namespace cudalint {

bool isBuildFile(StringRef Path) {
  return isMakefile(Path) || isCMakeFile(Path) || isPythonFile(Path) ||
         isScriptFile(Path);
}

BuildModel readBuilds(FileStore &Files, ArrayRef<std::string> Paths,
                      const BuildOptions &Options) {
  BuildModel Model;
  for (auto *Read :
       {readCMakeProjects, readMakefiles, readPythonBuilds, readScripts})
    std::ranges::move(Read(Files, Paths, Options),
                      std::back_inserter(Model.Builds));
  return Model;
}

const BuildEditor *editorFor(BuildSystem System) {
  switch (System) {
  case BuildSystem::Make:
    return &makeEditor();
  case BuildSystem::CMake:
    return &cmakeEditor();
  case BuildSystem::Python:
    return &pythonEditor();
  case BuildSystem::Script:
  case BuildSystem::Dockerfile:
    return &scriptEditor();
  default:
    return nullptr;
  }
}

} // namespace cudalint
