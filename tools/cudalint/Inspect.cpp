// `cudalint inspect`.

#include "LintFlags.h"
#include "MachineFlags.h"
#include "cudalint/Binary/Report.h"

namespace cudalint {

namespace cl = llvm::cl;

static Expected<ExitCode> runInspect();

static Command
    Inspect("inspect",
            "List the GPU code in built files, and the GPUs that run it",
            runInspect);
static cl::list<std::string> Paths(cl::Positional, cl::sub(Inspect),
                                   cl::desc("FILE..."));
static cl::list<std::string> GpuNames(
    "gpu", cl::sub(Inspect), cl::CommaSeparated, cl::value_desc("LIST"),
    cl::desc("The GPUs that must run it: 8.6, sm_90, \"RTX 3090\", native"));
static cl::opt<std::string> FormatName("format", cl::sub(Inspect),
                                       cl::init("text"),
                                       cl::value_desc("FORMAT"),
                                       cl::desc("text (the default) or json"));

static Expected<ExitCode> runInspect() {
  if (Paths.empty())
    return llvm::createStringError(
        "name a built file to inspect: an executable, a library or an object");
  Expected<bool> WantsJson = isJsonFormat(FormatName);
  if (!WantsJson)
    return flagError(FormatName, WantsJson.takeError());
  Expected<std::vector<Arch>> Gpus = parseGpusOrNative(GpuNames);
  if (!Gpus)
    return flagError(GpuNames, Gpus.takeError());

  std::vector<InspectedFile> Files;
  Error Failures = Error::success();
  for (const std::string &Path : Paths) {
    if (Expected<BinaryFile> Contents = readBinaryFile(Path))
      Files.push_back(inspect(Path, std::move(*Contents), *Gpus));
    else
      Failures = llvm::joinErrors(
          std::move(Failures),
          llvm::createStringError(Path + ": " +
                                  llvm::toString(Contents.takeError())));
  }
  (*WantsJson ? printInspectionJson : printInspectionText)(Files, *Gpus,
                                                           output());
  if (Failures)
    return Failures;
  bool IsClean = llvm::all_of(Files, [](const InspectedFile &File) {
    return File.Errors.empty() && File.Warnings.empty();
  });
  return IsClean ? Clean : HasFindings;
}

} // namespace cudalint
