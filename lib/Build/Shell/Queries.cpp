// Programs that tell of the system, the toolkit or the project's files. The
// machine is always an x86-64, with the toolkit in its usual place.

#include "Utilities.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/MachineNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

namespace cudalint::shell {

namespace path = llvm::sys::path;

static Outcome line(const Text &Value) { return {Value + Text("\n")}; }

static StringRef onlyArgument(const Query &Asked) {
  return Asked.Arguments.size() == 1 ? Asked.Arguments[0].str() : "";
}

static Outcome runTrue(const Query &) { return {}; }
static Outcome runFalse(const Query &) { return {{}, false}; }
static Outcome runPwd(const Query &Asked) {
  return line(Text(Asked.Directory));
}

static Outcome runEcho(const Query &Asked) {
  ArrayRef<Text> Words = Asked.Arguments;
  StringRef First = Words.empty() ? "" : Words.front().str();
  Text Joined =
      Text::join(Words.drop_front(First == "-n" || First == "-e"), " ");
  // Shells differ on escapes.
  if (Joined.str().contains('\\'))
    return {Text::unknown({})};
  return First == "-n" ? Outcome{Joined} : line(Joined);
}

static Outcome runPrintf(const Query &Asked) {
  ArrayRef<Text> Values = Asked.Arguments;
  if (Values.empty())
    return Outcome::unknown();
  const Text &Format = Values.consume_front();
  Text Output;
  do {
    size_t Unused = Values.size();
    for (StringRef Rest = Format.str(); !Rest.empty();) {
      StringRef Plain = Rest.take_front(Rest.find_first_of("%\\"));
      Output += Format.slice(Plain);
      Rest = Rest.drop_front(Plain.size());
      if (Rest.consume_front("\\n"))
        Output += "\n";
      else if (Rest.consume_front("%s") || Rest.consume_front("%d"))
        Output += Values.empty() ? Text() : Values.consume_front();
      else if (!Rest.empty())
        return {Text::unknown({})};
    }
    if (Unused == Values.size())
      break;
  } while (!Values.empty());
  return {Output};
}

static Outcome runUname(const Query &Asked) {
  StringRef Option = onlyArgument(Asked);
  if (Option == "-m" || Option == "-p" || Option == "-i")
    return line(Text("x86_64"));
  Asked.Run.offerPlatformsNamedAround(Asked.Where);
  // By Platform: the kernel, and the system.
  static constexpr std::pair<StringRef, StringRef> Names[] = {
      {"Linux", "GNU/Linux"},
      {"MINGW64_NT-10.0", "Msys"},
      {"Darwin", "Darwin"}};
  auto [Kernel, System] = Names[size_t(Asked.Run.platform())];
  if (Asked.Arguments.empty() || Option == "-s")
    return line(Text(Kernel));
  if (Option == "-a")
    return line(Text((Kernel + " host 6.1.0 x86_64 " + System).str()));
  if (Option == "-o")
    return line(Text(System));
  return Outcome::unknown(Text::Unrelated);
}

static Outcome runGetconf(const Query &Asked) {
  return onlyArgument(Asked) == "LONG_BIT" ? line(Text("64"))
                                           : Outcome::unknown(Text::Unrelated);
}

static Outcome runWhich(const Query &Asked) {
  if (Asked.Arguments.empty())
    return {{}, false};
  const Text &Wanted = Asked.Arguments.back();
  if (Wanted.str() == "nvcc")
    return line(Text("/usr/local/cuda/bin/nvcc"));
  if (programName(Wanted.str()) == "nvcc")
    return line(Wanted);
  // A compiler is taken to be installed, and keeps its name so that it is
  // still recognised.
  if (classifyCompiler(Wanted.str()))
    return line(Text::unknown({}) + Text("/") + Wanted);
  return Outcome::unknown();
}

static Outcome runNvcc(const Query &Asked) {
  StringRef Option = onlyArgument(Asked);
  if (Option == "--version" || Option == "-V")
    return {Text::derived(Asked.Run.toolkit().versionBanner(), {},
                          Text::AboutToolkit)};
  if (isDryRun(Asked.Arguments))
    return {Text("#$ _HERE_=/usr/local/cuda/bin\n"
                 "#$ TOP=/usr/local/cuda/bin/..\n"
                 "#$ LIBRARIES= -L/usr/local/cuda/lib64/stubs "
                 "-L/usr/local/cuda/lib64\n"),
            !failsTrial(Asked.Run.toolkit(),
                        Text::join(Asked.Arguments, " ").str())};
  bool ListsCode = Option == "--list-gpu-code" || Option == "-code-ls";
  if (!ListsCode && Option != "--list-gpu-arch" && Option != "-arch-ls")
    return Outcome::unknown(Asked.FilesMayAppear ? Text::None
                                                 : Text::AboutToolkit);
  std::string List;
  for (Arch Each : Asked.Run.toolkit().Archs)
    if (!Each.Suffix)
      List += GpuCode{Each, !ListsCode}.str() + "\n";
  // The list follows the user's toolkit, so nothing in it is hard-coded.
  return {Text::derived(List, {}, Text::AboutToolkit | Text::Overridable)};
}

bool mayBeCudaPackage(const Text &Package) {
  StringRef Name = Package.str();
  return !Package.isKnown() || Name.contains_insensitive("cuda") ||
         (Name.starts_with("cu") && Name != "curl") || Name.starts_with("nv") ||
         Name.starts_with("npp") || Name.contains("nccl") ||
         Name.contains("magma") || Name.contains_insensitive("petsc") ||
         Name.contains("kokkos");
}

static Outcome runPkgConfig(const Query &Asked) {
  bool MayBeCuda = llvm::any_of(Asked.Arguments, mayBeCudaPackage);
  return Outcome::unknown(MayBeCuda ? Text::None : Text::Unrelated);
}

static Outcome runDirname(const Query &Asked) {
  if (Asked.Arguments.size() != 1 || !Asked.Arguments[0].isKnown())
    return Outcome::unknown();
  StringRef Parent = path::parent_path(onlyArgument(Asked).rtrim('/'));
  return line(Text(Parent.empty() ? "." : Parent));
}

static Outcome runBasename(const Query &Asked) {
  if (Asked.Arguments.empty() || Asked.Arguments[0].str().starts_with("-"))
    return Outcome::unknown();
  StringRef Name = programName(Asked.Arguments[0].str().rtrim('/'));
  if (Asked.Arguments.size() > 1)
    Name.consume_back(Asked.Arguments[1].str());
  return line(Asked.Arguments[0].slice(Name));
}

static Outcome runRealpath(const Query &Asked) {
  if (Asked.Arguments.empty() || !Asked.Arguments.back().isKnown())
    return Outcome::unknown();
  return line(Text(resolvePath(Asked.Directory, Asked.Arguments.back().str())));
}

static Outcome runCat(const Query &Asked) {
  if (Asked.Arguments.empty())
    return {Asked.Input};
  const SourceFile *File =
      Asked.Files.read(resolvePath(Asked.Directory, onlyArgument(Asked)));
  if (!File || Asked.FilesMayAppear)
    return Outcome::unknown();
  return {Text::derived(File->contents(), {})};
}

static Outcome runLs(const Query &Asked) {
  std::vector<Text> Names;
  bool ListsContents = true;
  for (const Text &Word : Asked.Arguments) {
    if (Word.str() == "-d" || Word.str() == "-1") {
      ListsContents &= Word.str() != "-d";
      continue;
    }
    std::string Path = resolvePath(Asked.Directory, Word.str());
    if (!Word.isKnown() || Word.str().starts_with("-") ||
        !Asked.Files.exists(Path))
      return Outcome::unknown();
    if (!ListsContents || !Asked.Files.isDirectory(Path))
      Names.push_back(Word);
    else
      for (const DirectoryEntry &Entry : Asked.Files.list(Path))
        if (Entry.Name.front() != '.')
          Names.emplace_back(Entry.Name);
  }
  return Asked.Arguments.empty() ? Outcome::unknown()
                                 : Outcome{joinLines(Names)};
}

namespace {

/// `find` with tests of the name, path and type, joined by `-o` and `!`.
class Finder {
public:
  explicit Finder(const Query &Asked) : Asked(Asked) {}

