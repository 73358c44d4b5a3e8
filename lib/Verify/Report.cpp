#include "cudalint/Verify/Report.h"
#include "cudalint/Core/Table.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Verify/Prediction.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/WithColor.h"
#include <set>

namespace cudalint {

namespace json = llvm::json;

static std::string placeOf(const BuiltProbe &Probe) {
  if (Probe.Origin.Path.empty())
    return "--arch";
  return Probe.Origin.Path + ":" + std::to_string(Probe.Origin.Line);
}

static std::string flagsOf(const BuiltProbe &Probe) {
  if (!Probe.Flags.empty())
    return Probe.Flags;
  return Probe.IsLink ? "(no library but the runtime)" : "(none)";
}

/// Whether GPUs that are newer than all its machine code can run a probe. The
/// forced run is evidence only if it needed the PTX that such a GPU would take.
static StringRef laterGpus(const ProbeResult &Result) {
  const BuiltProbe &Probe = *Result.Probe;
  if (Probe.IsLink || Probe.Program.empty() || Probe.Expected.Failure)
    return "-";
  Outcome Forced = Result.ForcedJit ? Result.ForcedJit->Observed.Result
                                    : Outcome::CompiledNotRun;
  ArrayRef<GpuCode> Images = Probe.Expected.Images;
  if (llvm::none_of(Images, std::mem_fn(&GpuCode::isPortable)))
    return Forced == Outcome::NoKernelImage ? "no (no PTX ran)"
                                            : "no (predicted)";
  bool RanPortablePtx =
      hasRun(Forced) && llvm::any_of(Images, [&](const GpuCode &Code) {
        return Code.isPortable() &&
               Code.Target.Number * 10 == Result.ForcedJit->Observed.CudaArch;
      });
  return RanPortablePtx ? "yes (its PTX ran)" : "yes (predicted)";
}

static std::string detailOf(const ProbeResult &Result) {
  std::string Detail = Result.Normal.Observed.Detail;
  if (Result.Probe->LacksLibrary)
    Detail += " (this machine lacks it, so the probe proves nothing)";
  return Detail;
}

namespace {

class TextReport {
public:
  TextReport(const Verification &Whole, raw_ostream &OS)
      : Whole(Whole), OS(OS) {
    for (const BuiltProbe &Probe : Whole.Set.Probes)
      Compilers.emplace(Probe.NvccVersion, Probe.NvccPath);
  }

  void print() {
    if (Whole.Results.empty()) {
      OS << "Nothing to verify: no architecture flag or link was flagged. "
            "--all tries every set of flags.\n";
    } else {
      printMachine();
      printTable();
      printSummary();
    }
    printList("No file was changed. To apply the fixes:",
              Whole.Set.Notes.FixCommands);
    printList("Not tried:", Whole.Set.Notes.Omissions);
    printList("After the fixes, these errors would still stop the project:",
              Whole.Set.Notes.RemainingErrors);
    for (const ProbeResult &Result : Whole.Results)
      if (Result.contradictsPrediction())
        printContradiction(Result);
  }

private:
  void printMachine() {
    for (const auto &[Version, Path] : Compilers)
      OS << "nvcc " << Version.str() << ": " << toPrintable(Path) << '\n';
    for (const AttachedGpu &Gpu : Whole.Gpus)
      OS << llvm::formatv("GPU {0}: {1} ({2}), driver for CUDA {3}\n",
                          Gpu.Ordinal, toPrintable(Gpu.Name),
                          Gpu.Capability.dotted(), Gpu.Driver.str());
    if (Whole.Gpus.empty())
      OS << "Nothing was run: " << toPrintable(Whole.WhyNoGpu) << ".\n";
    OS << '\n';
  }

  std::vector<std::string> headings() const {
    std::vector<std::string> Cells = {"place", "stage"};
    if (Compilers.size() > 1)
      Cells.emplace_back("nvcc");
    if (Whole.Gpus.size() > 1)
      Cells.emplace_back("GPU");
    Cells.insert(Cells.end(), {"predicted", "observed"});
    for (Arch Gpu : Whole.AbsentGpus)
      Cells.push_back(Gpu.dotted() + " (predicted)");
    Cells.insert(Cells.end(), {"later GPUs", "flags"});
    return Cells;
  }

  std::vector<std::string> cellsOf(const ProbeResult &Result) const {
    const BuiltProbe &Probe = *Result.Probe;
    std::vector<std::string> Cells = {placeOf(Probe),
                                      Probe.Origin.stage().str()};
    if (Compilers.size() > 1)
      Cells.push_back(Probe.NvccVersion.str());
    if (Whole.Gpus.size() > 1)
      Cells.push_back(std::to_string(Result.Gpu->Ordinal));
    Cells.emplace_back(outcomeName(Result.Normal.Predicted));
    Cells.push_back(outcomeName(Result.Normal.Observed.Result).str() +
                    (Result.contradictsPrediction() ? " (!)" : ""));
    for (Arch Gpu : Whole.AbsentGpus)
      Cells.emplace_back(outcomeName(predict(Probe, Gpu)));
    Cells.insert(Cells.end(), {laterGpus(Result).str(), flagsOf(Probe)});
    return Cells;
  }

