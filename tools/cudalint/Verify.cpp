// `cudalint verify`.

#include "LintFlags.h"
#include "VerifyKernels.h"
#include "VerifyPlan.h"
#include "VerifySources.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Verify/Builder.h"
#include "cudalint/Verify/Flags.h"
#include "cudalint/Verify/Report.h"
#include "cudalint/Verify/ScratchDirectory.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace cl = llvm::cl;

static Expected<ExitCode> runVerify();

static Command
    Verify("verify",
           "Prove findings with nvcc and the GPU: flags, sources or kernels",
           runVerify);
static LintFlags Flags(Verify);
static cl::opt<bool>
    TriesAll("all", cl::sub(Verify),
             cl::desc("Try every set of flags, flagged or not"));
static cl::opt<bool> Sources(
    "sources", cl::sub(Verify),
    cl::desc(
        "Compile the project's CUDA files, before and after `port --fix`"));
static cl::opt<bool>
    Kernels("kernels", cl::sub(Verify),
            cl::desc("Run the project's flagged kernels under "
                     "compute-sanitizer, before and after their fixes"));
static cl::list<std::string>
    ArchFlags("arch", cl::sub(Verify), cl::value_desc("FLAGS"),
              cl::desc("Try these nvcc flags, with no project; repeatable"));
static cl::list<std::string>
    NvccPaths("nvcc", cl::sub(Verify), cl::value_desc("PATH"),
              cl::desc("Use this nvcc (default: the one on PATH); repeatable"));
static cl::opt<std::string>
    BuildOnly("build-only", cl::sub(Verify), cl::value_desc("DIR"),
              cl::desc("Compile into DIR, and run nothing"));
static cl::opt<std::string>
    RunOnly("run-only", cl::sub(Verify), cl::value_desc("DIR"),
            cl::desc("Run what --build-only left in DIR"));
static cl::opt<bool> RequireGpu("require-gpu", cl::sub(Verify),
                                cl::desc("Make a missing GPU an error"));
static cl::opt<unsigned> Timeout(
    "timeout", cl::sub(Verify), cl::init(RunnerOptions().TimeLimit.count()),
    cl::value_desc("SECONDS"), cl::desc("The limit for one run (default: 60)"));
static cl::opt<std::string> FormatName("format", cl::sub(Verify),
                                       cl::init("text"),
                                       cl::value_desc("FORMAT"),
                                       cl::desc("text (the default) or json"));

static Error checkFlags(const LintRequest &Request) {
  bool NamesProject =
      TriesAll || Request.Paths != std::vector<std::string>{"."};
  auto Refuse = [](const Twine &Why) { return llvm::createStringError(Why); };
  if (Sources && (TriesAll || !ArchFlags.empty() || !BuildOnly.empty() ||
                  !RunOnly.empty() || RequireGpu || NvccPaths.size() > 1))
    return Refuse("--sources runs one nvcc and no kernel, so it goes with no "
                  "--all, --arch, --build-only, --run-only, "
                  "--require-gpu or second --nvcc");
  if (Kernels &&
      (Sources || TriesAll || !ArchFlags.empty() || !BuildOnly.empty() ||
       !RunOnly.empty() || NvccPaths.size() > 1))
    return Refuse(
        "--kernels builds with one nvcc for the attached GPU, so it goes with "
        "no "
        "--sources, --all, --arch, --build-only, --run-only or second --nvcc");
  if (!ArchFlags.empty() && NamesProject)
    return Refuse("--arch tries flags with no project, so it goes with neither "
                  "a path nor --all");
  if (!RunOnly.empty() && (NamesProject || !ArchFlags.empty() ||
                           !NvccPaths.empty() || !BuildOnly.empty()))
    return Refuse("--run-only builds nothing, so it goes with no path, --all, "
                  "--arch, --nvcc or --build-only");
  if (!BuildOnly.empty() && RequireGpu)
    return Refuse(
        "--build-only runs nothing, so it does not go with --require-gpu");
  for (const auto *Flag : {&BuildOnly, &RunOnly})
    if (Flag->getNumOccurrences() && Flag->empty())
      return flagError(*Flag, Refuse("name a folder"));
  if (Timeout == 0)
    return flagError(Timeout, Refuse("the limit must be at least 1"));
  return Error::success();
}

static Expected<std::vector<InstalledNvcc>> findCompilers() {
  std::vector<std::string> Programs(NvccPaths.begin(), NvccPaths.end());
  if (Programs.empty())
    Programs = {"nvcc"};
  std::vector<InstalledNvcc> Compilers;
  for (StringRef Program : Programs)
    if (Error Failure = findNvcc(Program).moveInto(Compilers.emplace_back()))
      return Failure;
  return Compilers;
}

static Expected<ProbePlan> planArchFlags(ArrayRef<InstalledNvcc> Compilers) {
  ProbePlan Plan;
  for (StringRef Words : ArchFlags) {
    Expected<ArchSet> Archs = parseArchFlags(Words);
    if (!Archs)
      return flagError(ArchFlags, Archs.takeError());
    for (const InstalledNvcc &Nvcc : Compilers)
      Plan.Probes.push_back({{}, *Archs, &Nvcc});
  }
  return Plan;
}