  Outcome run() {
    ArrayRef<Text> Roots = Asked.Arguments.take_until([](const Text &Word) {
      return Word.str().starts_with("-") || Word.str() == "!" ||
             Word.str() == "(";
    });
    if (Roots.empty() || !readTests(Asked.Arguments.drop_front(Roots.size())))
      return Outcome::unknown();
    for (const Text &Root : Roots) {
      std::string Path = resolvePath(Asked.Directory, Root.str());
      if (!Root.isKnown() || !Asked.Files.isInProject(Path))
        return Outcome::unknown();
      if (Asked.Files.exists(Path))
        visit(Root.str().str(), Asked.Files.isDirectory(Path), 0);
    }
    return {joinLines(Found)};
  }

private:
  struct Test {
    StringRef Option;
    StringRef Value;
    bool IsNegated = false;
  };

  bool readTests(ArrayRef<Text> Words) {
    bool IsNegated = false;
    while (!Words.empty()) {
      StringRef Option = Words.consume_front().str();
      if (Option == "-print" || Option == "-a")
        continue;
      if (Option == "!" || Option == "-not") {
        IsNegated = true;
      } else if (Option == "-o" || Option == "-or") {
        Alternatives.emplace_back();
      } else if (Words.empty() || !Words.front().isKnown() ||
                 !addTest({Option, Words.consume_front().str(),
                           std::exchange(IsNegated, false)})) {
        return false;
      }
    }
    return true;
  }

