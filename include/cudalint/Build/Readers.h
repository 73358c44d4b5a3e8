// The build readers. They evaluate build files, and never execute anything.

#ifndef CUDALINT_BUILD_READERS_H
#define CUDALINT_BUILD_READERS_H

#include "cudalint/Build/Explorer.h"
#include "cudalint/Core/FileStore.h"

namespace cudalint {

/// Whether a reader knows the file by its name.
bool isBuildFile(StringRef Path);

/// Whether the name is that of a backup: `Makefile.old`, `Dockerfile copy`.
bool isSpareCopy(StringRef Path);

/// Reads the build files among \p Paths. One that another includes is read
/// only as a part of that one.
BuildModel readBuilds(FileStore &Files, ArrayRef<std::string> Paths,
                      const BuildOptions &Options);

/// Reads the makefiles among \p Paths, likewise.
std::vector<Build> readMakefiles(FileStore &Files, ArrayRef<std::string> Paths,
                                 const BuildOptions &Options);
bool isMakefile(StringRef Path);
/// Whether `make` reads it without `-f`.
bool hasDefaultMakefileName(StringRef Path);

/// Reads the CMake projects among \p Paths, likewise.
std::vector<Build> readCMakeProjects(FileStore &Files,
                                     ArrayRef<std::string> Paths,
                                     const BuildOptions &Options);
bool isCMakeFile(StringRef Path);

/// Reads the Python files among \p Paths that build something with nvcc.
std::vector<Build> readPythonBuilds(FileStore &Files,
                                    ArrayRef<std::string> Paths,
                                    const BuildOptions &Options);
bool isPythonFile(StringRef Path);

/// Reads shell scripts, Dockerfiles, presets, workflows and pyproject.toml, and
/// the builds that they start.
std::vector<Build> readScripts(FileStore &Files, ArrayRef<std::string> Paths,
                               const BuildOptions &Options);
bool isScriptFile(StringRef Path);
bool isDockerfile(StringRef Path);
bool isWorkflow(StringRef Path);
bool isPyProject(StringRef Path);

using BuildReader = std::vector<Build>(FileStore &Files,
                                       ArrayRef<std::string> Paths,
                                       const BuildOptions &Options);
/// These read only the projects that mention CUDA.
BuildReader readAutotoolsProjects, readBazelPackages, readCargoScripts,
    readMesonProjects, readVisualStudioProjects, readXmakeProjects;
bool isAutotoolsFile(StringRef Path);
bool isAutoconfFile(StringRef Path);
bool isBazelFile(StringRef Path);
bool isCargoScript(StringRef Path);
bool isMesonFile(StringRef Path);
bool isVisualStudioFile(StringRef Path);
bool isXmakeFile(StringRef Path);

/// Reads a file that holds one shell command, to be run in its folder.
std::vector<Build> readCommandLine(const SourceFile &Command, FileStore &Files,
                                   const BuildOptions &Options);

/// Reads a compile_commands.json. It holds compiles, and no links.
Expected<Build> readCompilationDatabase(const SourceFile &Database,
                                        FileStore &Files,
                                        const BuildOptions &Options);

} // namespace cudalint

#endif