  void printTable() {
    Table Rows(headings());
    for (const ProbeResult &Result : Whole.Results)
      Rows.addRow(cellsOf(Result), detailOf(Result));
    Rows.print(OS);
  }

  void printSummary() {
    size_t Totals[2] = {}, Failures[2] = {};
    for (const ProbeResult &Result : Whole.Results) {
      bool IsFixed = Result.Probe->Origin.IsFixed;
      ++Totals[IsFixed];
      Failures[IsFixed] += isFailure(Result.Normal.Observed.Result);
    }
    OS << "\nAs written, " << Failures[0] << " of "
       << countOf(Totals[0], "probe") << " failed";
    if (Totals[1])
      OS << "; after the fixes, " << Failures[1] << " of " << Totals[1];
    OS << ".\nThe probes are cudalint's sample kernels and programs, not the "
          "project's code.\n";
  }

  void printList(StringRef Title, ArrayRef<std::string> Items) {
    if (!Items.empty())
      OS << '\n' << Title << '\n';
    for (const std::string &Item : Items)
      OS << "  " << toPrintable(Item) << '\n';
  }

  void printContradiction(const ProbeResult &Result) {
    bool IsForced = !Result.Normal.disagrees();
    const Comparison &Wrong = IsForced ? *Result.ForcedJit : Result.Normal;
    OS << '\n';
    llvm::WithColor(OS, raw_ostream::RED, /*Bold=*/true)
        << "WRONG PREDICTION, which is a bug in cudalint:";
    OS << llvm::formatv(
        " with nvcc {0}, '{1}' was predicted as {2}{3}, and observed as {4}. "
        "Please report it with this output.\n",
        Result.Probe->NvccVersion.str(), toPrintable(flagsOf(*Result.Probe)),
        outcomeName(Wrong.Predicted),
        IsForced ? " under CUDA_FORCE_PTX_JIT" : "",
        outcomeName(Wrong.Observed.Result));
  }

  const Verification &Whole;
  raw_ostream &OS;
  std::set<std::pair<CudaVersion, std::string>> Compilers;
};

} // namespace

void printVerificationText(const Verification &Whole, raw_ostream &OS) {
  TextReport(Whole, OS).print();
}

static void writeComparison(json::OStream &Json, const Comparison &Both) {
  Json.attribute("predicted", outcomeName(Both.Predicted));
  Json.attribute("observed", outcomeName(Both.Observed.Result));
}

static void writeResult(json::OStream &Json, const ProbeResult &Result,
                        ArrayRef<Arch> AbsentGpus) {
  const BuiltProbe &Probe = *Result.Probe;
  unsigned CudaArch = Result.Normal.Observed.CudaArch;
  Json.attribute("path", toValidUtf8(Probe.Origin.Path));
  Json.attribute("line", Probe.Origin.Line);
  Json.attribute("flags", Probe.Flags);
  Json.attribute("stage", Probe.Origin.stage());
  writeComparison(Json, Result.Normal);
  Json.attribute("detail", toValidUtf8(detailOf(Result)));
  Json.attribute("kind", Probe.IsLink ? "link" : "arch");
  Json.attribute("nvcc", Probe.NvccVersion.str());
  Json.attribute("gpu", Result.Gpu ? json::Value(Result.Gpu->Ordinal)
                                   : json::Value(nullptr));
  Json.attribute("cuda_arch",
                 CudaArch ? json::Value(CudaArch) : json::Value(nullptr));
  Json.attribute("contradicted", Result.contradictsPrediction());
  if (Result.ForcedJit)
    Json.attributeObject("forced_jit",
                         [&] { writeComparison(Json, *Result.ForcedJit); });
  else
    Json.attribute("forced_jit", nullptr);
  Json.attributeObject("predicted_only", [&] {
    for (Arch Gpu : AbsentGpus)
      Json.attribute(Gpu.dotted(), outcomeName(predict(Probe, Gpu)));
  });
}

void printVerificationJson(const Verification &Whole, raw_ostream &OS) {
  json::OStream Json(OS, /*IndentSize=*/2);
  Json.object([&] {
    Json.attribute("version", 1);
    Json.attributeArray("gpus", [&] {
      for (const AttachedGpu &Gpu : Whole.Gpus)
        Json.value(json::Object{{"index", Gpu.Ordinal},
                                {"name", toValidUtf8(Gpu.Name)},
                                {"capability", Gpu.Capability.dotted()},
                                {"driver", Gpu.Driver.str()}});
    });
    Json.attributeArray("probes", [&] {
      for (const ProbeResult &Result : Whole.Results)
        Json.object([&] { writeResult(Json, Result, Whole.AbsentGpus); });
    });
    Json.attribute("fix_commands", Whole.Set.Notes.FixCommands);
    Json.attribute("not_tried", Whole.Set.Notes.Omissions);
    Json.attribute("remaining_errors", Whole.Set.Notes.RemainingErrors);
  });
  OS << '\n';
}

} // namespace cudalint
