// Reads a shell script, or one command line.

#include "Commands.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;
using namespace scripts;

static Build readCommands(BuildSystem System, const SourceFile &File,
                          StringRef Directory, const Machine &On,
                          StartedBuilds &Into) {
  Text Script = Text::typed(File.all());
  shell::Variables Given = {{"0", Text(File.path())},
                            {"BASH_SOURCE", Text(File.path())}};
  for (const auto &[Name, Value] : Into.Options.Variables)
    Given[Name] = Text::derived(Value, {&File}, Text::Overridable);
  BuildOptions Options{On.Toolkits};
  bool SplitsAtBlanks = true;
  Build Result = explore(System, File.path(), Options, [&](Scenario &Run) {
    CommandReader Reader(Into, Run, On);
    Reader.run(Script, Directory, Given);
    SplitsAtBlanks &= Reader.splitsAtBlanks();
    return std::move(Reader).finish();
  });
  Result.SplitsAtBlanks = SplitsAtBlanks;
  On.stamp(Result);
  return Result;
}

void scripts::readShellScript(const SourceFile &File, StartedBuilds &Into) {
  StringRef Contents = File.contents();
  if (!path::has_extension(File.path()) &&
      !(File.line(1).starts_with("#!") && File.line(1).contains("sh")))
    return;
  if (!containsAnyInsensitive(
          Contents, {"nvcc", "cuda", "arch", "make", "cc ", "++ ", "clang"}))
    return;

  std::string Code = path::filename(File.path()).str();
  for (StringRef Line : llvm::split(Contents, '\n'))
    Code += "\n" + Line.split('#').first.str();
  Machine On{Into.Options.Toolkits};
  // A cluster's modules bring a toolkit that suits its GPUs.
  if (!On.adoptToolkitIn(Code) && StringRef(Code).contains("module load "))
    On.KnowsToolkit = false;

  // A script in a folder of scripts is usually run from the project's top.
  StringRef Directory = path::parent_path(File.path());
  if (llvm::none_of(
          Into.Files.list(Directory), [](const DirectoryEntry &Entry) {
            return Entry.IsDirectory || languageOfFile(Entry.Name) ||
                   isMakefile(Entry.Name) || Entry.Name == "CMakeLists.txt" ||
                   Entry.Name == "setup.py";
          }))
    Directory = Into.Files.root();
  Build Own = readCommands(BuildSystem::Script, File, Directory, On, Into);
  Into.Builds.push_back(std::move(Own));
}

std::vector<Build> readCommandLine(const SourceFile &Command, FileStore &Files,
                                   const BuildOptions &Options) {
  StartedBuilds All(Files, Options);
  Build Own =
      readCommands(BuildSystem::CommandLine, Command,
                   path::parent_path(Command.path()), {Options.Toolkits}, All);
  All.Builds.push_back(std::move(Own));
  return std::move(All.Builds);
}

} // namespace cudalint
