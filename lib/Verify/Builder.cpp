#include "cudalint/Verify/Builder.h"
#include "Process.h"
#include "ProgressLine.h"
#include "cudalint/Core/EmbeddedFile.h"
#include "cudalint/Core/WriteFile.h"
#include "cudalint/Verify/Flags.h"
#include "cudalint/Verify/Prediction.h"
#include "cudalint/Verify/ScratchDirectory.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/SHA256.h"
#include "llvm/Support/ThreadPool.h"
#include <map>

namespace cudalint {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

ArrayRef<EmbeddedFile> probeSources();

namespace {

/// One run of nvcc. Probes with the same flags share it.
struct Job {
  const InstalledNvcc *Nvcc = nullptr;
  StringRef SourceName;
  std::string Source;
  /// Those that are being tried.
  std::vector<std::string> Flags;
  /// Those that only let the program be built and started.
  std::vector<std::string> SupportFlags;

  Outcome Status = Outcome::CompiledNotRun;
  std::string Detail;
  /// What kept nvcc from giving an answer.
  std::string Trouble;
};

} // namespace

static Job sampleJob(const InstalledNvcc &Nvcc,
                     std::vector<std::string> Flags) {
  return {&Nvcc, "samples.cu", findEmbedded(probeSources(), "samples.cu").str(),
          std::move(Flags)};
}

static std::string linkSource(const LinkTrial &Trial) {
  std::string Source;
  for (const auto &Row :
       parseTable(findEmbedded(probeSources(), "link-calls.txt")))
    if (Row[0] == Trial.Used->LinkName)
      Source = llvm::formatv("#define FUNCTION {0}\n#define PARAMETERS {1}\n"
                             "#define ARGUMENTS {2}\n"
                             "#define LOOKS_UP_BY_NAME {3}\n",
                             Row[1], Row[2], Row[3], int(Trial.LooksUpByName));
  return Source + findEmbedded(probeSources(), "link.cpp.in").str();
}

/// Where the toolkit's shared libraries are. Its path does not tell, since
/// nvcc may be a script that starts the real one.
static std::vector<std::string> libraryFolders(const InstalledNvcc &Nvcc) {
  ProcessResult Steps = runProcess({Nvcc.Path, "--dryrun", "probe.o"}, {},
                                   std::chrono::seconds(30));
  StringRef Options =
      StringRef(Steps.Output).split(" LIBRARIES=").second.split('\n').first;
  std::vector<std::string> Folders;
  for (StringRef Option : llvm::split(Options, '"'))
    if (Option.consume_front("-L") && path::filename(Option) != "stubs")
      Folders.push_back(Option.str());
  return Folders;
}

static Job linkJob(const InstalledNvcc &Nvcc, const LinkTrial &Trial) {
  Job Result{&Nvcc, "link.cpp", linkSource(Trial), linkArguments(Trial)};
  // The rules assume --as-needed, which is the default on many systems.
  Result.SupportFlags = {"-Xlinker=--as-needed", "-ldl"};
  for (const std::string &Folder : libraryFolders(Nvcc))
    Result.SupportFlags.push_back("-Xlinker=-rpath=" + Folder);
  return Result;
}

/// Names the program after all that it depends on.
static std::string programName(const Job &Work, ArrayRef<Arch> BuildGpus) {
  constexpr size_t NameBytes = 12;
  std::vector<std::string> Inputs = {
      Work.Nvcc->Path, Work.Nvcc->Banner, Work.Source,
      llvm::sys::Process::GetEnv("NVCC_CCBIN").value_or("")};
  llvm::append_range(Inputs, Work.Flags);
  llvm::append_range(Inputs, Work.SupportFlags);
  if (llvm::is_contained(Work.Flags, "-arch=native"))
    for (Arch Gpu : BuildGpus)
      Inputs.push_back(Gpu.str());
  auto Hash =
      llvm::SHA256::hash(llvm::arrayRefFromStringRef(llvm::join(Inputs, "\n")));
  return "probe-" + llvm::toHex(ArrayRef(Hash).take_front(NameBytes), true);
}

/// The line of nvcc's output that gives the cause.
static std::string causeIn(StringRef Output) {
  for (StringRef Mark :
       {"undefined reference", "cannot find -l", "fatal", "error"})
    for (StringRef Line : llvm::split(Output, '\n'))
      if (size_t At = Line.find(Mark); At != StringRef::npos)
        // The linker begins its lines with the names of temporary files.
        return Line.substr(Mark.contains(' ') ? At : 0).trim().str();
  return Output.trim().rsplit('\n').first.str();
}

/// An empty \p Destination discards the program.
static Error compile(Job &Work, StringRef Destination,
                     std::chrono::seconds TimeLimit) {
  Expected<ScratchDirectory> Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  std::string Source = Scratch->path() + "/" + Work.SourceName.str();
  std::string Program = Scratch->path() + "/probe";
  if (Error Problem = writeFile(Source, Work.Source))
    return Problem;

  std::vector<std::string> Command = {Work.Nvcc->Path, Source, "-o", Program};
  llvm::append_range(Command, Work.SupportFlags);
  llvm::append_range(Command, Work.Flags);
  ProcessResult Result = runProcess(Command,
                                    {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
                                     "LC_ALL=C", "TMPDIR=" + Scratch->path()},
                                    TimeLimit);
  if (Result.TimedOut) {
    Work.Status = Outcome::TimedOut;
    Work.Detail = llvm::formatv("nvcc took more than {0} s", TimeLimit.count());
  } else if (Result.Status != 0) {
    Work.Status = Outcome::Rejected;
    Work.Detail = causeIn(Result.Output);
  } else if (!Destination.empty()) {
    return copyProgram(Program, Destination);
  }
  return Error::success();
}

namespace {

class ProbeBuilder {
public:
  explicit ProbeBuilder(const BuilderOptions &Options) : Options(Options) {}