/// The cache holds programs that will be run, so a project's settings have no
/// say in where it is. Empty if there is to be none.
static std::string probeCache(const LintRequest &Request) {
  if (Request.CacheDirectory.empty())
    return "";
  std::string Path = Request.CacheDirectory + "/probes";
  // A home folder that cannot be written, as in many containers, is no error.
  bool IsUsable = !llvm::sys::fs::create_directories(Path) &&
                  llvm::sys::fs::can_write(Path);
  return IsUsable || Request.CacheDirectory != defaultCacheDirectory() ? Path
                                                                       : "";
}

namespace {

class Verifier {
public:
  explicit Verifier(LintRequest Request) : Request(std::move(Request)) {
    NamedGpus = this->Request.Flags.Gpus.value_or(std::vector<Arch>());
    WhyNoGpu = llvm::toString(findAttachedGpus().moveInto(Gpus));
  }

  Expected<ExitCode> run(bool WantsJson) {
    if (RequireGpu && Gpus.empty())
      return flagError(RequireGpu, llvm::createStringError(WhyNoGpu));
    Expected<ScratchDirectory> Scratch = ScratchDirectory::create();
    if (!Scratch)
      return Scratch.takeError();
    Expected<ProbeSet> Set =
        RunOnly.empty() ? build(Scratch->path()) : loadProbes(RunOnly);
    if (!Set)
      return Set.takeError();
    if (!BuildOnly.empty()) {
      if (Error Failure = saveProbes(*Set, BuildOnly))
        return Failure;
      Gpus.clear();
      WhyNoGpu = "`cudalint verify --run-only " + BuildOnly + "` does that";
    }
    auto Results =
        runProbes(*Set, Gpus, {std::chrono::seconds(Timeout), &llvm::errs()});
    if (!Results)
      return Results.takeError();
    llvm::erase_if(NamedGpus, [&](Arch Gpu) {
      return llvm::is_contained(attachedArchs(), Gpu);
    });
    (WantsJson ? printVerificationJson : printVerificationText)(
        {*Set, *Results, Gpus, WhyNoGpu, NamedGpus}, output());
    return exitCodeFor(*Results);
  }

private:
  std::vector<Arch> attachedArchs() const {
    std::set<Arch> Archs;
    for (const AttachedGpu &Gpu : Gpus)
      Archs.insert(Gpu.Capability);
    return {Archs.begin(), Archs.end()};
  }

  Expected<ProbeSet> build(StringRef Scratch) {
    Expected<std::vector<InstalledNvcc>> Compilers = findCompilers();
    if (!Compilers)
      return Compilers.takeError();
    Expected<ProbePlan> Plan =
        ArchFlags.empty()
            ? planProject(Request, {*Compilers, attachedArchs(), TriesAll},
                          NamedGpus)
            : planArchFlags(*Compilers);
    if (!Plan)
      return Plan.takeError();
    std::string Cache = probeCache(Request);
    return buildProbes(*Plan,
                       {.BuildGpus = attachedArchs(),
                        .Directory = Cache.empty() ? Scratch.str() : Cache,
                        .Jobs = Request.Jobs,
                        .Progress = &llvm::errs()});
  }

  static Expected<ExitCode> exitCodeFor(ArrayRef<ProbeResult> Results) {
    for (const ProbeResult &Result : Results)
      if (RequireGpu &&
          Result.Normal.Observed.Result == Outcome::CompiledNotRun)
        return flagError(
            RequireGpu, llvm::createStringError("a probe could not be run: " +
                                                Result.Normal.Observed.Detail));
    return llvm::any_of(Results, std::mem_fn(&ProbeResult::failsAsWritten))
               ? HasFindings
               : Clean;
  }

  LintRequest Request;
  /// By `--gpu` or the settings.
  std::vector<Arch> NamedGpus;
  std::vector<AttachedGpu> Gpus;
  std::string WhyNoGpu;
};

} // namespace

static Expected<ExitCode> runVerify() {
  Expected<bool> WantsJson = isJsonFormat(FormatName);
  if (!WantsJson)
    return flagError(FormatName, WantsJson.takeError());
  Expected<LintRequest> Request = Flags.request();
  if (!Request)
    return Request.takeError();
  if (Error Failure = checkFlags(*Request))
    return Failure;
  if (!Sources && !Kernels)
    return Verifier(std::move(*Request)).run(*WantsJson);
  Expected<std::vector<InstalledNvcc>> Compilers = findCompilers();
  if (!Compilers)
    return Compilers.takeError();
  if (Kernels)
    return verifyKernels(std::move(*Request),
                         {Compilers->front(), std::chrono::seconds(Timeout),
                          RequireGpu, *WantsJson});
  return verifySources(std::move(*Request), Compilers->front(), *WantsJson);
}

} // namespace cudalint
