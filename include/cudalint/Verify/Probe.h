// A probe is a sample program, built with a project's flags and then run.

#ifndef CUDALINT_VERIFY_PROBE_H
#define CUDALINT_VERIFY_PROBE_H

#include "cudalint/Cuda/CompilerArguments.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Verify/Machine.h"
#include <variant>

namespace cudalint {

enum class Outcome {
  Runs,
  RunsJit,
  NoKernelImage,
  Rejected,
  WrongResult,
  DriverTooOld,
  TimedOut,
  CompiledNotRun,
};

StringRef outcomeName(Outcome Result);
std::optional<Outcome> parseOutcome(StringRef Name);
bool hasRun(Outcome Result);
bool isFailure(Outcome Result);

/// Whose flags a probe tries.
struct ProbeOrigin {
  /// As it is to be shown; empty for flags from the command line.
  std::string Path;
  unsigned Line = 0;
  /// The flags are those after cudalint's fixes.
  bool IsFixed = false;

  StringRef stage() const { return IsFixed ? "fixed" : "as-written"; }
};

/// A program that uses one library, linked as some target is.
struct LinkTrial {
  const CudaLibrary *Used = nullptr;
  /// It finds the library's function with `dlsym`.
  bool LooksUpByName = false;
  /// Those that are no CUDA libraries are ignored.
  std::vector<LinkedLibrary> Libraries;
  bool LinksRuntime = false;
};

struct Probe {
  ProbeOrigin Origin;
  std::variant<ArchSet, LinkTrial> Subject;
  const InstalledNvcc *Nvcc = nullptr;
};

/// What the reader of the results must know.
struct PlanNotes {
  /// The commands that would give the fixed flags.
  std::vector<std::string> FixCommands;
  /// What was not tried, and why.
  std::vector<std::string> Omissions;
  /// The errors that stop the project's own build even after the fixes.
  std::vector<std::string> RemainingErrors;
};

struct ProbePlan {
  std::vector<Probe> Probes;
  PlanNotes Notes;
};

/// What cudalint holds true of a probe before it is built.
struct Expectation {
  /// Set if it fails whatever the GPU.
  std::optional<Outcome> Failure;
  /// The GPU code that it holds.
  std::vector<GpuCode> Images;
};

/// A probe after nvcc has had it.
struct BuiltProbe {
  ProbeOrigin Origin;
  bool IsLink = false;
  /// As they were passed, separated by blanks.
  std::string Flags;
  std::string NvccPath;
  CudaVersion NvccVersion;
  Expectation Expected;

  /// The program's file name; empty if the build failed.
  std::string Program;
  /// CompiledNotRun, Rejected or TimedOut.
  Outcome Status = Outcome::CompiledNotRun;
  /// nvcc's words.
  std::string Detail;
  /// It failed for want of an installed library, which proves nothing.
  bool LacksLibrary = false;
};

/// All that running needs, so that another machine can do it.
struct ProbeSet {
  /// Holds the programs.
  std::string Directory;
  std::vector<BuiltProbe> Probes;
  PlanNotes Notes;
};

} // namespace cudalint

#endif
