#include "cudalint/Verify/Probe.h"

namespace cudalint {

static constexpr std::pair<Outcome, llvm::StringLiteral> OutcomeNames[] = {
    {Outcome::Runs, "runs"},
    {Outcome::RunsJit, "runs-jit"},
    {Outcome::NoKernelImage, "no-kernel-image"},
    {Outcome::Rejected, "rejected"},
    {Outcome::WrongResult, "wrong-result"},
    {Outcome::DriverTooOld, "driver-too-old"},
    {Outcome::TimedOut, "timed-out"},
    {Outcome::CompiledNotRun, "compiled-not-run"},
};

StringRef outcomeName(Outcome Result) {
  for (const auto &[Each, Name] : OutcomeNames)
    if (Each == Result)
      return Name;
  llvm_unreachable("every outcome has a name");
}

std::optional<Outcome> parseOutcome(StringRef Name) {
  for (const auto &[Result, Each] : OutcomeNames)
    if (Each == Name)
      return Result;
  return std::nullopt;
}

bool hasRun(Outcome Result) {
  return Result == Outcome::Runs || Result == Outcome::RunsJit;
}

bool isFailure(Outcome Result) {
  return !hasRun(Result) && Result != Outcome::CompiledNotRun;
}

} // namespace cudalint
