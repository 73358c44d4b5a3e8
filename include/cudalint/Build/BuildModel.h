// What a project's build would do, whatever language it is written in.

#ifndef CUDALINT_BUILD_BUILDMODEL_H
#define CUDALINT_BUILD_BUILDMODEL_H

#include "cudalint/Core/Finding.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include <memory>
#include <set>

namespace cudalint {

/// A header that the build writes, and whose macros are known.
struct MadeHeader {
  std::string Name;
  /// It has no others.
  bool IsComplete = false;

  bool operator==(const MadeHeader &) const = default;
};

/// Sources that are compiled with the same flags. Paths are absolute.
struct Compile {
  /// Only files of the project; a generated source is left out.
  std::vector<std::string> Sources;
  Language Lang = Language::Cxx;
  Compiler Tool = Compiler::Host;
  /// The recipe, or the command that adds the target.
  Span Where;
  /// Where more arguments can be typed, in a recipe or a script.
  Span CommandEnd;

  /// "NAME" or "NAME=VALUE". A value may be unknown.
  std::vector<std::string> Defines;
  std::vector<std::string> IncludeDirs;
  std::vector<std::string> ForcedIncludes;
  std::vector<MadeHeader> MadeHeaders;
  /// So many at the end of Defines are theirs.
  size_t MadeDefines = 0;
  Text Standard;
  ArchSet Archs;
  bool IsRelocatable = false;
  /// It makes a PTX, cubin or fatbin file, which the program picks and loads.
  bool IsDeviceOnly = false;
  /// Unknown text among the flags may hold more defines.
  bool HasUnknownFlags = false;
  std::vector<FragileWord> Fragile;
  /// PyTorch's builder runs it, and adds a standard unless it is given one.
  bool IsByTorch = false;

  /// A compile with the flags of \p Arguments, run in \p Directory.
  static Compile withFlags(const CompilerArguments &Arguments,
                           StringRef Directory);

  bool operator==(const Compile &) const = default;
};

/// What only CMake's fixes need to know of a target. Each span lies in the
/// command that it stands for.
struct CMakeTargetDetails {
  enum class Signature { None, Plain, Keyword };

  /// From `cmake_minimum_required`.
  std::string MinimumVersion;

  /// The target's `target_link_libraries` commands, and their form.
  std::vector<Span> Links;
  Signature LinkSignature = Signature::None;
  /// The packages that its directory has found.
  bool HasCudaToolkit = false;
  bool HasFindCuda = false;

  /// The command that first enables the CUDA language.
  Span EnablesCuda;
  /// What assigned CMAKE_CUDA_ARCHITECTURES before the target was added.
  std::vector<Span> ArchAssignments;
  bool AssignsArchsAfterEnabling = false;
  /// What sets its CUDA_ARCHITECTURES property.
  std::vector<Span> ArchProperties;

  bool operator==(const CMakeTargetDetails &) const = default;
};

/// What fixes need to know of a link in a recipe or a script.
struct LinkCommand {
  /// Where more arguments can be typed; may point nowhere.
  Span End;
  /// The target's name in its makefile, if a built-in rule links it.
  std::string BuiltInRuleTarget;
  bool IsByNvcc = false;
  /// It is by gcc, which does not add the C++ library.
  bool IsByCCompiler = false;
  /// It is by nvcc with its objects' architectures, so it can finish
  /// relocatable device code.
  bool LinksDeviceCode = false;
  /// Each whole `-L` option.
  std::vector<Text> LibraryDirs;
  /// `CUDA_HOME` or a variable like it, if the makefile sets one.
  std::string ToolkitVariable;
  /// The whole `-I` option by which its objects find the toolkit, if any.
  Text ToolkitInclude;
  /// What to type there for nvcc.
  std::string Nvcc = "nvcc";
  /// Automake's variable for its libraries, if that is yet to be set.
  std::string LibraryVariable;

  bool operator==(const LinkCommand &) const = default;
};

/// An object or archive that is a file of the project, not a product.
struct PrebuiltInput {
  std::string Path;
  Span Where;

  bool operator==(const PrebuiltInput &) const = default;
};

/// One output of a build.
struct Target {
  enum class Kind {
    Executable,
    SharedLibrary,
    StaticLibrary,
    /// Objects or GPU code that no known link takes directly.
    Objects,
  };

  /// Unique in its configuration, and the same in every configuration.
  std::string Name;
  Kind Type = Kind::Objects;
  /// The link recipe, or `add_executable` and its kin.
  Span Where;
  /// The objects that go into it.
  std::vector<Compile> Compiles;

  /// The project's own libraries on its link line, inherited ones included.
  std::vector<std::string> Dependencies;
  /// All other libraries on its link line, inherited ones included.
  std::vector<LinkedLibrary> Libraries;
  std::vector<PrebuiltInput> Prebuilt;
  /// The folders that it searches when it is loaded, once installed.
  std::vector<Text> RuntimePaths;
  /// The runtime is linked without being named, as nvcc does.
  bool LinksRuntime = false;
  /// Something unknown on the link line may supply any library or symbol.
  bool HasUnknownInputs = false;
  /// All of that stands before the objects, and so can supply them nothing.
  bool UnknownsComeFirst = false;
  /// Where the first of it comes from; may point nowhere.
  Span UnknownInput;
  /// It is linked as host code, and nothing links its device code first.
  bool LacksDeviceLink = false;

  CMakeTargetDetails CMake;
  LinkCommand Command;

