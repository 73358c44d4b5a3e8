#include "cudalint/Verify/Prediction.h"

namespace cudalint {

using Meaning = ArchFlag::Meaning;
using Syntax = ArchFlag::Syntax;

/// Whether nvcc makes \p Code from the PTX for \p Virtual.
static bool canGenerate(const Toolkit &Nvcc, Arch Virtual,
                        const GpuCode &Code) {
  if (Code.IsPtx || Virtual.Suffix == 'a')
    return Code.Target == Virtual;
  if (Code.Target.Suffix == 'f' && Code.Target.major() != Virtual.major() &&
      !Nvcc.isAtLeast(13, 1))
    return false;
  return GpuCode{Virtual, /*IsPtx=*/true}.runsOn(Code.Target);
}

static bool acceptsLiteral(const Toolkit &Nvcc, const ArchFlag &Flag) {
  if (!llvm::all_of(Flag.Names, [&](const ArchName &Name) {
        return Name.Value && Nvcc.accepts(*Name.Value);
      }))
    return false;
  if (Flag.Form == Syntax::ArchOption || Flag.Form == Syntax::CMakeList)
    return true;
  const ArchName &Virtual = Flag.Names.front();
  return Virtual.Spelling.str().starts_with("compute_") &&
         llvm::all_of(Flag.Images, [&](const GpuCode &Code) {
           return canGenerate(Nvcc, *Virtual.Value, Code);
         });
}

static bool accepts(const Toolkit &Nvcc, const ArchFlag &Flag) {
  if (Flag.Kind == Meaning::All || Flag.Kind == Meaning::AllMajor)
    return Nvcc.hasAllMajor();
  if (Flag.Kind == Meaning::Native)
    return Nvcc.hasNative();
  return !Flag.isLiteral() || acceptsLiteral(Nvcc, Flag);
}

/// nvcc takes `sm_100` and `sm_100f` for the same code, built twice.
static bool repeatsFamilyCode(ArrayRef<GpuCode> Images) {
  return llvm::any_of(Images, [&](const GpuCode &Code) {
    return !Code.IsPtx && Code.Target.Suffix == 'f' &&
           llvm::is_contained(Images, GpuCode{Code.Target.plain(), false});
  });
}

/// Spells out `-arch=native`: machine code for the GPUs at hand, and no PTX.
static ArchSet resolveNative(const ArchSet &Archs, ArrayRef<Arch> BuildGpus) {
  ArchSet Result;
  for (const ArchFlag &Flag : Archs.Flags) {
    Result.Flags.push_back(Flag);
    if (Flag.Kind != Meaning::Native)
      continue;
    if (BuildGpus.empty())
      Result.Flags.push_back(ArchFlag::compilerDefault());
    for (Arch Gpu : BuildGpus)
      Result.Flags.push_back(
          ArchFlag::fromCMakeElement(Text(Gpu.str() + "-real")));
  }
  return Result;
}

Expectation expect(const ArchSet &Archs, const Toolkit &Nvcc,
                   ArrayRef<Arch> BuildGpus) {
  ArchSet Resolved = resolveNative(Archs, BuildGpus);
  std::vector<GpuCode> Images = Resolved.images(Nvcc);
  auto IsAccepted = [&](const ArchFlag &Flag) { return accepts(Nvcc, Flag); };
  // Before CUDA 12.8, nvcc checks even an -arch that a later one overrides.
  if (!llvm::all_of(Resolved.Flags, IsAccepted) || repeatsFamilyCode(Images) ||
      (!Nvcc.isAtLeast(12, 8) && !llvm::all_of(Archs.Overridden, IsAccepted)))
    return {Outcome::Rejected};
  return {std::nullopt, std::move(Images)};
}

Expectation expect(const LinkTrial &Trial) {
  bool IsThere = llvm::any_of(Trial.Libraries, [&](const LinkedLibrary &Each) {
    return libraryNamed(Each.Name) == Trial.Used &&
           (Each.IsAlwaysKept || !Trial.LooksUpByName);
  });
  if (Trial.LooksUpByName)
    return IsThere ? Expectation() : Expectation{Outcome::WrongResult};
  IsThere |= Trial.LinksRuntime && Trial.Used == &runtimeLibrary();
  return IsThere ? Expectation() : Expectation{Outcome::Rejected};
}

static Outcome predictFrom(const BuiltProbe &Probe, ArrayRef<GpuCode> Images,
                           Arch Gpu) {
  if (Probe.Expected.Failure || Probe.IsLink)
    return Probe.Expected.Failure.value_or(Outcome::Runs);
  switch (coverage(Images, Gpu)) {
  case Coverage::None:
    return Outcome::NoKernelImage;
  case Coverage::ThroughPtx:
    return Outcome::RunsJit;
  case Coverage::Native:
    return Outcome::Runs;
  }
  llvm_unreachable("every coverage is handled");
}

Outcome predict(const BuiltProbe &Probe, Arch Gpu) {
  return predictFrom(Probe, Probe.Expected.Images, Gpu);
}

Outcome predict(const BuiltProbe &Probe, const AttachedGpu &Gpu,
                bool ForcesJit) {
  std::vector<GpuCode> Images = Probe.Expected.Images;
  if (ForcesJit)
    llvm::erase_if(Images, [](const GpuCode &Code) { return !Code.IsPtx; });
  Outcome Result = predictFrom(Probe, Images, Gpu.Capability);
  if (Probe.Expected.Failure || Probe.IsLink)
    return Result;
  // A driver runs the machine code of its whole major release, but compiles no
  // PTX from a toolkit that is newer than itself.
  if (Gpu.Driver.Major < Probe.NvccVersion.Major ||
      (Result == Outcome::RunsJit && Gpu.Driver < Probe.NvccVersion))
    return Outcome::DriverTooOld;
  return Result;
}

Outcome predictWithoutGpu(const BuiltProbe &Probe) {
  return Probe.Expected.Failure == Outcome::Rejected ? Outcome::Rejected
                                                     : Outcome::CompiledNotRun;
}

} // namespace cudalint
