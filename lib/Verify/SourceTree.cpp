#include "cudalint/Verify/SourceTree.h"
#include "Process.h"
#include "ProgressLine.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Core/WriteFile.h"
#include "cudalint/Verify/Flags.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/ThreadPool.h"

namespace cudalint {

namespace fs = llvm::sys::fs;

static constexpr std::chrono::seconds TimeLimit(900);
static constexpr llvm::StringLiteral ShellWouldAct =
    "a path has a character that a shell would act on";

Expected<SourceTree>
SourceTree::create(StringRef Root, StringRef Folder,
                   const std::map<std::string, std::string> &Replaced) {
  SourceTree Tree(Root, Folder);
  std::error_code Problem = fs::create_directories(Tree.inCopy(Root));
  for (fs::recursive_directory_iterator
           Entry(Root, Problem, /*follow_symlinks=*/false),
       End;
       !Problem && Entry != End; Entry.increment(Problem)) {
    const std::string &Path = Entry->path();
    if (StringRef(Path).ends_with("/.git") ||
        isWithin(llvm::sys::path::parent_path(Folder), Path))
      Entry.no_push();
    else if (Entry->type() == fs::file_type::directory_file)
      Problem = fs::create_directory(Tree.inCopy(Path));
    else if (auto New = Replaced.find(Path); New == Replaced.end())
      Problem = fs::create_link(Path, Tree.inCopy(Path));
    else if (Error Failure = writeFile(Tree.inCopy(Path), New->second))
      return Failure;
    if (Problem)
      break;
  }
  if (Problem)
    return llvm::createFileError(Root, Problem);
  return Tree;
}

std::string SourceTree::inCopy(StringRef Path) const {
  return isWithin(Root, Path)
             ? resolvePath(Folder + "/tree", relativePath(Root, Path))
             : Path.str();
}

/// nvcc hands its arguments to a shell, and splits them at commas.
static bool isHarmless(StringRef Word) {
  return llvm::all_of(Word, [](char C) {
    return isNameChar(C) || StringRef("./+-= ").contains(C);
  });
}

static Error addTorchFlags(SourceCompile &Source) {
  static const std::optional<InstalledTorch> Torch = findTorch();
  if (!Torch)
    return llvm::createStringError("the python3 on PATH has no PyTorch");
  llvm::append_range(Source.IncludeDirs, Torch->IncludeDirs);
  Source.Defines.insert(
      Source.Defines.end(),
      {"TORCH_API_INCLUDE_EXTENSION_H", "TORCH_EXTENSION_NAME=extension",
       "__CUDA_NO_HALF_OPERATORS__", "__CUDA_NO_HALF_CONVERSIONS__",
       "__CUDA_NO_BFLOAT16_CONVERSIONS__", "__CUDA_NO_HALF2_OPERATORS__"});
  if (Source.Standard.empty())
    Source.Standard = std::to_string(standardOfTorch(Torch->Release));
  return Error::success();
}

Expected<std::vector<std::string>>
SourceTree::commandFor(const SourceCompile &Given, const InstalledNvcc &Nvcc,
                       const std::string &Stem) const {
  SourceCompile Source = Given;
  // The flags for lambdas and constexpr only let more code compile.
  std::vector<std::string> Words = {"-w",
                                    "-x",
                                    "cu",
                                    "--extended-lambda",
                                    "--expt-relaxed-constexpr",
                                    Source.IsRelocatable ? "-dc" : "-c",
                                    inCopy(Source.Path),
                                    "-o",
                                    Stem + ".o"};
  if (!Source.NewMain.empty()) {
    if (!isHarmless(Source.Path))
      return llvm::createStringError(ShellWouldAct);
    if (Error Failure = writeFile(
            Stem + ".cu", "#define main cudalint_old_main\n#include \"" +
                              inCopy(Source.Path) + "\"\n#undef main\n" +
                              Source.NewMain))
      return Failure;
    // The source's host code is not called, so what that needs may be absent.
    Words.resize(Words.size() - 4);
    Words.insert(Words.end(),
                 {Stem + ".cu", "-o", Stem + ".o", "-lineinfo",
                  Source.IsRelocatable ? "-rdc=true" : "-rdc=false",
                  "-Xcompiler=-ffunction-sections", "-Xcompiler=-no-pie",
                  "-Xlinker=--gc-sections",
                  "-Xlinker=--unresolved-symbols=ignore-all"});
  }
  for (const std::string &Path : Source.LastIncludeDirs)
    Words.push_back("-Xcompiler=-idirafter" + inCopy(Path));
  if (Error Failure =
          Source.IsByTorch ? addTorchFlags(Source) : Error::success())
    return Failure;
  if (!Source.Standard.empty())
    Words.push_back("-std=c++" + Source.Standard);
  for (const std::string &Path : Source.IncludeDirs)
    Words.push_back("-I" + inCopy(Path));
  std::string Macros;
  for (StringRef Define : Source.Defines) {
    auto [Name, Value] = Define.split('=');
    if (Define.contains(Text::UnknownChar))
      return llvm::createStringError("the value of " + Name + " is not known");
    if (isHarmless(Define))
      Words.push_back("-D" + Define.str());
    else
      Macros += ("#define " + Name + " " + Value + "\n").str();
  }
  if (Error Failure = writeFile(Stem + ".h", Macros))
    return Failure;
  Source.ForcedIncludes.insert(Source.ForcedIncludes.begin(), Stem + ".h");
  for (const std::string &Path : Source.ForcedIncludes)
    Words.insert(Words.end(), {"-include", inCopy(Path)});
  if (!llvm::all_of(Words, isHarmless))
    return llvm::createStringError(ShellWouldAct);
  // What depends on the machine is left to nvcc's default.
  llvm::erase_if(Source.Archs.Flags,
                 [](const ArchFlag &Each) { return !Each.isLiteral(); });
  Source.Archs.MayHaveMore = false;
  Expected<std::vector<std::string>> Archs =
      archArguments(Source.Archs, Nvcc.toolkit());
  if (!Archs)
    return Archs.takeError();
  llvm::append_range(Words, *Archs);
  Words.insert(Words.begin(), Nvcc.Path);
  return Words;
}

std::vector<CompilerError> SourceTree::errorsIn(StringRef Output) const {
  // The front end's form, and the host compiler's.
  static const llvm::Regex Placed(
      "^(/[^:(]*)[(:]([0-9]+)[:0-9)]* (catastrophic |fatal )?error[^:]*: (.*)");
  std::string Copy = inCopy(Root);
  std::vector<CompilerError> Errors;
  for (StringRef Line : llvm::split(Output, '\n')) {
    SmallVector<StringRef, 5> Parts;
    if (Placed.match(Line, &Parts) &&
        isWithin(Copy, resolvePath("/", Parts[1]))) {
      CompilerError &Each = Errors.emplace_back(
          resolvePath(Root, relativePath(Copy, resolvePath("/", Parts[1]))), 0,
          Parts[4].str());
      llvm::to_integer(Parts[2], Each.Line);
    } else if (!Parts.empty() || Line.starts_with("nvcc fatal") ||
               (Line.starts_with("ptxas") && Line.contains("error"))) {
      Errors.push_back(
          {.Message = llvm::join(llvm::split(Line, Copy + "/"), "")});
    }
  }
  return Errors;
}

std::vector<SourceOutcome> SourceTree::compile(ArrayRef<SourceCompile> Sources,
                                               const InstalledNvcc &Nvcc,
                                               unsigned Jobs,
                                               raw_ostream *Progress) const {
  std::vector<SourceOutcome> Outcomes(Sources.size());
  ProgressLine Shown(Progress, "compiling", Sources.size(), "source");
  auto Compile = [&](size_t At) -> SourceOutcome {
    std::string Stem = Folder + "/" + std::to_string(At);
    auto Command = commandFor(Sources[At], Nvcc, Stem);
    if (!Command)
      return {llvm::toString(Command.takeError())};
    ProcessResult Result = runProcess(
        *Command, {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "LC_ALL=C"},
        TimeLimit);
    if (Result.Status <= 0)
      return {Result.Status ? "nvcc did not end" : "", {}, Stem + ".o"};
    std::vector<CompilerError> Errors = errorsIn(Result.Output);
    if (Errors.empty())
      Errors.push_back(
          {.Message = StringRef(Result.Output).trim().split('\n').first.str()});
    return {"", std::move(Errors)};
  };
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Jobs));
  for (size_t At = 0; At < Sources.size(); ++At)
    Pool.async([&, At] {
      Outcomes[At] = Compile(At);
      Shown.advance();
    });
  Pool.wait();
  return Outcomes;
}

} // namespace cudalint