  Expected<ProbeSet> build(const ProbePlan &Plan) {
    Set = {Options.Directory, {}, Plan.Notes};
    for (const Probe &Each : Plan.Probes)
      if (Error Problem = add(Each))
        return Problem;
    if (Error Problem = runJobs())
      return Problem;
    for (BuiltProbe &Built : Set.Probes)
      if (Error Problem = takeResult(Built))
        return Problem;
    return std::move(Set);
  }

private:
  Error add(const Probe &Each) {
    const InstalledNvcc &Nvcc = *Each.Nvcc;
    if (const auto *Trial = std::get_if<LinkTrial>(&Each.Subject)) {
      add(Each, linkJob(Nvcc, *Trial), expect(*Trial));
      return Error::success();
    }
    const auto &Archs = std::get<ArchSet>(Each.Subject);
    auto Flags = archArguments(Archs, Nvcc.toolkit());
    if (!Flags)
      return Flags.takeError();
    add(Each, sampleJob(Nvcc, std::move(*Flags)),
        expect(Archs, Nvcc.toolkit(), Options.BuildGpus));
    return Error::success();
  }

  void add(const Probe &Each, Job Work, Expectation Expected) {
    std::string Program = programName(Work, Options.BuildGpus);
    Set.Probes.push_back({Each.Origin,
                          std::holds_alternative<LinkTrial>(Each.Subject),
                          llvm::join(Work.Flags, " "), Work.Nvcc->Path,
                          Work.Nvcc->Version, std::move(Expected), Program});
    Jobs.try_emplace(Program, std::move(Work));
  }

  Error runJobs() {
    if (std::error_code Problem = fs::create_directories(Options.Directory))
      return llvm::createFileError(Options.Directory, Problem);
    std::map<std::string, Job *> Pending;
    for (auto &[Name, Work] : Jobs)
      if (std::string Path = Options.Directory + "/" + Name;
          !fs::can_execute(Path))
        Pending[Path] = &Work;

    ProgressLine Progress(Options.Progress, "compiling", Pending.size());
    llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Options.Jobs));
    for (const auto &Entry : Pending)
      Pool.async([&] {
        auto [Path, Work] = Entry;
        Work->Trouble = llvm::toString(compile(*Work, Path, Options.TimeLimit));
        Progress.advance();
      });
    Pool.wait();
    return Error::success();
  }

  Error takeResult(BuiltProbe &Built) {
    const Job &Work = Jobs.at(Built.Program);
    if (!Work.Trouble.empty())
      return llvm::createStringError(Work.Trouble);
    Built.Status = Work.Status;
    Built.Detail = Work.Detail;
    Built.LacksLibrary =
        Built.IsLink && StringRef(Work.Detail).starts_with("cannot find -l");
    if (Built.Status != Outcome::CompiledNotRun)
      Built.Program.clear();
    if (Built.Status == Outcome::Rejected &&
        Built.Expected.Failure != Outcome::Rejected)
      return requireWorking(*Work.Nvcc);
    return Error::success();
  }

  /// A toolkit that does not suit its host compiler rejects all flags alike,
  /// which is neither the project's fault nor the prediction's.
  Error requireWorking(const InstalledNvcc &Nvcc) {
    if (llvm::is_contained(Working, &Nvcc))
      return Error::success();
    Job Plain = sampleJob(Nvcc, {});
    if (Error Problem = compile(Plain, "", Options.TimeLimit))
      return Problem;
    if (Plain.Status == Outcome::Rejected)
      return llvm::createStringError(
          "'" + Nvcc.Path + "' cannot build the samples even with no flags: " +
          Plain.Detail + " (NVCC_CCBIN chooses its host compiler)");
    Working.push_back(&Nvcc);
    return Error::success();
  }

  const BuilderOptions &Options;
  ProbeSet Set;
  /// By the program's name.
  std::map<std::string, Job> Jobs;
  std::vector<const InstalledNvcc *> Working;
};

} // namespace

Expected<ProbeSet> buildProbes(const ProbePlan &Plan,
                               const BuilderOptions &Options) {
  return ProbeBuilder(Options).build(Plan);
}

} // namespace cudalint
