// Chooses the Python files that build a PyTorch extension, and explores each.

#include "Interpreter.h"
#include "cudalint/Build/Readers.h"

namespace cudalint {

bool isPythonFile(StringRef Path) { return Path.ends_with(".py"); }

std::vector<Build> readPythonBuilds(FileStore &Files,
                                    ArrayRef<std::string> Paths,
                                    const BuildOptions &Options) {
  std::vector<Build> Builds;
  for (StringRef Path : llvm::make_filter_range(Paths, isPythonFile)) {
    const SourceFile *File = Files.read(Path);
    if (!File || !File->contents().contains("cpp_extension"))
      continue;
    python::Node Module = python::parse(*File);
    Builds.push_back(
        explore(BuildSystem::Python, Path, Options, [&](Scenario &Run) {
          return python::Interpreter(Files, Run, *File).run(Module);
        }));
  }
  return Builds;
}

} // namespace cudalint
