#include "Commands.h"
#include "../Make/Recipes.h"
#include "../Shell/HandedOn.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::scripts {

using shell::Invocation;

static constexpr size_t MaxFollowed = 8;

/// From the first word of the command to its last, if they are typed together.
static Span typedCommand(const shell::Command &Syntax) {
  Span Whole = Syntax.Words.front().origin();
  ArrayRef<Text::Piece> Pieces = Syntax.Words.back().pieces();
  Span Last = Pieces.empty() ? Whole : Pieces.back().Origin;
  if (Last.File == Whole.File && Last.End > Whole.End)
    Whole.End = Last.End;
  return Whole;
}

size_t CommandReader::run(const Text &Script, StringRef Directory,
                          const shell::Variables &Environment, Span Where) {
  auto Getenv = [](StringRef) { return std::optional<Text>(); };
  bool MayTestToolkit =
      containsAnyInsensitive(Script.str(), {"ver", "release"});
  auto Observe = [&](const Invocation &Command) {
    // It may be the side of a version test that this toolkit never takes.
    if (!Command.IsUncertain || !MayTestToolkit)
      observe(Command, Where ? Where : typedCommand(Command.Syntax));
  };
  shell::Host Outside{Started.Files, Run, Getenv, Observe, Write};
  shell::Interpreter Shell(Outside, Directory, Environment);
  Span Misread = Shell.run(Script);
  if (Misread && containsAny(Script.str(), {"nvcc ", "hipcc ", "CUDA_ARCH"}))
    Run.addGap(Gap::at(Misread, WhyMisread.str()));
  return Shell.steps();
}

LinkCommand *CommandReader::runProgram(ArrayRef<Text> Words,
                                       StringRef Directory,
                                       const shell::Variables &Environment,
                                       Span Where) {
  shell::Command Untyped{.Words = {Text()}};
  return Words.empty()
             ? nullptr
             : observe({Words, Directory, Environment, Untyped}, Where);
}

bool CommandReader::follow(const Invocation &Command) {
  ArrayRef<Text> Words = Command.Words;
  if (isOneOf(shell::programName(Words.front().str()), {"sh", "bash"}))
    Words = Words.drop_front().drop_while(
        [](const Text &Word) { return Word.str().starts_with("-"); });
  std::string Path =
      Words.empty() ? "" : resolvePath(Command.Directory, Words.front().str());
  const SourceFile *File = StringRef(Path).ends_with(".sh") &&
                                   !Command.IsUncertain &&
                                   Started.Files.isFile(Path)
                               ? Started.Files.read(Path)
                               : nullptr;
  if (!File || Followed.size() >= MaxFollowed || !Followed.insert(File).second)
    return false;
  shell::Variables Given = Command.Environment;
  for (auto [Index, Word] : llvm::enumerate(Words))
    Given[std::to_string(Index)] = Word;
  Given["BASH_SOURCE"] = Words.front();
  Run.addFile(File->path());
  run(Text::typed(File->all()), Command.Directory, Given);
  return true;
}

static bool asksForGpu(ArrayRef<Text> Command) {
  return shell::programName(Command[0].str()) == "__nvcc_device_query" ||
         (shell::programName(Command[0].str()) == "nvidia-smi" &&
          Text::join(Command, " ").str().contains("compute_cap"));
}

static bool editsInPlace(ArrayRef<Text> Command) {
  return isOneOf(shell::programName(Command[0].str()), {"sed", "perl"}) &&
         llvm::any_of(Command, [](const Text &Word) {
           return Word.str().starts_with("-i") ||
                  isOneOf(Word.str(), {"--in-place", "-pi", "-Ei", "-ri"});
         });
}

static bool onlyPrintsSteps(StringRef Program, ArrayRef<Text> Words) {
  if (Program == "nvcc" || Program.contains(Text::UnknownChar))
    return isDryRun(Words);
  return isOneOf(Program, {"make", "gmake"}) &&
         llvm::any_of(Words, [](const Text &Word) {
           return isOneOf(Word.str(), {"-n", "--dry-run", "--just-print"});
         });
}

LinkCommand *CommandReader::observe(const Invocation &Command, Span Where) {
  if (On.IsImage && asksForGpu(Command.Words) && !Where.text().contains("||")) {
    Run.observe({Sighting::Kind::GpuQuery, Where});
    return nullptr;
  }
  // The folder that it runs in is often not known, so the known end must do.
  if (Where && editsInPlace(Command.Words))
    for (const Text &Word : Command.Words.drop_front())
      Started.noteEdit(
          Where,
          resolvePath("/", Word.str()
                               .substr(Word.str().rfind(Text::UnknownChar) + 1)
                               .ltrim('/')));
  if (FollowsScripts && follow(Command))
    return nullptr;
  StringRef Program = shell::programName(Command.Words.front().str());
  if (onlyPrintsSteps(Program, Command.Words))
    return nullptr;
  BuildRequest Asked;
  Asked.On = On;
  Asked.On.IsImage &= !Command.IsUncertain;
  Asked.Options.StartedAt = Where;
  Asked.Options.System = Run.platform();
  Asked.Options.Environment = Command.Environment;
  if (Program == "cmake" || Program == "cmake3") {
    if (!readCMake(Command, Asked))
      return nullptr;
  } else if (Program == "make" || Program == "gmake") {
    readMake(Command, Asked);
  } else if (Program.starts_with("pip") || Program.starts_with("python") ||
             Program == "uv") {
    readPip(Command, Asked);
  } else {
    return compile(Command, Where);
  }
  if (Started.Files.isFile(Asked.Path)) {
    Started.start(std::move(Asked));
    return nullptr;
  }

  // With no sources, its flags are only checked against the toolkit.
  Compile Step{.Tool = Compiler::Nvcc,
               .Where = Where,
               .Archs = givenArchs(Asked, Command.Words)};
  if (!Step.Archs.Flags.empty() && !Command.IsUncertain)
    Foreign.push_back({(Program + "#" + Twine(Foreign.size() + 1)).str(),
                       Target::Kind::Objects,
                       Where,
                       {std::move(Step)}});
  return nullptr;
}

