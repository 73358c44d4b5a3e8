#include "StartedBuilds.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;

/// Each costs as much as one variant of a build.
static constexpr size_t MaxStartedBuilds = 100;

bool scripts::Machine::adoptToolkitIn(StringRef Description) {
  std::string Lowered = Description.lower();
  std::set<const Toolkit *> Named;
  for (StringRef Rest : llvm::drop_begin(llvm::split(Lowered, "cuda"))) {
    bool EndsProgram = Rest.starts_with(" ") &&
                       Rest.data() - Lowered.data() > 4 &&
                       isNameChar(Rest.data()[-5]);
    for (StringRef Part :
         {"toolkit", "-toolkit", "-nvcc", "-compiler", "_version"})
      Rest.consume_front(Part);
    Rest.consume_front("-version");
    Rest = Rest.ltrim("-_/\\:=\" v");
    // As in the names of PyTorch's wheels.
    bool IsPacked = Rest.consume_front("cu");
    StringRef Digits =
        Rest.take_while([](char C) { return llvm::isDigit(C) || C == '.'; });
    std::string Version =
        IsPacked && Digits.size() == 3
            ? (Digits.drop_back() + "." + Digits.take_back()).str()
            : Digits.take_front(Digits.find('.', Digits.find('.') + 1))
                  .rtrim('.')
                  .str();
    // As in the names of Debian's packages.
    if (StringRef After = Rest.substr(Digits.size());
        !Digits.contains('.') && After.consume_front("-") &&
        After.take_while(llvm::isDigit).size() == 1)
      Version += "." + After.take_front().str();
    // `./demo_cuda 10`
    if (EndsProgram && !Digits.contains('.'))
      continue;
    if (auto Range = llvm::expectedToOptional(parseToolkitRange(Version)))
      Named.insert(&Range->back());
  }
  if (Named.empty())
    return false;
  Toolkits = **Named.rbegin();
  KnowsToolkit = Named.size() == 1;
  return true;
}

void scripts::Machine::stamp(Build &Result) const {
  Result.KnowsToolkit = KnowsToolkit;
  Result.IsInImage = IsImage;
}

void scripts::StartedBuilds::start(BuildRequest Asked) {
  // A build that was started starts no other, since that may be itself.
  if (Options.StartedAt)
    return;
  bool SetsArchs = Asked.Options.Arguments.contains("CMAKE_TOOLCHAIN_FILE");
  std::string Key = Asked.Path + Asked.On.Toolkits.back().version();
  for (auto *Given : {&Asked.Options.Arguments, &Asked.Options.Environment}) {
    for (auto &[Name, Value] : *Given) {
      Value.mark(Text::Overridable);
      bool IsArch = containsAnyInsensitive(Name, {"arch", "sm", "compute",
                                                  "gencode", "cc", "gpu"}) ||
                    containsAnyInsensitive(Value.str(), {"sm_", "compute_"});
      SetsArchs |= IsArch && llvm::any_of(Value.str(), llvm::isDigit);
      if (Span At = Value.origin();
          At && (IsArch || containsAnyInsensitive(Name, {"cuda", "toolchain"})))
        Key += (At.File->path() + Twine(At.Begin) + Value.str()).str();
    }
  }
  Span Where = Asked.Options.StartedAt;
  if (Asked.On.IsImage)
    Key += (Where.File->path() + Twine(Where.Begin)).str();
  if ((!SetsArchs && !Asked.On.IsImage) || !Files.isFile(Asked.Path) ||
      !Seen.insert(Key).second)
    return;
  if (Seen.size() > MaxStartedBuilds) {
    Builds.emplace_back().Gaps = {
        Gap::at(Where, "too many builds are started to read this one")};
    return;
  }
  Asked.Options.Toolkits = Asked.On.Toolkits;
  Asked.Options.Variables = Options.Variables;
  auto *Read = Asked.System == BuildSystem::CMake  ? readCMakeProjects
               : Asked.System == BuildSystem::Make ? readMakefiles
                                                   : readPythonBuilds;
  for (Build &Result : Read(Files, Asked.Path, Asked.Options)) {
    Asked.On.stamp(Result);
    if (auto Toolchain = Asked.Options.Arguments.find("CMAKE_TOOLCHAIN_FILE");
        Toolchain != Asked.Options.Arguments.end())
      Result.ToolchainFile =
          resolvePath(path::parent_path(Asked.Path), Toolchain->second.str());
    // The build's own reading speaks for its files.
    Result.Sightings.clear();
    Builds.push_back(std::move(Result));
  }
}

std::vector<Build> scripts::StartedBuilds::finish() && {
  for (const auto &[Where, Ending] : Edits)
    std::erase_if(Builds, [&](const Build &Each) {
      const SourceFile *Starter = Each.StartedAt.File;
      return Starter &&
             (Starter == Where.File
                  ? Where.Begin <= Each.StartedAt.Begin
                  : Starter->contents().contains(
                        path::filename(Where.File->path()))) &&
             llvm::any_of(Each.Files, [&](StringRef Path) {
               return Path.ends_with(Ending);
             });
    });
  return std::move(Builds);
}

static bool isShellScript(StringRef Path) {
  return isOneOf(path::filename(Path), {"build", "compile", "make"}) ||
         llvm::is_contained(
             Strings{".sh", ".bash", ".sbatch", ".slurm", ".pbs"},
             path::extension(Path));
}

bool isDockerfile(StringRef Path) {
  std::string Name = path::filename(Path).lower();
  return (StringRef(Name).starts_with("dockerfile") ||
          StringRef(Name).starts_with("containerfile") ||
          StringRef(Name).ends_with(".dockerfile")) &&
         !llvm::is_contained(
             Strings{".md", ".in", ".j2", ".dockerignore", ".py"},
             path::extension(Name)) &&
         !isSpareCopy(Path);
}

static bool isPresets(StringRef Path) {
  return Path.ends_with("/CMakePresets.json") ||
         Path.ends_with("/CMakeUserPresets.json");
}

bool isScriptFile(StringRef Path) {
  return isShellScript(Path) || isDockerfile(Path) || isPresets(Path) ||
         isWorkflow(Path) || isPyProject(Path);
}

std::vector<Build> readScripts(FileStore &Files, ArrayRef<std::string> Paths,
                               const BuildOptions &Options) {
  scripts::StartedBuilds All(Files, Options);
  for (StringRef Path : llvm::make_filter_range(Paths, isScriptFile)) {
    auto *Read = isShellScript(Path) ? scripts::readShellScript
                 : isPresets(Path)   ? scripts::readPresets
                 : isWorkflow(Path)  ? scripts::readWorkflow
                 : isPyProject(Path) ? scripts::readPyProject
                                     : scripts::readDockerfile;
    if (const SourceFile *File = Files.read(Path))
      Read(*File, All);
  }
  return std::move(All).finish();
}

} // namespace cudalint