  bool addTest(const Test &Next) {
    if (Next.Option == "-maxdepth")
      return !Next.Value.getAsInteger(10, MaxDepth);
    Alternatives.back().push_back(Next);
    return Next.Option == "-name" || Next.Option == "-iname" ||
           Next.Option == "-type" || Next.Option == "-path";
  }

  static bool passes(const Test &Each, StringRef Path, bool IsDirectory) {
    if (Each.Option == "-type")
      return Each.Value == (IsDirectory ? "d" : "f");
    if (Each.Option == "-name")
      return matchesGlob(Each.Value, programName(Path));
    if (Each.Option == "-iname")
      return matchesGlob(Each.Value.lower(), programName(Path).lower());
    return matchesPattern(Each.Value, Path);
  }

  void visit(const std::string &Path, bool IsDirectory, unsigned Depth) {
    if (llvm::any_of(Alternatives, [&](ArrayRef<Test> Tests) {
          return llvm::all_of(Tests, [&](const Test &Each) {
            return passes(Each, Path, IsDirectory) != Each.IsNegated;
          });
        }))
      Found.emplace_back(Path);
    if (!IsDirectory || Depth >= MaxDepth)
      return;
    for (const DirectoryEntry &Entry :
         Asked.Files.list(resolvePath(Asked.Directory, Path)))
      if (Entry.Name != ".git")
        visit((StringRef(Path).rtrim('/') + "/" + Entry.Name).str(),
              Entry.IsDirectory && !Entry.IsLink, Depth + 1);
  }

  const Query &Asked;
  std::vector<std::vector<Test>> Alternatives{1};
  unsigned MaxDepth = 100;
  std::vector<Text> Found;
};

} // namespace

static Outcome runFind(const Query &Asked) { return Finder(Asked).run(); }

/// Prints something that is no flag and no library.
static Outcome runUnrelated(const Query &) {
  return Outcome::unknown(Text::Unrelated);
}

Outcome runQuery(const Query &Asked) {
  if (std::optional<Outcome> Result = runFilter(Asked))
    return *Result;
  if (std::optional<Outcome> Result = runTest(Asked))
    return *Result;
  auto *Model =
      llvm::StringSwitch<Outcome (*)(const Query &)>(Asked.Program)
          .Cases({"true", ":", "set", "mkdir", "touch", "rm"}, runTrue)
          .Case("false", runFalse)
          .Case("pwd", runPwd)
          .Case("echo", runEcho)
          .Case("printf", runPrintf)
          .Case("uname", runUname)
          .Case("getconf", runGetconf)
          .Cases({"which", "command"}, runWhich)
          .Case("nvcc", runNvcc)
          .Cases({"pkg-config", "pkgconf"}, runPkgConfig)
          .Case("dirname", runDirname)
          .Case("basename", runBasename)
          .Cases({"realpath", "readlink"}, runRealpath)
          .Case("cat", runCat)
          .Case("ls", runLs)
          .Case("find", runFind)
          .Cases({"git", "date", "hostname", "whoami", "nproc", "python-config",
                  "python3-config", "sdl-config", "sdl2-config", "gsl-config",
                  "xml2-config", "root-config"},
                 runUnrelated)
          .Default(nullptr);
  if (Model)
    return Model(Asked);
  // A variable that is not known may name nvcc.
  if (Asked.Program.contains(Text::UnknownChar) && isDryRun(Asked.Arguments) &&
      mentionsArchs(Text::join(Asked.Arguments, " ").str()))
    return runNvcc(Asked);
  return Outcome::unknown(asksForGpu(Asked.Program)
                              ? Text::AboutGpu
                              : Asked.Input.traits() & Text::AboutGpu);
}

} // namespace cudalint::shell
