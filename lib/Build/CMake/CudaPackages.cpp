// What the CUDA language, FindCUDAToolkit and FindCUDA define. Variables are
// made when they are read, so that the toolkit is asked for only if it matters.

#include "Commands.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace cudalint::cmake {

static StringRef libraryOfTarget(StringRef Name) {
  return llvm::StringSwitch<StringRef>(Name)
      .Case("cuda_driver", "cuda")
      .Case("nvml", "nvidia-ml")
      .Default(Name);
}

std::vector<std::string> toolkitTargetLibraries(StringRef Name) {
  std::vector<std::string> Libraries = {libraryOfTarget(Name).str()};
  Name.consume_back("_static");
  StringRef Needed = llvm::StringSwitch<StringRef>(Name)
                         .Case("cublas", "cublasLt")
                         .Case("cufftw", "cufft")
                         .Case("cusparse", "nvJitLink")
                         .Case("cusolver", "cublas cublasLt cusparse nvJitLink")
                         .Case("nvgraph", "curand cusolver cublas cusparse")
                         .Case("nvptxcompiler", "cuda")
                         .Default("");
  for (StringRef Each : llvm::split(Needed, ' '))
    if (!Each.empty())
      Libraries.push_back(Each.str());
  return Libraries;
}

/// \p Part is what follows `VERSION` in the variable's name.
static std::optional<Text> versionVariable(Interpreter &CMake, StringRef Part,
                                           bool HasPatch) {
  if (!isOneOf(Part, {"", "_STRING", "_MAJOR", "_MINOR", "_PATCH"}))
    return std::nullopt;
  const Toolkit &Nvcc = CMake.Run.toolkit();
  return Text::derived(llvm::StringSwitch<std::string>(Part)
                           .Case("_MAJOR", std::to_string(Nvcc.Major))
                           .Case("_MINOR", std::to_string(Nvcc.Minor))
                           .Case("_PATCH", "100")
                           .Default(Nvcc.version() + (HasPatch ? ".100" : "")),
                       {}, Text::AboutToolkit);
}

static Text libraryPath(StringRef Name) {
  return installedPath("/lib64/lib" + Name + ".so");
}

static std::optional<Text> languageVariable(Interpreter &CMake,
                                            StringRef Name) {
  if (Name.consume_front("COMPILER_VERSION") ||
      Name == "COMPILER_TOOLKIT_VERSION")
    return versionVariable(CMake, "", /*HasPatch=*/true);
  if (Name.starts_with("ARCHITECTURES_"))
    return Text::unknown({});
  if (Name == "HOST_IMPLICIT_LINK_LIBRARIES" ||
      Name.ends_with("_DIRECTORIES") || Name.ends_with("_ROOT"))
    return installedPath("");
  return std::nullopt;
}

static std::optional<Text> findToolkitVariable(Interpreter &CMake,
                                               StringRef Name) {
  if (Name.consume_front("CUDA_") && Name.consume_back("_LIBRARY") &&
      !Name.empty() && llvm::isLower(Name[0]))
    return libraryPath(libraryOfTarget(Name));
  if (Name == "CUDART")
    return libraryPath("cudart");
  if (!Name.consume_front("CUDAToolkit_"))
    return std::nullopt;
  if (Name.consume_front("VERSION"))
    return versionVariable(CMake, Name, /*HasPatch=*/true);
  if (Name == "NVCC_EXECUTABLE")
    return installedPath("/bin/nvcc");
  if (containsAny(Name, {"_DIR", "_ROOT"}))
    return installedPath(Name == "BIN_DIR" ? "/bin" : "");
  return std::nullopt;
}

static std::optional<Text> findCudaVariable(Interpreter &CMake,
                                            StringRef Name) {
  if (Name.consume_front("VERSION"))
    return versionVariable(CMake, Name, /*HasPatch=*/false);
  if (Name == "NVCC_EXECUTABLE")
    return installedPath("/bin/nvcc");
  if (Name == "NVCC_FLAGS")
    return Text();
  if (Name == "LIBRARIES")
    return libraryPath("cudart_static");
  if (isOneOf(Name, {"CUDA_LIBRARY", "CUDART_LIBRARY", "CUBLAS_LIBRARIES",
                     "CUFFT_LIBRARIES"}))
    return libraryPath(Name.split('_').first.lower());
  if (isOneOf(Name, {"INCLUDE_DIRS", "TOOLKIT_INCLUDE", "TOOLKIT_ROOT_DIR",
                     "TOOLKIT_TARGET_DIR", "SDK_ROOT_DIR"}))
    return installedPath("");
  // It has no variable for NVRTC, NVML or cuBLASLt, though many assume so.
  if (Name.consume_back("_LIBRARY") &&
      (Name.starts_with("npp") ||
       isOneOf(Name,
               {"cudart_static", "cudadevrt", "cublas", "cufft", "curand",
                "cusolver", "cusparse", "cupti", "nvToolsExt", "OpenCL"})))
    return libraryPath(Name);
  return std::nullopt;
}

/// As a CMake that knows the toolkit lists them: PTX for the last alone.
static Text allArchitectures(const Toolkit &Nvcc, bool MajorsOnly) {
  ArchSet All{{{.Kind = MajorsOnly ? ArchFlag::Meaning::AllMajor
                                   : ArchFlag::Meaning::All}}};
  std::vector<std::string> Numbers;
  for (GpuCode Each : All.images(Nvcc))
    if (!Each.IsPtx)
      Numbers.push_back(Each.Target.str());
  return Text::derived(llvm::join(Numbers, "-real;"), {}, Text::AboutToolkit);
}

std::optional<Text> toolkitVariable(Interpreter &CMake, StringRef Name) {
  if (CMake.State.hasCuda() &&
      isOneOf(Name, {"CMAKE_CUDA_ARCHITECTURES_ALL",
                     "CMAKE_CUDA_ARCHITECTURES_ALL_MAJOR"}))
    return allArchitectures(CMake.Run.toolkit(), Name.ends_with("MAJOR"));
  if (CMake.State.hasCuda() && Name == "CMAKE_CUDA_ARCHITECTURES_NATIVE")
    return Text::unknown({}, Text::AboutGpu);
  if (CMake.State.hasCuda() && Name.consume_front("CMAKE_CUDA_"))
    return languageVariable(CMake, Name);
  if (!Name.starts_with("CUDA"))
    return std::nullopt;
  if (CMake.Here->HasCudaToolkit)
    if (std::optional<Text> Value = findToolkitVariable(CMake, Name))
      return Value;
  if ((CMake.Here->HasFindCuda || CMake.Here->HasFindCudaOfPackage) &&
      Name.consume_front("CUDA_"))
    return findCudaVariable(CMake, Name);
  return std::nullopt;
}

} // namespace cudalint::cmake
