// `cudalint compdb`: the build's compiles, in words that Clang's tools take.

#include "LintFlags.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Programs.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Core/WriteFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static Expected<ExitCode> runCompdb();

static Command Compdb("compdb", "Write a compile_commands.json for clangd",
                      runCompdb);
static LintFlags Flags(Compdb, LintFlags::Purpose::ReadingBuilds);
static cl::opt<std::string>
    OutputPath("o", cl::sub(Compdb), cl::init("compile_commands.json"),
               cl::value_desc("FILE"),
               cl::desc("Write there; - is standard output"));

using CompileOfSource = std::map<std::string, Compile>;

/// The installed toolkit's folder; empty if there is none.
static std::string findToolkitFolder() {
  std::vector<std::string> Candidates;
  for (const char *Variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *Value = std::getenv(Variable))
      Candidates.emplace_back(Value);
  llvm::SmallString<256> Real;
  if (auto Nvcc = findOnPath("nvcc"); Nvcc && !fs::real_path(*Nvcc, Real))
    Candidates.emplace_back(path::parent_path(path::parent_path(Real)));
  Candidates.emplace_back("/usr/local/cuda");
  for (const std::string &Folder : Candidates)
    if (path::is_absolute(Folder) &&
        fs::exists(Folder + "/include/cuda_runtime.h"))
      return Folder;
  return "";
}

static void addCudaFlags(const Compile &Step, const std::string &Toolkit,
                         std::vector<std::string> &Words) {
  // An editor needs no GPU code, so it does not matter which architectures and
  // toolkits this Clang knows.
  Words.insert(Words.end(),
               {"-xcuda", "--cuda-host-only", "-nocudalib",
                "--no-cuda-version-check", "-Wno-unknown-cuda-version"});
  Words.push_back(Toolkit.empty() ? "-nocudainc" : "--cuda-path=" + Toolkit);
  if (Step.IsRelocatable)
    Words.emplace_back("-fgpu-rdc");
}

static std::vector<std::string> clangCommand(const std::string &Source,
                                             const Compile &Step,
                                             const std::string &Toolkit) {
  bool IsC = Step.Lang == Language::C;
  std::vector<std::string> Words = {IsC ? "clang" : "clang++"};
  if (Step.Lang == Language::Cuda)
    addCudaFlags(Step, Toolkit, Words);
  else
    Words.emplace_back(IsC ? "-xc" : "-xc++");
  StringRef Standard = Step.Standard.str();
  if (!Standard.empty() && Step.Standard.isKnown() &&
      Standard.contains("++") != IsC)
    Words.push_back("-std=" + Standard.str());
  for (StringRef Define : Step.Defines) {
    if (Define.contains(Text::UnknownChar))
      Define = Define.split('=').first;
    if (!Define.contains(Text::UnknownChar))
      Words.push_back("-D" + Define.str());
  }
  for (const std::string &Folder : Step.IncludeDirs)
    Words.push_back("-I" + Folder);
  // Since CUDA 13, Thrust and CUB lie in a folder that only nvcc knows of.
  for (const char *Folder : {"/include", "/include/cccl"})
    if (!Toolkit.empty() && fs::exists(Toolkit + Folder))
      Words.push_back("-isystem" + Toolkit + Folder);
  for (const std::string &Header : Step.ForcedIncludes)
    Words.insert(Words.end(), {"-include", Header});
  Words.insert(Words.end(), {"-c", Source});
  return Words;
}

/// A source keeps its first compile. Configurations with CUDA come first, for
/// the projects that have it off by default.
static void addCompiles(const Build &Project, CompileOfSource &Compiles) {
  for (bool WithCuda : {true, false})
    for (const Configuration &Variant : Project.Configurations)
      if (Variant.compilesCuda() == WithCuda)
        for (const auto &Output : Variant.Targets)
          for (const Compile &Step : Output->Compiles)
            for (const std::string &Source : Step.Sources)
              Compiles.try_emplace(Source, Step);
}

namespace {

/// The compiles, with the files that they point into.
struct Gathered {
  LintResult Projects;
  /// A build folder, with its option files, may lie anywhere.
  FileStore Anywhere{llvm::vfs::getRealFileSystem(), "/"};
  CompileOfSource Compiles;

  Error translate(std::string Path) {
    if (fs::is_directory(Path))
      Path = resolvePath(Path, "compile_commands.json");
    if (fs::equivalent(Path, OutputPath))
      return llvm::createStringError(
          "that is the file to be written; choose another with -o");
    const SourceFile *Database = Anywhere.read(Path);
    if (!Database)
      return llvm::createStringError(Path + ": " +
                                     Anywhere.whyUnreadable(Path));
    Expected<Build> Read = readCompilationDatabase(*Database, Anywhere, {});
    if (!Read)
      return Read.takeError();
    addCompiles(*Read, Compiles);
    return Error::success();
  }

  Error evaluate(const LintRequest &Request) {
    if (Error Failure = readProjects(Request).moveInto(Projects))
      return Failure;
    for (const auto &Project : Projects.Projects)
      for (const Build &Each : Project->Builds.Builds)
        addCompiles(Each, Compiles);
    return Error::success();
  }
};

} // namespace

static std::string databaseText(const CompileOfSource &Compiles,
                                const std::string &Toolkit) {
  std::string Bytes;
  llvm::raw_string_ostream Out(Bytes);
  llvm::json::OStream Json(Out, 2);
  Json.array([&] {
    for (const auto &[Source, Step] : Compiles)
      Json.object([&] {
        Json.attribute("directory", toValidUtf8(path::parent_path(Source)));
        Json.attribute("file", toValidUtf8(Source));
        Json.attributeArray("arguments", [&] {
          for (const std::string &Word : clangCommand(Source, Step, Toolkit))
            Json.value(toValidUtf8(Word));
        });
      });
  });
  return Bytes + '\n';
}

static Expected<ExitCode> runCompdb() {
  Expected<LintRequest> Request = Flags.request();
  if (!Request)
    return Request.takeError();
  Gathered Found;
  const std::string &Database = Request->Flags.CompilationDatabase;
  if (Error Failure = Database.empty() ? Found.evaluate(*Request)
                                       : Found.translate(Database))
    return Failure;
  if (Found.Compiles.empty())
    return llvm::createStringError(
        "found no build file that compiles a source; -p translates the "
        "compile_commands.json of a real build");
  std::string Toolkit = findToolkitFolder();
  if (Error Failure =
          writeFile(OutputPath, databaseText(Found.Compiles, Toolkit)))
    return Failure;
  if (OutputPath != "-")
    output() << "Wrote " << countOf(Found.Compiles.size(), "command") << " to "
             << toPrintable(OutputPath) << ".\n";
  if (Toolkit.empty())
    llvm::errs() << "cudalint: warning: found no CUDA toolkit, so clangd will "
                    "not know CUDA's names; set CUDA_HOME\n";
  return Clean;
}

} // namespace cudalint
