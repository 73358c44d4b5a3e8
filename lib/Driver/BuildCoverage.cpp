#include "BuildCoverage.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Driver/BorrowedCode.h"
#include "llvm/Support/Path.h"

namespace cudalint {

/// Empty if the file is in no build language that goes unread.
static StringRef unreadLanguageOf(StringRef Path) {
  // A name that begins with a dot is an ending.
  static constexpr std::pair<StringRef, StringRef> Languages[] = {
      {".vcproj", "Visual C++ 2008"},
      {"SConstruct", "SCons"},
      {"SConscript", "SCons"},
      {"wscript", "Waf"},
      {"premake4.lua", "Premake"},
      {"premake5.lua", "Premake"},
      {".pro", "qmake"},
      {".pri", "qmake"},
      {"build.ninja", "Ninja"},
      {".gyp", "GYP"},
      {"BUILD.gn", "GN"},
      {"BUCK", "Buck"},
      {"Jamfile", "Jam"},
      {"Tupfile", "Tup"},
      {"justfile", "just"},
      {"Rakefile", "Rake"},
      {"build.zig", "Zig"},
      {".gradle", "Gradle"},
      {".bat", "batch"},
      {".cmd", "batch"},
      {".ps1", "PowerShell"}};
  StringRef Name = llvm::sys::path::filename(Path);
  for (auto [Pattern, Language] : Languages)
    if (Pattern.starts_with(".") ? Name.ends_with(Pattern) : Name == Pattern)
      return Language;
  return {};
}

bool isInUnreadLanguage(StringRef Path) {
  return !isBuildFile(Path) && !unreadLanguageOf(Path).empty();
}

/// Whether the text may compile or link CUDA code.
static bool concernsCuda(StringRef Text) {
  for (StringRef Rest = Text; Rest.contains(".cu");)
    if (Rest = Rest.split(".cu").second; Rest.empty() || !isNameChar(Rest[0]))
      return true;
  return containsAny(Text, {"nvcc", "NVCC", "gencode", "compute_", "=sm_",
                            "-lcuda", "cudart", "CUDA_ARCH", "cuda_library",
                            "CudaCompile", "'cuda'", "\"cuda\")"});
}

/// Whether the file would be part of a build, had one taken it in.
static bool isLeftOut(StringRef Path, FileStore &Files) {
  // Automake makes this one, and Autoconf the script.
  if (StringRef Stem = Path;
      Stem.consume_back(".in") && Files.isFile(Stem.str() + ".am"))
    return false;
  if (Path.ends_with("/configure"))
    return !Files.isFile(Path.str() + ".ac") &&
           !Files.isFile(Path.str() + ".in");
  return !isPythonFile(Path) && !isScriptFile(Path);
}

static std::string whyLeftOut(StringRef Path) {
  StringRef Name = llvm::sys::path::filename(Path);
  if (Name.ends_with(".vcxproj") || isOneOf(Name, {"BUILD", "BUILD.bazel"}))
    return "it names CUDA, but compiles none in a way that is read";
  return "no build that was read includes it";
}

/// Whether a line names a CUDA source, as for compiling it.
static bool namesCudaSource(StringRef Text) {
  return llvm::any_of(llvm::split(Text, '\n'), [](StringRef Line) {
    Line = Line.split('#').first.split("// ").first;
    if (containsAny(Line, {"clang-format", "package_data", "install(", "rm ",
                           "-name "}))
      return false;
    for (size_t At = 0; (At = Line.find(".cu", At + 1)) != StringRef::npos;)
      if ((isNameChar(Line[At - 1]) || Line[At - 1] == '*') &&
          Line.substr(At + 1).take_while(isNameChar) == "cu" &&
          !Line.substr(At).starts_with(".cu."))
        return true;
    return false;
  });
}

/// A package may list them as its data.
static bool onlyShipsSources(const SourceFile &Script) {
  return Script.path().ends_with("/setup.py") &&
         Script.contents().contains("package_data") &&
         !containsAny(Script.contents(), {"xtension", "nvcc", "NVCC"});
}

/// The files of the builds in which no CUDA source is compiled. If one names
/// such a source, what compiles that is not followed, and its flags go
/// unjudged.
static llvm::StringSet<> unfollowedFiles(const BuildModel &Builds) {
  llvm::StringSet<> Unfollowed, Followed;
  for (const Build &Project : Builds.Builds) {
    // These run other programs on sources too, such as formatters.
    if (llvm::is_contained({BuildSystem::Script, BuildSystem::Workflow,
                            BuildSystem::Dockerfile, BuildSystem::PyProject},
                           Project.System))
      continue;
    bool Compiles =
        llvm::any_of(Project.distinctTargets(), [](TargetInBuild In) {
          return llvm::any_of(In.Output.Compiles, [](const Compile &Step) {
            return Step.Lang == Language::Cuda ||
                   llvm::any_of(Step.Sources, [](StringRef Path) {
                     return Path.ends_with(".cu");
                   });
          });
        });
    (Compiles ? Followed : Unfollowed).insert_range(Project.Files);
  }
  for (StringRef Path : Followed.keys())
    Unfollowed.erase(Path);
  return Unfollowed;
}

void accountForBuildFiles(FileStore &Files, const BuildModel &Builds,
                          const llvm::StringSet<> &Paths, RuleResults &Into) {
  llvm::StringSet<> Read;
  for (const Build &Project : Builds.Builds)
    Read.insert_range(Project.Files);
  // Other people's builds for other systems hide no finding.
  std::erase_if(Into.Gaps, [&](const Gap &Skipped) {
    const SourceFile *File =
        Read.contains(Skipped.Path) ? Files.read(Skipped.Path) : nullptr;
    return File && !vendoredFolderOf(Files.root(), Skipped.Path).empty() &&
           !concernsCuda(File->contents()) &&
           !File->contents().contains_insensitive("cuda");
  });
  llvm::StringMap<std::string> Troubles;
  for (const Gap &Skipped : Into.Gaps)
    Troubles.try_emplace(Skipped.Path, Skipped.Reason);
  // A run on sources alone need not go through the targets.
  std::optional<llvm::StringSet<>> Unfollowed;
  for (StringRef Path : Paths.keys()) {
    bool IsUnread = !Read.contains(Path) && isInUnreadLanguage(Path);
    if (!IsUnread && !Read.contains(Path) && !isBuildFile(Path))
      continue;
    const SourceFile *File = Files.read(Path);
    std::string Why = Troubles.lookup(Path);
    if (!File) {
      // A reader passes it over, since it cannot see that it concerns CUDA.
      if (Why.empty() && !IsUnread)
        Into.Gaps.push_back({Path.str(), 1, Files.whyUnreadable(Path)});
      continue;
    }
    if (!Read.contains(Path)) {
      if ((!IsUnread && !isLeftOut(Path, Files)) ||
          !concernsCuda(File->contents()))
        continue;
      Why = IsUnread ? (unreadLanguageOf(Path) + " files are not read").str()
                     : whyLeftOut(Path);
      if (IsUnread)
        Into.Gaps.push_back({Path.str(), 1, Why});
    } else if (Why.empty() && namesCudaSource(File->contents()) &&
               !onlyShipsSources(*File)) {
      if (!Unfollowed)
        Unfollowed = unfollowedFiles(Builds);
      if (Unfollowed->contains(Path))
        Why = "it names a CUDA source, but compiles none in a way that is read";
    }
    Into.Subjects.push_back({Subject::Kind::BuildFile, {File}, Why});
  }
}

} // namespace cudalint
