// What running a project's CMake files leaves behind: directories and targets,
// with their properties.

#ifndef CUDALINT_LIB_BUILD_CMAKE_PROJECT_H
#define CUDALINT_LIB_BUILD_CMAKE_PROJECT_H

#include "Values.h"
#include "cudalint/Build/BuildModel.h"
#include <deque>

namespace cudalint::cmake {

/// Stands for the build folder, which lies outside the project.
constexpr llvm::StringLiteral BinaryRoot = "/.cmake-build";

class Properties {
public:
  const Text *find(StringRef Name) const {
    auto Found = Values.find(Name);
    return Found == Values.end() ? nullptr : &Found->second;
  }
  /// Empty if it is not set.
  const Text &get(StringRef Name) const {
    static const Text Unset;
    const Text *Value = find(Name);
    return Value ? *Value : Unset;
  }
  Text &operator[](StringRef Name) { return Values[Name]; }
  void append(StringRef Name, const Text &Items) {
    if (!Items.empty())
      appendToList(Values[Name], Items);
  }
  void erase(StringRef Name) { Values.erase(Name); }

private:
  llvm::StringMap<Text> Values;
};

struct Directory {
  std::string Source;
  std::string Binary;
  Directory *Parent = nullptr;
  Properties Own;
  /// By the source's absolute path.
  llvm::StringMap<Properties> OfSources;
  /// The flag variables as they stand at the directory's end, which is when
  /// CMake reads them.
  Properties FinalVariables;

  /// What `subdirs` has named, and CMake reads after the directory's end.
  std::vector<std::pair<Text, Span>> Postponed;

  bool HasCudaToolkit = false;
  bool HasFindCuda = false;
  /// A package has run it, and may well have enabled the language too.
  bool HasFindCudaOfPackage = false;
  bool IsHipOnNvidia = false;
  std::string MinimumVersion;
  /// Policy CMP0104: with none set, CMake passes a default architecture.
  bool PassesDefaultArch = false;
  /// Policy CMP0146: CMake has no FindCUDA.
  bool LacksFindCuda = false;
  /// The search that has found nothing for that reason.
  Span FailedFindCuda;
  /// As in CMakeTargetDetails.
  std::vector<Span> ArchAssignments;
  bool AssignsArchsAfterEnabling = false;
};

struct TargetDefinition {
  enum class Kind { Executable, Static, Shared, Object, Interface, Custom };

  std::string Name;
  Kind Type = Kind::Custom;
  Span Where;
  Directory *Home = nullptr;
  bool IsImported = false;
  /// Where code that was not read may have linked anything to it.
  Span UnknownInput;
  Properties Own;
  CMakeTargetDetails Details;

  bool isBuilt() const { return !IsImported && Type <= Kind::Object; }
};

/// A run of nvcc that the CUDA language does not make: by FindCUDA, or in a
/// custom command.
struct NvccCall {
  List Arguments;
  /// Absolute. A target that lists one as a source takes the object.
  std::vector<std::string> Outputs;
  Span Where;
  Directory *Home = nullptr;
  std::string WorkingDirectory;
  /// FindCUDA adds the include folders and definitions of the owning target,
  /// or else of the directory.
  bool IsFindCuda = false;
  std::string Owner;
};

/// The architectures at a place where no known source takes them.
struct TypedArchitectures {
  Text Elements;
  List Flags;
  Span Where;
  Directory *Home = nullptr;
  CMakeTargetDetails Details;
  /// Otherwise CMake only tries them, when it enables the language.
  bool MayBuildKernels = false;
};

struct Project {
  std::deque<Directory> Directories;
  std::deque<TargetDefinition> Targets;
  /// Aliases too.
  llvm::StringMap<TargetDefinition *> TargetsByName;
  llvm::StringMap<unsigned> NameCounts;
  std::vector<NvccCall> NvccCalls;
  std::vector<TypedArchitectures> ArchsInUse;
  Properties Global;
  /// What the project sets on a package's targets, such as `CUDA::cudart`.
  llvm::StringMap<Properties> OfForeignTargets;
  /// The macros of the headers that `configure_file` writes.
  std::vector<std::string> ConfiguredDefines;
  std::vector<MadeHeader> ConfiguredHeaders;

  std::set<std::string> Languages;
  Span EnablesCuda;
  /// The versioned tools that it has chosen for CUDA code.
  std::vector<FragileWord> Fragile;
  /// The packages that were looked for and not read, each with the place.
  std::vector<std::pair<std::string, Span>> Packages;
  /// The project's own folders that FetchContent is told of, by lower-case
  /// name.
  llvm::StringMap<Text> LocalContent;
  /// Code that was not read may have defined targets and lists of libraries.
  bool HasUnreadTargets = false;
  /// Code that was not read may have defined any variable.
  bool HasUnreadVariables = false;
  /// Only a part of the build was read, so any target may link more.
  bool IsPartial = false;

  TargetDefinition *findTarget(StringRef Name) const {
    return TargetsByName.lookup(Name);
  }
  bool hasCuda() const { return Languages.contains("CUDA"); }
  void noteUnreadCode() { HasUnreadTargets = HasUnreadVariables = true; }
  /// For the project's own code, which may change any of its targets.
  void noteSkippedCode() {
    noteUnreadCode();
    IsPartial = true;
  }
};

/// What CMAKE_CUDA_ARCHITECTURES holds when it is left to the compiler.
inline Text defaultArchitecture() {
  return Text::unknown({}, Text::Overridable | Text::AboutToolkit);
}

} // namespace cudalint::cmake

#endif
