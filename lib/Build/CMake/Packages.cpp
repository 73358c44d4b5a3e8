// Looking for packages, libraries and programs on the user's machine.

#include "Commands.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/Support/Path.h"

namespace cudalint::cmake {

StringRef separateLibraryIn(StringRef Name) {
  for (const CudaLibrary &Library : cudaLibraries())
    if (Library.CMakeTarget.empty() &&
        Name.starts_with_insensitive(Library.LinkName) &&
        !Name.contains_insensitive("frontend"))
      return Library.LinkName;
  return {};
}

static void setFound(Interpreter &CMake, StringRef Package, const Text &Value) {
  CMake.Vars.set((Package + "_FOUND").str(), Value);
  CMake.Vars.set(Package.upper() + "_FOUND", Value);
}

/// Records a package whose own CMake code is not at hand.
static void addUnreadPackage(Interpreter &CMake, StringRef Name, Span Where) {
  auto &Packages = CMake.State.Packages;
  if (!llvm::is_contained(llvm::make_first_range(Packages), Name))
    Packages.emplace_back(Name, Where);
  if (!isListed("unrelated", Name) && separateLibraryIn(Name).empty())
    CMake.State.HasUnreadTargets = true;
  if (isListed("runs findcuda", Name)) {
    CMake.Here->HasFindCudaOfPackage = true;
    setFound(CMake, "CUDA", Text("TRUE"));
  }
  if (isListed("sets architectures", Name)) {
    List Flags;
    if (isListed("reads torch list", Name))
      Flags = selectArchFlags(CMake.value("TORCH_CUDA_ARCH_LIST"), Where);
    Flags.push_back(Text::unknown(Where));
    CMake.Vars.edit("CMAKE_CUDA_FLAGS") += Text(" ") + Text::join(Flags, " ");
    appendToList(CMake.Vars.edit("CUDA_NVCC_FLAGS"), joinList(Flags));
  }
}

std::optional<Text> packageVariable(Interpreter &CMake, StringRef Name) {
  for (const auto &[Package, Where] : CMake.State.Packages) {
    StringRef Rest = Name;
    // FindPythonLibs and FindPythonInterp both set PYTHON_...
    StringRef Prefix = Package;
    if (Prefix.starts_with("Python") && Name.starts_with("PYTHON"))
      Prefix = "Python";
    if (!Rest.consume_front_insensitive(Prefix) || !Rest.consume_front("_"))
      continue;
    bool IsResult = containsAny(Rest, {"FOUND", "LIB", "INCLUDE", "VERSION",
                                       "FLAGS", "DEFINITIONS", "EXECUTABLE"});
    const NameUses &Uses = CMake.Shared.Scripts.uses(Name);
    if (!IsResult && (Uses.IsAssigned || !Uses.IsExpanded))
      continue;
    bool IsPath = containsAny(Rest, {"DIR", "INCLUDE", "VERSION", "PATH"});
    StringRef Library = separateLibraryIn(Package);
    if (!Library.empty() && Rest.contains("LIB") && !Rest.contains("DIR"))
      return installedPath("/lib" + Library + ".so", Where);
    return Text::unknown(Where, IsPath || isListed("unrelated", Package)
                                    ? Text::Unrelated
                                    : Text::None);
  }
  return std::nullopt;
}

void findPackage(Interpreter &CMake, StringRef Name, Span Where) {
  // Projects carry copies of these two, which would find nothing here.
  if (Name == "CUDA" || Name == "CUDAToolkit") {
    if (Name == "CUDA")
      noteSearchForFindCuda(CMake, Where);
    (Name == "CUDA" ? CMake.Here->HasFindCuda : CMake.Here->HasCudaToolkit) =
        true;
    return setFound(CMake, Name, Text("TRUE"));
  }
  std::string Module = findModule(CMake, "Find" + Name);
  // A module may wrap CMake's own, or the package's configuration file.
  if (Module.empty() || Module == Where.File->path()) {
    addUnreadPackage(CMake, Name, Where);
    return setFound(CMake, Name, Text::unknown(Where));
  }
  CMake.Vars.set("CMAKE_FIND_PACKAGE_NAME", Text(Name));
  if (!CMake.runFile(Module))
    addUnreadPackage(CMake, Name, Where);
}

static void runFindPackage(Interpreter &CMake, const Call &C) {
  if (hasWord(C.Arguments, "CONFIG") || hasWord(C.Arguments, "NO_MODULE"))
    addUnreadPackage(CMake, C.word(0), C.where());
  else
    findPackage(CMake, C.word(0), C.where());
  if (!hasWord(C.Arguments, "REQUIRED"))
    return;
  setFound(CMake, C.word(0), Text("TRUE"));
  if (C.word(0) == "CUDA")
    noteNeedOfFindCuda(CMake);
}

static void runPkgConfig(Interpreter &CMake, const Call &C) {
  addUnreadPackage(CMake, C.word(0), C.where());
  if (hasWord(C.Arguments, "REQUIRED"))
    setFound(CMake, C.word(0), Text("TRUE"));
}

/// The file that `find_library` finds under one of \p Names.
static Text libraryFile(ArrayRef<Text> Names, const Call &C) {
  Span Where = C.where();
  auto NameOf = [](const Text &Given) {
    StringRef Name = libraryNameOfFile(Given.str());
    return Name.empty() ? Given.str() : Name;
  };
  const Text *Chosen = llvm::find_if(
      Names, [&](const Text &Each) { return libraryNamed(NameOf(Each)); });
  if (Chosen == Names.end() && !joinList(Names).isKnown())
    return Text::unknown(Where);
  StringRef Name = NameOf(Chosen == Names.end() ? Names.front() : *Chosen);
  Text Path = installedPath("", Where);
  // The toolkit has the driver's libraries in no other folder.
  if (const CudaLibrary *Library = libraryNamed(Name);
      Library && Library->IsStub)
    for (const Text &Folder : C.from(2))
      if (StringRef Last = Folder.str().rtrim('/');
          llvm::sys::path::filename(Last) == "stubs" && Path.size() == 1)
        Path += Text("/") + Folder.slice(Last.take_back(strlen("stubs")));
  return Path + Text::derived(("/lib" + Name + ".so").str(), Where);
}

/// What `find_path` or `find_file` finds within the project, if anything.
static std::string findInProject(Interpreter &CMake, const Call &C,
                                 ArrayRef<Text> Names, List Suffixes) {
  Suffixes.emplace_back();
  List Folders;
  for (const Text &Folder : C.from(2))
    for (const Text &Suffix : Suffixes)
      if (Folder.str().starts_with("/") &&
          CMake.spend(Names.size() * 64, C.where()))
        Folders.push_back(Folder + Text("/") + Suffix);
  for (const Text &Folder : Folders) {
    std::string Base = resolvePath(CMake.Here->Source, Folder.str());
    for (const Text &Name : Names)
      if (std::string Path = resolvePath(Base, Name.str());
          CMake.Shared.Files.isFile(Path))
        return C.Name == "find_path" ? Base : Path;
  }
  return {};
}

static void runFind(Interpreter &CMake, const Call &C) {
  if (C.size() < 2 || !isFalseConstant(CMake.value(C.word(0)).str()))
    return;
  KeywordArguments Parts(C.from(1),
                         {"NAMES", "HINTS", "PATHS", "PATH_SUFFIXES", "DOC"});
  // Beside a keyword, all that comes before it is a name.
  List Names = Parts.has("NAMES") ? Parts.all("NAMES") : List{C[1]};
  if (!Parts.has("NAMES") && (Parts.has("PATHS") || Parts.has("HINTS")))
    Names = Parts.leading();
  Text Result = installedPath("", C.where());
  if (Names.empty()) {
    Result = Text::unknown(C.where());
  } else if (llvm::all_of(Names,
                          [&](const Text &Each) {
                            return CMake.Run.toolkitHas(Each.str()) == false;
                          }) &&
             findInProject(CMake, C, Names, Parts.all("PATH_SUFFIXES"))
                 .empty()) {
    // NVTX's old headers have successors of the same names.
    Result =
        C.Name == "find_path" && joinList(C.from(2)).str().contains("nvtx3")
            ? Text("/usr/local/cuda/include/nvtx3")
            : Text::derived((C.word(0) + "-NOTFOUND").str(), C.where());
  } else if (C.Name == "find_library") {
    Result = libraryFile(Names, C);
  } else if (C.Name == "find_program") {
    Result = installedPath("/" + Names.front().str(), C.where());
  } else if (std::string Own =
                 findInProject(CMake, C, Names, Parts.all("PATH_SUFFIXES"));
             !Own.empty()) {
    Result = Text(Own);
  }
  CMake.Vars.set(C.word(0), std::nullopt);
  CMake.Vars.setCached(C.word(0), std::move(Result));
}

/// Notes content that is not downloaded, since it is a folder of the project.
static void runDeclareContent(Interpreter &CMake, const Call &C) {
  KeywordArguments Parts(C.from(1), {"SOURCE_DIR", "SOURCE_SUBDIR"});
  Text Folder = Parts.first("SOURCE_DIR");
  if (Parts.has("SOURCE_SUBDIR"))
    Folder += Text("/") + Parts.first("SOURCE_SUBDIR");
  bool IsDownloaded = llvm::any_of(C.Arguments, [](const Text &Each) {
    return Each.str() == "URL" || Each.str().ends_with("_REPOSITORY") ||
           Each.str() == "DOWNLOAD_COMMAND";
  });
  if (!IsDownloaded && Folder.isKnown() && Folder.str().starts_with("/") &&
      CMake.Shared.Files.isFile(resolvePath(Folder.str(), "CMakeLists.txt")))
    CMake.State.LocalContent.try_emplace(C.word(0).lower(), std::move(Folder));
}

/// Adds such a folder, the first time that it is asked for.
static bool addLocalContent(Interpreter &CMake, const Call &C, StringRef Name) {
  auto Local = CMake.State.LocalContent.find(Name.lower());
  if (Local == CMake.State.LocalContent.end())
    return false;
  if (Text Folder = std::exchange(Local->second, {}); !Folder.empty())
    runAddSubdirectory(CMake, {C.Source, C.Name, Folder});
  return true;
}

static void runFetch(Interpreter &CMake, const Call &C) {
  for (const Text &Name : C.Arguments) {
    if (C.Name == "fetchcontent_makeavailable" &&
        !addLocalContent(CMake, C, Name.str())) {
      noteArchsForUnreadCode(CMake, C.where());
      addUnreadPackage(CMake, Name.str(), C.where());
    }
    for (StringRef Suffix : {"_SOURCE_DIR", "_BINARY_DIR"})
      CMake.Vars.set(Name.str().lower() + Suffix.str(),
                     installedPath("", C.where()));
  }
}

void addPackageCommands(CommandTable &Table) {
  Table["find_package"] = Table["find_dependency"] = runFindPackage;
  Table["pkg_check_modules"] = Table["pkg_search_module"] = runPkgConfig;
  for (StringRef Name :
       {"find_library", "find_path", "find_file", "find_program"})
    Table[Name] = runFind;
  for (StringRef Name : {"fetchcontent_makeavailable", "fetchcontent_populate",
                         "fetchcontent_getproperties"})
    Table[Name] = runFetch;
  Table["fetchcontent_declare"] = runDeclareContent;
  Table["find_package_handle_standard_args"] = [](Interpreter &CMake,
                                                  const Call &C) {
    setFound(CMake, C.word(0), Text::unknown(C.where()));
  };
}

} // namespace cudalint::cmake
