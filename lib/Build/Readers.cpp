#include "cudalint/Build/Readers.h"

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

} // namespace cudalint
