#include "cudalint/Verify/Runner.h"
#include "Process.h"
#include "ProgressLine.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Verify/Prediction.h"
#include "cudalint/Verify/ScratchDirectory.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

namespace cudalint {
namespace {

/// The values of cudaError_t that tell outcomes apart.
enum CudaError {
  InsufficientDriver = 35,
  /// What NoKernelImage was before CUDA 10.1.
  OldNoKernelImage = 48,
  NoKernelImage = 209,
  InvalidPtx = 218,
  UnsupportedPtxVersion = 222,
  JitDisabled = 223,
  FirstKernelFault = 700,
  LastKernelFault = 719,
};

/// What a probe printed; samples.cu gives the form.
struct ProbeOutput {
  ProcessResult Process;
  unsigned CudaArch = 0;
  std::vector<std::string> Right;
  std::vector<std::string> Wrong;
  int ErrorCode = 0;
  std::string ErrorText;
};

enum class JitMode { Disabled, Allowed, Forced };

} // namespace

static ProbeOutput parseOutput(ProcessResult Process) {
  ProbeOutput Output{std::move(Process)};
  for (StringRef Line : llvm::split(Output.Process.Output, '\n')) {
    auto [Key, Value] = Line.split(' ');
    if (Key == "arch")
      llvm::to_integer(Value, Output.CudaArch);
    else if (Key == "right")
      Output.Right.push_back(Value.str());
    else if (Key == "wrong")
      Output.Wrong.push_back(Value.str());
    else if (Key == "error" && !Value.consumeInteger(10, Output.ErrorCode))
      Output.ErrorText = Value.trim();
  }
  return Output;
}

static Outcome outcomeOfError(int Code) {
  if (Code == NoKernelImage || Code == OldNoKernelImage)
    return Outcome::NoKernelImage;
  if (Code == InsufficientDriver || Code == UnsupportedPtxVersion)
    return Outcome::DriverTooOld;
  if (Code == InvalidPtx ||
      (Code >= FirstKernelFault && Code <= LastKernelFault))
    return Outcome::WrongResult;
  // A GPU that is busy or full says nothing about the flags.
  return Outcome::CompiledNotRun;
}

static Observation interpret(const ProbeOutput &Output, JitMode Mode) {
  auto Observe = [&](Outcome Result, const Twine &Detail) {
    return Observation{Result, Output.CudaArch, Detail.str()};
  };
  if (Output.Process.TimedOut)
    return Observe(Outcome::TimedOut, "the probe did not end in time");
  if (!Output.Wrong.empty())
    return Observe(Outcome::WrongResult, listOf(Output.Wrong) + " failed");
  if (Output.ErrorCode)
    return Observe(outcomeOfError(Output.ErrorCode),
                   "CUDA error " + Twine(Output.ErrorCode) + ": " +
                       Output.ErrorText);
  if (Output.Process.Status != 0 || Output.Right.empty())
    return Observe(
        Outcome::CompiledNotRun,
        "the probe ended with no result: " +
            StringRef(Output.Process.Output).trim().split('\n').first);
  std::string Detail = "checked " + llvm::join(Output.Right, ", ");
  if (Output.CudaArch)
    Detail = llvm::formatv("__CUDA_ARCH__ {0}; {1}", Output.CudaArch, Detail);
  return Observe(Mode == JitMode::Disabled ? Outcome::Runs : Outcome::RunsJit,
                 Detail);
}

namespace {

/// Runs one probe at a time, since a GPU may admit only one process.
class ProbeRunner {
public:
  ProbeRunner(StringRef Directory, StringRef JitCaches,
              const RunnerOptions &Options)
      : Directory(Directory), JitCaches(JitCaches), Options(Options) {}

