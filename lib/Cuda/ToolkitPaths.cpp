#include "cudalint/Cuda/ToolkitPaths.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Cuda/CompilerArguments.h"

namespace cudalint {

/// \p Version must point into \p Path.
static std::optional<VersionedPath> endingIn(const Text &Path,
                                             StringRef Version) {
  StringRef Rest = Version;
  unsigned Major = 0, Minor = 0;
  if (Version.find_first_not_of("0123456789.") != StringRef::npos ||
      Rest.consumeInteger(10, Major) || Major < 3 || Major > 30)
    return std::nullopt;
  bool HasMinor = Rest.consume_front(".") && !Rest.consumeInteger(10, Minor);
  return VersionedPath{Path.slice(0, Version.end() - Path.str().begin()),
                       Path.slice(Version), Major,
                       HasMinor ? std::optional(Minor) : std::nullopt};
}

std::optional<VersionedPath> versionedToolkitIn(const Text &Path) {
  if (!Path.str().starts_with("/"))
    return std::nullopt;
  // `cuda-9.2`, `cuda9.2`, or a cluster's `cuda/9.2`.
  bool FollowsName = false;
  for (StringRef Part : llvm::split(Path.str(), '/')) {
    bool IsNamed = Part.consume_front_insensitive("cuda");
    if (IsNamed || FollowsName)
      // `cuda23` is of 2.3.
      if (std::optional<VersionedPath> Found = endingIn(Path, Part.ltrim("-_"));
          Found && Found->Major < 20)
        return Found;
    FollowsName = IsNamed && Part.empty();
  }
  return std::nullopt;
}

std::optional<VersionedPath> versionedGcc(const Text &Program) {
  StringRef Name = Program.str().substr(Program.str().rfind('/') + 1);
  if (!Name.consume_front("g++-") && !Name.consume_front("gcc-"))
    return std::nullopt;
  return endingIn(Program, Name);
}

bool holdsToolkitVersion(StringRef Path) {
  StringRef Name = Path.substr(Path.rfind('/') + 1);
  return isOneOf(Name, {"cuda.h", "cuda_runtime_api.h"}) ||
         (isOneOf(Name, {"version.json", "version.txt"}) &&
          Path.contains_insensitive("cuda"));
}

std::optional<ChangingFile> ChangingFile::at(StringRef Path) {
  auto [Folder, Last] = Path.rtrim('/').rsplit('/');
  if (Last == "cccl" && isToolkitInclude(Folder))
    return ChangingFile{FirstCudaWithCcclFolder, /*HasGone=*/false};
  StringRef Library = libraryNameOfFile(Path), Name = !Library.empty() ? Library
                                                      : Last.empty()   ? Path
                                                                       : Last;
  for (unsigned Index : removedApisNamed(Name)) {
    const RemovedApi &Row = removedApis()[Index];
    if (!Row.IsOfTorch &&
        !Path.ends_with(Row.Replacement.empty() ? "/" : Row.Replacement) &&
        (Row.Type == RemovedApi::Kind::Library ||
         Row.Type == RemovedApi::Kind::Header))
      return ChangingFile{Row.Since, /*HasGone=*/true};
  }
  return std::nullopt;
}

bool isToolkitInclude(StringRef Folder) {
  Folder = Folder.rtrim('/');
  return Folder.consume_back("/include") && Folder.starts_with("/") &&
         Folder.rtrim("0123456789.-/").ends_with("/cuda");
}

} // namespace cudalint
