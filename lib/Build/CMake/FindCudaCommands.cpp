// The commands of the old FindCUDA module, which runs nvcc by itself.

#include "Commands.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint::cmake {

/// CUDA_NVCC_FLAGS and \p Options, for the build type in use.
static List nvccFlags(Interpreter &CMake, ArrayRef<Text> Options, Span Where) {
  std::string BuildType = CMake.value("CMAKE_BUILD_TYPE").str().upper();
  offerBuildTypes(CMake, "CUDA_NVCC_FLAGS");
  Text Flags = CMake.read("CUDA_NVCC_FLAGS", Where);
  appendToList(Flags, CMake.value("CUDA_NVCC_FLAGS_" + BuildType));
  bool Applies = true;
  for (const Text &Each : Options) {
    if (isOneOf(Each.str(),
                {"DEBUG", "RELEASE", "MINSIZEREL", "RELWITHDEBINFO"}))
      Applies = Each.str() == BuildType;
    else if (Applies)
      appendToList(Flags, Each);
  }
  // The module pastes them into a script, which splits them at blanks too.
  List Result = splitCommandLine(Text::join(splitList(Flags), " "));
  if (isTrueConstant(CMake.value("CUDA_SEPARABLE_COMPILATION").str()))
    Result.emplace_back("-rdc=true");
  for (const Text &Folder :
       splitList(CMake.value("CUDA_NVCC_INCLUDE_DIRS_USER")))
    Result.push_back(Text("-I") + Folder);
  if (!isFalseConstant(CMake.value("CUDA_PROPAGATE_HOST_FLAGS").str()) ||
      !CMake.Vars.find("CUDA_PROPAGATE_HOST_FLAGS"))
    for (const Text &Flag : splitCommandLine(CMake.value("CMAKE_CXX_FLAGS"))) {
      if (Flag.str().starts_with("-D") || Flag.str().starts_with("-I"))
        Result.push_back(Flag);
      else if (Flag.str().starts_with("-W"))
        Result.insert(Result.end(), {Text("-Xcompiler"), Flag});
      else if (Flag.str() == "-std=c++11")
        Result.insert(Result.begin(), Flag);
    }
  return Result;
}

static bool goesToNvcc(Interpreter &CMake, const Text &Source) {
  auto Own =
      CMake.Here->OfSources.find(resolvePath(CMake.Here->Source, Source.str()));
  return Source.str().ends_with(".cu") ||
         (Own != CMake.Here->OfSources.end() &&
          Own->second.find("CUDA_SOURCE_PROPERTY_FORMAT"));
}

namespace {

struct WrappedSources {
  /// What nvcc makes.
  List Outputs;
  /// The arguments that are not nvcc's.
  List Others;
};

} // namespace

/// Compiles the CUDA files among \p Arguments to \p Format, such as OBJ or PTX.
static WrappedSources wrapSources(Interpreter &CMake, const Call &C,
                                  StringRef Owner, StringRef Format,
                                  ArrayRef<Text> Arguments) {
  noteNeedOfFindCuda(CMake);
  if (CMake.State.NvccCalls.empty())
    noteChosenTools(CMake, {"CUDA_TOOLKIT_ROOT_DIR", "CUDA_NVCC_EXECUTABLE",
                            "CUDA_HOST_COMPILER"});
  KeywordArguments Parts(Arguments, {"OPTIONS"});
  NvccCall Nvcc{nvccFlags(CMake, Parts.all("OPTIONS"), C.where()),
                {},
                C.where(),
                CMake.Here,
                CMake.Here->Source,
                /*IsFindCuda=*/true,
                Owner.str()};
  Nvcc.Arguments.emplace_back(Format == "OBJ" ? "-c" : "-" + Format.lower());
  Nvcc.Arguments.emplace_back("-x=cu");
  WrappedSources Result;
  for (const Text &Source : Parts.leading()) {
    if (!goesToNvcc(CMake, Source)) {
      Result.Others.push_back(Source);
      continue;
    }
    Nvcc.Arguments.push_back(Source);
    Nvcc.Outputs.push_back(
        (CMake.Here->Binary + "/" + Twine(CMake.State.NvccCalls.size()) + "_" +
         llvm::sys::path::filename(Source.str()) + "." + Format.lower())
            .str());
    Result.Outputs.emplace_back(Nvcc.Outputs.back());
  }
  if (!Nvcc.Outputs.empty())
    CMake.State.NvccCalls.push_back(std::move(Nvcc));
  return Result;
}