  ProbeResult run(const BuiltProbe &Probe, const AttachedGpu &Gpu) {
    ProbeResult Result{&Probe, &Gpu};
    Result.Normal = {predict(Probe, Gpu), {Probe.Status, 0, Probe.Detail}};
    if (Probe.Program.empty())
      return Result;
    Result.Normal.Observed = observe(Probe, Gpu, JitMode::Disabled);
    if (!Probe.IsLink && hasRun(Result.Normal.Observed.Result))
      Result.ForcedJit = {predict(Probe, Gpu, /*ForcesJit=*/true),
                          observe(Probe, Gpu, JitMode::Forced)};
    return Result;
  }

private:
  /// JIT is first forbidden, to see whether the program needs it.
  Observation observe(const BuiltProbe &Probe, const AttachedGpu &Gpu,
                      JitMode Mode) {
    std::tuple Key(Probe.Program, Gpu.Ordinal, Mode);
    if (auto Found = Seen.find(Key); Found != Seen.end())
      return Found->second;
    ProbeOutput Output = launch(Probe, Gpu, Mode);
    if (Output.ErrorCode == JitDisabled && Mode == JitMode::Disabled) {
      Mode = JitMode::Allowed;
      Output = launch(Probe, Gpu, Mode);
    }
    return Seen[Key] = interpret(Output, Mode);
  }

  ProbeOutput launch(const BuiltProbe &Probe, const AttachedGpu &Gpu,
                     JitMode Mode) {
    // The driver takes code from its cache even where JIT is forbidden, so
    // every launch gets an empty one.
    std::vector<std::string> Environment = {
        ("CUDA_CACHE_PATH=" + JitCaches + "/" + Twine(++Launches)).str(),
        "CUDA_FORCE_JIT", "CUDA_DISABLE_JIT",
        Mode == JitMode::Forced ? "CUDA_FORCE_PTX_JIT=1" : "CUDA_FORCE_PTX_JIT",
        Mode == JitMode::Disabled ? "CUDA_DISABLE_PTX_JIT=1"
                                  : "CUDA_DISABLE_PTX_JIT"};
    return parseOutput(runProcess(
        {(Directory + "/" + Probe.Program).str(), std::to_string(Gpu.Ordinal)},
        Environment, Options.TimeLimit));
  }

  StringRef Directory;
  StringRef JitCaches;
  const RunnerOptions &Options;
  unsigned Launches = 0;
  std::map<std::tuple<std::string, unsigned, JitMode>, Observation> Seen;
};

} // namespace

bool Comparison::disagrees() const {
  if (Observed.Result == Outcome::CompiledNotRun)
    return Predicted == Outcome::Rejected;
  return Observed.Result != Outcome::TimedOut && Observed.Result != Predicted;
}

bool ProbeResult::contradictsPrediction() const {
  return !Probe->LacksLibrary &&
         (Normal.disagrees() || (ForcedJit && ForcedJit->disagrees()));
}

bool ProbeResult::failsAsWritten() const {
  return !Probe->Origin.IsFixed && isFailure(Normal.Observed.Result);
}

Expected<std::vector<ProbeResult>> runProbes(const ProbeSet &Set,
                                             ArrayRef<AttachedGpu> Gpus,
                                             const RunnerOptions &Options) {
  Expected<ScratchDirectory> JitCaches = ScratchDirectory::create();
  if (!JitCaches)
    return JitCaches.takeError();
  ProbeRunner Runner(Set.Directory, JitCaches->path(), Options);
  ProgressLine Progress(Options.Progress, "running",
                        Set.Probes.size() * Gpus.size());
  std::vector<ProbeResult> Results;
  for (const BuiltProbe &Probe : Set.Probes) {
    if (Gpus.empty())
      Results.push_back(
          {&Probe,
           nullptr,
           {predictWithoutGpu(Probe), {Probe.Status, 0, Probe.Detail}}});
    for (const AttachedGpu &Gpu : Gpus) {
      Results.push_back(Runner.run(Probe, Gpu));
      Progress.advance();
    }
  }
  return Results;
}

} // namespace cudalint
