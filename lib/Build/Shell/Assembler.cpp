#include "Assembler.h"
#include "Utilities.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Cuda/ToolkitPaths.h"
#include "llvm/Support/Path.h"

namespace cudalint::shell {

namespace path = llvm::sys::path;
using Action = CompilerArguments::Action;
using Kind = Target::Kind;

static bool hasWord(ArrayRef<Text> Words, function_ref<bool(StringRef)> Test) {
  return llvm::any_of(Words,
                      [&](const Text &Word) { return Test(Word.str()); });
}

static bool hasGencode(ArrayRef<Text> Words) {
  return hasWord(Words, [](StringRef Word) {
    return Word.starts_with("-gencode") || Word.starts_with("--generate-code");
  });
}

/// Whether only nvcc would be given these arguments.
static bool looksLikeNvcc(ArrayRef<Text> Words) {
  if (hasGencode(Words))
    return true;
  return hasWord(Words, [](StringRef Word) { return Word.ends_with(".cu"); }) &&
         hasWord(Words, [](StringRef Word) {
           return Word == "-c" || Word == "-o" || Word == "-dc";
         });
}

/// Whether the file may hold code that a link would take.
bool Assembler::mayHoldCode(StringRef Path) {
  return !isHeaderFile(Path) &&
         (!libraryNameOfFile(Path).empty() ||
          llvm::is_contained(Strings{".o", ".obj", ".lo", ".la", ".s", ".f",
                                     ".f90", ".cuf", ".cu_o", ".cuo"},
                             path::extension(Path).lower()));
}

/// For NVIDIA's GPUs, hipcc is nvcc with more macros.
static bool isHipccForNvidia(ArrayRef<Text> Words, EnvironmentLookup Getenv) {
  return programName(Words.front().str()) == "hipcc" &&
         (isNvidiaPlatform(Getenv("HIP_PLATFORM").value_or(Text()).str()) ||
          hasWord(Words, [](StringRef Word) {
            return Word.starts_with("-D__HIP_PLATFORM_NV");
          }));
}

/// libtool cannot run nvcc, so projects have a script that stands in for it:
/// `SCRIPT OBJECT.lo nvcc ARGUMENTS`. Empty for another command.
static std::vector<Text> withoutLibtoolScript(ArrayRef<Text> Words) {
  ArrayRef<Text> Rest = Words.drop_until(
      [](const Text &Word) { return Word.str().ends_with(".lo"); });
  if (Rest.size() < 3 || classifyCompiler(Rest[1].str()) != Compiler::Nvcc)
    return {};
  std::vector<Text> Compile = Rest.drop_front();
  Compile.insert(Compile.end(), {Text("-c"), Text("-o"), Rest.front()});
  return Compile;
}

LinkCommand *Assembler::add(ArrayRef<Text> Words, const Site &At,
                            EnvironmentLookup Getenv) {
  StringRef Program = programName(Words.front().str());
  bool IsHip = isHipccForNvidia(Words, Getenv);
  std::optional<Compiler> Tool =
      IsHip ? Compiler::Nvcc : classifyCompiler(Program);
  // A variable that is not set leaves the command without its program.
  bool IsMissing = Words.front().str().starts_with("-");
  ArrayRef<Text> Rest = Words.drop_front(!IsMissing);
  if (!Tool && (IsMissing || Program.contains(Text::UnknownChar))) {
    // An unknown word may be a launcher, or the `@` that keeps make quiet.
    if (!IsMissing && !Rest.empty() && classifyCompiler(Rest.front().str()))
      return add(Rest, At, Getenv);
    if (looksLikeNvcc(Rest))
      Tool = Compiler::Nvcc;
  }
  // Make's own `$(CC)` is then meant to be replaced.
  if (Tool && Program == "cc" && hasGencode(Rest))
    Tool = Compiler::Nvcc;

  if (!Tool) {
    if (std::vector<Text> Inner = withoutLibtoolScript(Rest); !Inner.empty())
      return add(Inner, At, Getenv);
    if (!isOneOf(Program, {"echo", "printf"}))
      Others.push_back(OtherProgram::of(Words));
    if (Program == "ar" || Program.ends_with("-ar"))
      addArchive(Rest, At);
    else if (Program == "cp" || Program == "mv")
      addCopy(Rest, At.Directory);
    else
      addForeignLink(Rest, At);
    return nullptr;
  }

  CompilerArguments Arguments = Tool == Compiler::Nvcc
                                    ? parseNvccArguments(Rest, Getenv)
                                    : parseCompilerArguments(*Tool, Rest);
  noteVersionedTool(Words.front(), Arguments.Fragile);
  Arguments.IsShared |= Arguments.Output.str().ends_with(".la");
  // A Fortran compiler adds libraries of its own.
  Arguments.HasLateUnknownWords |=
      Program.contains("fort") || Program.starts_with("mpif");
  if (IsHip) {
    llvm::append_range(Arguments.Defines, HipOnNvidiaMacros);
    Arguments.ForcedLanguage = Language::Cuda;
    Arguments.Libraries.insert(Arguments.Libraries.end(),
                               {{"cuda", At.Where}, {"cudart", At.Where}});
  }
  size_t Before = Products.size();
  Product *Linked = nullptr;
  if (Arguments.Does == Action::Link || Arguments.Does == Action::Archive)
    Linked = addLink(std::move(Arguments), *Tool, At);
  else if (Arguments.Does != Action::Nothing)
    addObjects(Arguments, *Tool, At);
  for (Product &Made : llvm::drop_begin(Products, Before))
    noteToolkit(Words, Made.Output.Command);
  if (!Linked)
    return nullptr;
  Linked->Output.Command.IsByCCompiler =
      isOneOf(Program, {"gcc", "cc"}) && System == Platform::Linux;
  // nvcc moves the libraries to the end. Clang, macOS and the HPC SDK's
  // compilers keep them all.
  bool IsOfHpcSdk = isOneOf(Program, {"nvc", "nvc++"}) ||
                    Words.front().str().contains("/hpc_sdk/");
  Linked->MindsOrder = Tool == Compiler::Host && !Program.contains("clang") &&
                       !IsOfHpcSdk && System != Platform::MacOS;
  return &Linked->Output.Command;
}

/// Records where the command finds the toolkit.
void Assembler::noteToolkit(ArrayRef<Text> Words, LinkCommand &Into) const {
  if (StringRef Program = Words.front().spelling().text();
      Program.starts_with("/") && Program.ends_with("/nvcc"))
    Into.Nvcc = Program;
  for (const Text &Word : Words)
    if (StringRef Folder = Word.str(); Folder.consume_front("-I") &&
                                       isToolkitInclude(Folder) &&
                                       !Files.isInProject(Folder))
      Into.ToolkitInclude = Word;
}

Assembler::Product &Assembler::addProduct(StringRef Path, Kind Type,
                                          const Site &At) {
  std::string Absolute = resolvePath(At.Directory, Path);
  ByPath[Absolute].push_back(Products.size());
  if (StringRef Name = libraryNameOfFile(Absolute); !Name.empty())
    ByLibrary[Name.str()].push_back(Products.size());
  Product &Made = Products.emplace_back();
  Made.Directory = At.Directory;
  Made.Output.Name = relativePath(Files.root(), Absolute);
  llvm::replace(Made.Output.Name, Text::UnknownChar, '?');
  Made.Output.Type = Type;
  Made.Output.Where = At.Where;
  return Made;
}

static Compile flagsOf(const CompilerArguments &Arguments, Compiler Tool,
                       const Site &At) {
  Compile Step = Compile::withFlags(Arguments, At.Directory);
  Step.Tool = Tool;
  Step.Where = At.Where;
  Step.CommandEnd = At.End;
  return Step;
}

/// Nothing if \p Input is no source file.
std::optional<Compile> Assembler::compileOf(const CompilerArguments &Arguments,
                                            Compiler Tool, const Text &Input,
                                            const Site &At) {
  std::optional<Language> Lang = languageOfFile(Input.str());
  if (Arguments.ForcedLanguage && !mayHoldCode(Input.str()))
    Lang = Arguments.ForcedLanguage;
  if (!Lang)
    return std::nullopt;
  Compile Step = flagsOf(Arguments, Tool, At);
  Step.Lang = *Lang;
  // Clang's default depends on its version.
  Step.Archs.MayHaveMore |= Tool == Compiler::Host && Lang == Language::Cuda &&
                            Step.Archs.Flags.empty();
  HasCuda |= Lang == Language::Cuda;
  if (std::string Path = resolvePath(At.Directory, Input.str());
      Files.isFile(Path))
    Step.Sources.push_back(std::move(Path));
  return Step;
}

/// Adds \p Step, joining it to a compile that has the same flags.
void Assembler::addCompile(Target &Output, Compile Step) {
  // A source that cannot be read may define anything.
  Output.HasUnknownInputs |= Step.Sources.empty();
  std::vector<std::string> Sources = std::exchange(Step.Sources, {});
  for (Compile &Other : llvm::reverse(
           llvm::MutableArrayRef(Output.Compiles).take_back(MaxLookBack))) {
    std::vector<std::string> Held = std::exchange(Other.Sources, {});
    bool IsSame = Other.Where == Step.Where && Other == Step;
    Other.Sources = std::move(Held);
    if (IsSame)
      return llvm::append_range(Other.Sources, Sources);
  }
  Step.Sources = std::move(Sources);
  Output.Compiles.push_back(std::move(Step));
}

/// nvcc checks its architecture flags even when it compiles nothing.
static void addSourcelessCompile(Target &Output,
                                 const CompilerArguments &Arguments,
                                 const Site &At) {
  if (Output.Compiles.empty() && !Arguments.Archs.Flags.empty())
    Output.Compiles.push_back(flagsOf(Arguments, Compiler::Nvcc, At));
}

void Assembler::addObjects(const CompilerArguments &Arguments, Compiler Tool,
                           const Site &At) {
  StringRef Named = Arguments.Output.str();
  bool HasSource = false;
  for (const Text &Input : Arguments.Inputs) {
    std::optional<Compile> Step = compileOf(Arguments, Tool, Input, At);
    if (!Step)
      continue;
    HasSource = true;
    std::string Default =
        (path::stem(Input.str()) +
         (Arguments.Does == Action::CompileForDevice ? ".ptx" : ".o"))
            .str();
    addCompile(
        addProduct(Named.empty() ? Default : Named, Kind::Objects, At).Output,
        std::move(*Step));
  }
  bool IsDeviceLink = Arguments.Does == Action::DeviceLink;
  HasDeviceLink |= IsDeviceLink;
  if (HasSource || (!IsDeviceLink && Arguments.Archs.Flags.empty()))
    return;
  Target &Output =
      addProduct(Named.empty() ? "a_dlink.o" : Named, Kind::Objects, At).Output;
  Output.HasUnknownInputs = !IsDeviceLink;
  addSourcelessCompile(Output, Arguments, At);
}

Assembler::Product *Assembler::addLink(CompilerArguments Arguments,
                                       Compiler Tool, const Site &At) {
  if (Arguments.Inputs.empty() && Arguments.Output.empty())
    return nullptr;
  Kind Type = Arguments.IsShared ? Kind::SharedLibrary : Kind::Executable;
  if (Arguments.Does == Action::Archive)
    Type = Kind::StaticLibrary;
  StringRef Named = Arguments.Output.str();
  Product &Made = addProduct(Named.empty() ? "a.out" : Named, Type, At);
  for (const Text &Input : Arguments.Inputs) {
    Made.Operands.push_back(resolvePath(At.Directory, Input.str()));
    if (std::optional<Compile> Step = compileOf(Arguments, Tool, Input, At))
      addCompile(Made.Output, std::move(*Step));
    else
      Made.Inputs.push_back(Made.Operands.back());
  }
  addSourcelessCompile(Made.Output, Arguments, At);
  Made.Output.HasUnknownInputs |= Arguments.HasLateUnknownWords;
  Made.Output.UnknownInput = Arguments.UnknownWord;
  Made.StartsUnknown = Arguments.HasUnknownWords;
  if (Type == Kind::StaticLibrary)
    return nullptr;
  Made.Archs = Arguments.Archs.nvccArguments();
  Made.Output.Command.End = At.End;
  Made.Output.Command.IsByNvcc = Tool == Compiler::Nvcc;
  Made.Output.Command.LibraryDirs = std::move(Arguments.LibraryDirs);
  Made.Output.Libraries = std::move(Arguments.Libraries);
  Made.Output.RuntimePaths = std::move(Arguments.RuntimePaths);
  Made.Output.LinksRuntime = Arguments.AddsRuntime;
  return &Made;
}

void Assembler::addArchive(ArrayRef<Text> Arguments, const Site &At) {
  ArrayRef<Text> Operands = Arguments.drop_until(
      [](const Text &Word) { return Word.str().contains('.'); });
  if (Operands.size() < 2 ||
      !hasWord(Arguments.drop_back(Operands.size()), [](StringRef Mode) {
        return Mode.contains('r') || Mode.contains('q');
      }))
    return;
  StringRef Archive = Operands.consume_front().str();
  std::vector<std::string> Members;
  for (const Text &Member : Operands)
    Members.push_back(resolvePath(At.Directory, Member.str()));

  // Several commands may fill one archive; the same member means a rebuild.
  std::optional<size_t> Earlier =
      producerOf(resolvePath(At.Directory, Archive), Products.size());
  bool Extends =
      Earlier && !llvm::is_contained(Products[*Earlier].Inputs, Members[0]);
  Product &Made = Extends ? Products[*Earlier]
                          : addProduct(Archive, Kind::StaticLibrary, At);
  llvm::append_range(Made.Inputs, Members);
}

/// An unknown program that makes something of the build's objects.
void Assembler::addForeignLink(ArrayRef<Text> Arguments, const Site &At) {
  if (!hasWord(Arguments, [](StringRef Word) { return Word == "-o"; }))
    return;
  CompilerArguments Parsed = parseCompilerArguments(Compiler::Host, Arguments);
  llvm::erase_if(Parsed.Inputs, [&](const Text &Input) {
    return !mayHoldCode(Input.str()) ||
           !ByPath.contains(resolvePath(At.Directory, Input.str()));
  });
  Parsed.HasLateUnknownWords = true;
  if (Parsed.Does == Action::Link && !Parsed.Inputs.empty())
    addLink(std::move(Parsed), Compiler::Host, At);
}

void Assembler::addCopy(ArrayRef<Text> Arguments, StringRef Directory) {
  if (Arguments.size() < 2)
    return;
  std::string To = resolvePath(Directory, Arguments.back().str());
  for (const Text &Source : Arguments.drop_back()) {
    std::string From = resolvePath(Directory, Source.str());
    if (std::optional<size_t> Made = producerOf(From, Products.size()))
      ByPath[mayHoldCode(To) ? To : resolvePath(To, path::filename(From))] = {
          *Made};
  }
}

} // namespace cudalint::shell