static void linkVariable(Interpreter &CMake, const Call &C,
                         StringRef Variable) {
  List Arguments = splitList(CMake.value("CUDA_LINK_LIBRARIES_KEYWORD"));
  Arguments.insert(Arguments.begin(), C[0]);
  llvm::append_range(Arguments, splitList(CMake.read(Variable, C.where())));
  CMake.invoke({C.Source, "target_link_libraries", Arguments});
}

static void runAddTarget(Interpreter &CMake, const Call &C) {
  // Some package that was not read must have loaded the module.
  CMake.Here->HasFindCuda = true;
  auto [Objects, Arguments] =
      wrapSources(CMake, C, C.word(0), "OBJ", C.from(1));
  Arguments.insert(Arguments.begin(), C[0]);
  llvm::append_range(Arguments, Objects);
  addTargetAs(CMake, C.Name.drop_front(strlen("cuda_")), C, Arguments);
  linkVariable(CMake, C, "CUDA_LIBRARIES");
}

static void runCompile(Interpreter &CMake, const Call &C) {
  StringRef Suffix = C.Name.drop_front(strlen("cuda_compile")).ltrim('_');
  std::string Format = Suffix.empty() ? "OBJ" : Suffix.upper();
  CMake.assign(C.word(0),
               joinList(wrapSources(CMake, C, "", Format, C.from(1)).Outputs),
               C);
}

static void runWrapSources(Interpreter &CMake, const Call &C) {
  CMake.assign(
      C.word(2),
      joinList(wrapSources(CMake, C, C.word(0), C.word(1), C.from(3)).Outputs),
      C);
}

/// "8.6" as "86", each digit still where it was typed.
static Text withoutDot(const Text &Number) {
  return Text::join(Number.split('.'), "");
}

List selectArchFlags(const Text &Architectures, Span Where) {
  List Flags;
  auto AddFlag = [&](const Text &Virtual, StringRef Prefix, const Text &Code) {
    Flags.emplace_back("-gencode");
    Flags.push_back(Text("arch=compute_") + withoutDot(Virtual) + Text(Prefix) +
                    withoutDot(Code));
  };
  for (const Text &Each : Text::join(splitList(Architectures), " ").words()) {
    StringRef Name = Each.str();
    bool HasPtx = Name.consume_back("+PTX");
    auto [Real, Virtual] = Name.rtrim(')').split('(');
    // What `Auto`, `Common` or a generation's name gives depends on the
    // machine and on CMake's release.
    if (Real.empty() || !llvm::isDigit(Real[0]) || !Each.isKnown()) {
      Flags.push_back(Text::unknown(Where));
      continue;
    }
    Text Base = Each.slice(Virtual.empty() ? Real : Virtual);
    AddFlag(Base, ",code=sm_", Each.slice(Real));
    if (HasPtx)
      AddFlag(Base, ",code=compute_", Base);
  }
  return Flags;
}

static void runSelectArchFlags(Interpreter &CMake, const Call &C) {
  List Flags = selectArchFlags(joinList(C.from(1)), C.where());
  CMake.assign(C.word(0),
               Flags.empty() ? Text::unknown(C.where()) : joinList(Flags), C);
  CMake.Vars.set((C.word(0) + "_readable").str(), Text::unknown(C.where()));
}

void addFindCudaCommands(CommandTable &Table) {
  Table["cuda_add_executable"] = Table["cuda_add_library"] = runAddTarget;
  for (StringRef Name : {"cuda_compile", "cuda_compile_ptx",
                         "cuda_compile_fatbin", "cuda_compile_cubin"})
    Table[Name] = runCompile;
  Table["cuda_wrap_srcs"] = runWrapSources;
  Table["cuda_select_nvcc_arch_flags"] = runSelectArchFlags;
  Table["cuda_detect_installed_gpus"] = [](Interpreter &CMake, const Call &C) {
    CMake.assign(C.word(0), Text::unknown(C.where()), C);
  };
  Table["cuda_add_cublas_to_target"] = [](Interpreter &CMake, const Call &C) {
    linkVariable(CMake, C, "CUDA_CUBLAS_LIBRARIES");
  };
  Table["cuda_add_cufft_to_target"] = [](Interpreter &CMake, const Call &C) {
    linkVariable(CMake, C, "CUDA_CUFFT_LIBRARIES");
  };
  Table["cuda_include_directories"] = [](Interpreter &CMake, const Call &C) {
    appendToList(CMake.Vars.edit("CUDA_NVCC_INCLUDE_DIRS_USER"),
                 joinList(C.Arguments));
  };
}

} // namespace cudalint::cmake