std::vector<Target> CommandReader::finish() && {
  std::vector<Target> Targets = std::move(Products).finish(Run);
  std::ranges::move(Foreign, std::back_inserter(Targets));
  return Targets;
}

LinkCommand *CommandReader::compile(const Invocation &Command, Span Where) {
  Span Typed = typedCommand(Command.Syntax);
  auto Getenv = [&](StringRef Name) -> std::optional<Text> {
    if (auto Found = Command.Environment.find(Name);
        Found != Command.Environment.end())
      return Found->second;
    return std::nullopt;
  };
  shell::observeHandedOn(Command, {Started.Files, Run, Getenv, nullptr});
  size_t Before = Products.productCount();
  LinkCommand *Link =
      Products.add(Command.Words,
                   {locate(Command.Directory), Where,
                    Where.contains(Typed) ? Typed.atEnd() : Span()},
                   Getenv);
  SplitsAtBlanks &= Command.SplitsAtBlanks || Products.productCount() == Before;
  return Link;
}

/// An unknown word may set any variable.
static bool hidesArguments(const Text &Word) {
  return Word.str().front() == Text::UnknownChar && Word.hidesCudaFlags() &&
         !Word.str().contains('/');
}

bool CommandReader::readCMake(const Invocation &Command,
                              BuildRequest &Into) const {
  std::optional<StringRef> Source;
  for (ArrayRef<Text> Rest = Command.Words.drop_front(); !Rest.empty();) {
    const Text &Word = Rest.consume_front();
    StringRef Option = Word.str().take_front(2);
    if (Word.empty())
      continue;
    if (isOneOf(Word.str(),
                {"--build", "--install", "--version", "--help", "-E", "-P"}))
      return false;
    // What is not read may name the architectures.
    Into.On.IsImage &= !hidesArguments(Word) && Option != "-C" &&
                       !Word.str().starts_with("--preset") &&
                       !Word.str().contains_insensitive("toolchain");
    if (StringRef File = Word.str(); File.consume_front("--toolchain"))
      Into.Options.Arguments["CMAKE_TOOLCHAIN_FILE"] =
          File.empty() && !Rest.empty() ? Rest.consume_front()
                                        : Word.slice(File.substr(1));
    if (!Option.starts_with("-") && !hidesArguments(Word))
      Source = Source.value_or(Word.str());
    if (!isOneOf(Option, {"-D", "-S", "-H", "-B", "-G", "-C", "-T", "-A"}))
      continue;
    bool IsJoined = Word.size() > 2 || Rest.empty();
    const Text &Holder = IsJoined ? Word : Rest.consume_front();
    StringRef Value = Holder.str().drop_front(IsJoined ? 2 : 0);
    if (Option == "-S" || Option == "-H")
      Source = Value;
    auto [Name, Assigned] = Value.split('=');
    if (Option == "-D")
      Into.Options.Arguments[Name.split(':').first.str()] =
          Holder.slice(Assigned);
  }
  Into.System = BuildSystem::CMake;
  Into.Path = locate(resolvePath(Command.Directory, Source.value_or(".").str() +
                                                        "/CMakeLists.txt"));
  return true;
}

void CommandReader::readMake(const Invocation &Command,
                             BuildRequest &Into) const {
  make::Arguments Given =
      make::parseArguments(Command.Words.drop_front(), Command.Directory);
  Into.On.IsImage &= llvm::none_of(Command.Words, [](const Text &Word) {
    return !Word.empty() && hidesArguments(Word);
  });
  Into.Options.Arguments = std::move(Given.Variables);
  Into.Options.Arguments["MAKECMDGOALS"] = Text::join(Given.Goals, " ");
  if (Given.Makefiles.empty())
    llvm::append_range(Given.Makefiles, make::defaultMakefileNames());
  for (StringRef Name : Given.Makefiles)
    if (!Started.Files.isFile(Into.Path))
      Into.Path = locate(resolvePath(Given.Directory, Name));
}

void CommandReader::readPip(const Invocation &Command,
                            BuildRequest &Into) const {
  Into.System = BuildSystem::Python;
  auto Has = [&](Strings Wanted) {
    return llvm::any_of(Command.Words, [&](const Text &Word) {
      return containsAny(Word.str(), Wanted);
    });
  };
  if (Has({"sdist", "egg_info", "clean", "--version"}) &&
      !Has({"install", "build_", "bdist", "develop", "wheel"}) &&
      !(Has({"setup.py"}) && Has({"build"})))
    return;
  bool Installs = false;
  for (const Text &Word : Command.Words.drop_front()) {
    StringRef Operand = Word.str().split('[').first;
    if (Operand.ends_with("setup.py"))
      Into.Path = locate(resolvePath(Command.Directory, Operand));
    else if (Installs && (Operand == "." || Operand.contains('/')))
      Into.Path =
          locate(resolvePath(Command.Directory, Operand.str() + "/setup.py"));
    if (Started.Files.isFile(Into.Path))
      return;
    Installs |= Operand == "install" || Operand == "wheel";
  }
  // `python -m build` takes the folder that it runs in.
  if (Command.Words.size() > 2 && Command.Words[1].str() == "-m" &&
      Command.Words[2].str() == "build")
    Into.Path = locate(resolvePath(Command.Directory, "setup.py"));
}

} // namespace cudalint::scripts