  bool compilesCuda() const;
  bool operator==(const Target &) const = default;
};

/// One departure from the default build.
struct Assumption {
  enum class Kind {
    /// The user sets a variable or option, or builds on another system.
    Switch,
    /// A condition that cannot be decided goes the other way.
    Condition,
    /// Likewise, and the condition tests the toolkit's version.
    ToolkitCondition,
    /// Likewise, and it tests which GPU the building machine has.
    GpuCondition,
  };

  Kind Type = Kind::Switch;
  std::string Name;
  /// A switch's value, which may be unknown; "true" or "false" otherwise.
  std::string Value;
  Span Where;
  /// It says which GPU or toolkit the user has: `SM=35`, `GPU=Kepler`,
  /// `CUDA9=1`. So it picks an entry of a menu.
  bool NamesMachine = false;
  /// The switch is what the user asks to have built, not a variable.
  bool IsGoal = false;
  /// The switch is the system that the user builds on, which Value names.
  bool IsPlatform = false;

  /// "GPU=1", "CUDA_ARCH set", "the condition at line 12 true", "Windows".
  std::string describe() const;
};

/// The build under one set of assumptions. Two configurations' flags never mix.
struct Configuration {
  /// Empty for the default build.
  std::vector<Assumption> Assumptions;
  /// The index of the configuration that this one departs from.
  std::optional<size_t> Parent;
  /// The toolkits for which the build goes this way.
  ArrayRef<Toolkit> Toolkits;
  /// A target that is just as in the parent is the same object.
  std::vector<std::shared_ptr<const Target>> Targets;

  const Target *find(StringRef Name) const;
  /// \p Output, then the project's libraries that it is linked with.
  std::vector<const Target *> linkedParts(const Target &Output) const;
  bool compilesCuda() const;
};

enum class BuildSystem {
  Make,
  CMake,
  Python,
  Script,
  Dockerfile,
  Autotools,
  Meson,
  Bazel,
  VisualStudio,
  Cargo,
  Xmake,
  Workflow,
  PyProject,
  CommandLine,
  CompilationDatabase,
};

/// Something that a reader saw in some configuration, and that no target holds.
struct Sighting {
  enum class Kind {
    /// A default for CMAKE_CUDA_ARCHITECTURES, once CMake has set it.
    LateDefault,
    /// An assignment to it that no target of its folder follows.
    AfterTargets,
    /// CUDA_NVCC_FLAGS, in a build that never calls FindCUDA's commands.
    UnreadNvccFlags,
    /// TORCH_CUDA_ARCH_LIST, for an extension with flags of its own.
    UnreadTorchList,
    /// A folder of stubs in an image's LD_LIBRARY_PATH.
    StubsOnLoadPath,
    /// A program that asks for the GPU, in an image build.
    GpuQuery,
    /// Architecture flags that go to a program which is not followed.
    HandedOn,
    /// A version of CMake's policies that is below 3.5.
    OldPolicies,
    /// The OLD behaviour of a policy from before 3.5.
    OldPolicy,
    /// A search for FindCUDA, whose result is needed, under policy CMP0146.
    MissingFindCuda,
  };

  Kind Type = Kind::LateDefault;
  Span Where;
  /// What makes it so; may point nowhere.
  Span Cause;
  std::optional<Fix> Remedy;
};

/// A command of the build that no target stands for, such as a script.
struct OtherProgram {
  std::string Name;
  uint64_t HashOfArguments = 0;

  /// \p Words start with the program.
  static OtherProgram of(ArrayRef<Text> Words);
  auto operator<=>(const OtherProgram &) const = default;
};

struct Build;

/// A target, with the build and the configuration that it is in.
struct TargetInBuild {
  const Build &Project;
  const Configuration &Variant;
  const Target &Output;
};

/// One top-level build file, with all that it includes.
struct Build {
  BuildSystem System = BuildSystem::Make;
  std::string Path;
  /// Parents come before their children.
  std::vector<Configuration> Configurations;
  /// Every build file that was read.
  std::set<std::string> Files;
  /// The makefiles or CMake files that a fix must take into account.
  std::vector<const SourceFile *> Scripts;
  std::set<Gap> Gaps;
  std::vector<Sighting> Sightings;
  /// Where the default build stops with an error.
  std::set<Span> Failures;
  /// Those of all configurations.
  std::set<OtherProgram> OtherPrograms;

  /// The script's command, or the preset, that starts it with its own
  /// variables. Such a build has only one configuration for each toolkit.
  Span StartedAt;
  /// The toolchain file that it is started with, if any.
  std::string ToolchainFile;
  /// It runs where there is no GPU: in an image build, or on a hosted runner.
  bool IsInImage = false;
  /// False in an image whose toolkit cannot be told.
  bool KnowsToolkit = true;
  /// Some condition could not be decided.
  bool HasGuesses = false;
  /// It has more variants than its budget allows.
  bool HasUnreadVariants = false;
  /// False if a script runs a compiler while IFS has no blank in it.
  bool SplitsAtBlanks = true;

  /// The configurations that are judged. The others only explain them.
  enum class Scope : uint8_t { All, Principal, None } Judged = Scope::All;

  /// The default one, or where CUDA is off by default, the first that has it.
  /// Null if there is none at all.
  const Configuration *principal() const;
  /// Each target once, in the first configuration that has it.
  std::vector<TargetInBuild> distinctTargets() const;
};

struct BuildModel {
  std::vector<Build> Builds;
  /// Every file that may set or read a variable of a build, be it read as one
  /// or not.
  std::vector<const SourceFile *> VariableUsers;
};

} // namespace cudalint

#endif
