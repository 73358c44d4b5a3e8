#include "LintFlags.h"
#include "MachineFlags.h"
#include "cudalint/Core/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"

namespace cudalint {

namespace cl = llvm::cl;

LintFlags::LintFlags(Command &Owner, Purpose For)
    : Paths(cl::Positional, cl::sub(Owner), cl::desc("[PATH...]")),
      Select("select", cl::sub(Owner), cl::CommaSeparated,
             cl::value_desc("GLOBS"), cl::desc("Run only these rules")),
      ExtendSelect("extend-select", cl::sub(Owner), cl::CommaSeparated,
                   cl::value_desc("GLOBS"), cl::desc("Run these rules too")),
      Ignore("ignore", cl::sub(Owner), cl::CommaSeparated,
             cl::value_desc("GLOBS"), cl::desc("Do not run these rules")),
      Exclude("exclude", cl::sub(Owner), cl::CommaSeparated,
              cl::value_desc("GLOBS"), cl::desc("Leave out these paths too")),
      Config("config", cl::sub(Owner), cl::value_desc("FILE"),
             cl::desc("Use these settings in place of every .cudalint.yaml")),
      CudaVersion(
          "cuda-version", cl::sub(Owner), cl::value_desc("V[-V]|native"),
          cl::desc("The toolkits that must build it (default: the newest)")),
      TorchVersion(
          "torch-version", cl::sub(Owner), cl::value_desc("V|native"),
          cl::desc("The PyTorch that must build it (default: the newest)")),
      Gpus("gpu", cl::sub(Owner), cl::CommaSeparated, cl::value_desc("LIST"),
           cl::desc(
               "The GPUs that must run it: 8.6, sm_90, \"RTX 3090\", native")),
      Variables("D", cl::sub(Owner), cl::Prefix, cl::value_desc("NAME=VALUE"),
                cl::desc("Set a Make or CMake variable")),
      BuildDirectory("p", cl::sub(Owner), cl::value_desc("BUILD_DIR"),
                     cl::desc("Read the compile_commands.json there")),
      Jobs("j", cl::sub(Owner), cl::Prefix, cl::value_desc("N"),
           cl::desc("Worker processes (default: one a core)")),
      NoCache("no-cache", cl::sub(Owner),
              cl::desc("Neither read nor write the cache")),
      CacheDirectory(
          "cache-dir", cl::sub(Owner), cl::value_desc("DIR"),
          cl::desc("Keep the cache there (default: ~/.cache/cudalint)")) {
  auto Hide = [](auto &...Flag) {
    (Flag.setHiddenFlag(cl::ReallyHidden), ...);
  };
  if (For == Purpose::ReadingBuilds)
    Hide(Select, ExtendSelect, Ignore, TorchVersion, Gpus, Jobs, NoCache,
         CacheDirectory);
}

Error flagError(const cl::Option &Flag, Error Failure) {
  return llvm::createStringError(spell(Flag) + ": " +
                                 llvm::toString(std::move(Failure)));
}

static Error addRules(const cl::list<std::string> &Flag, RuleSet &Rules) {
  for (StringRef Glob : Flag) {
    Expected<RuleSet> Matches = matchRules(Glob.trim());
    if (!Matches)
      return flagError(Flag, Matches.takeError());
    Rules.merge(*Matches);
  }
  return Error::success();
}

Error LintFlags::readRules(Settings &Flags) const {
  if (!Select.empty())
    if (Error Failure = addRules(Select, Flags.Select.emplace()))
      return Failure;
  if (Error Failure = addRules(ExtendSelect, Flags.ExtendSelect))
    return Failure;
  return addRules(Ignore, Flags.Ignore);
}

Error LintFlags::readTargets(Settings &Flags) const {
  if (CudaVersion.getNumOccurrences())
    if (Error Failure =
            parseToolkitRangeOrNative(CudaVersion).moveInto(Flags.Toolkits))
      return flagError(CudaVersion, std::move(Failure));
  if (TorchVersion.getNumOccurrences())
    if (Error Failure = parseTorchOrNative(TorchVersion).moveInto(Flags.Torch))
      return flagError(TorchVersion, std::move(Failure));
  if (!Gpus.empty())
    if (Error Failure = parseGpusOrNative(Gpus).moveInto(Flags.Gpus))
      return flagError(Gpus, std::move(Failure));
  return Error::success();
}

Expected<LintRequest> requestForWorkingDirectory() {
  LintRequest Request;
  llvm::SmallString<256> Directory;
  if (std::error_code Failure = llvm::sys::fs::real_path(".", Directory))
    return llvm::createStringError("the working directory: " +
                                   Failure.message());
  Request.Directory = Directory.str();
  Request.Paths = {"."};
  Request.Jobs = llvm::hardware_concurrency().compute_thread_count();
  return Request;
}

Expected<LintRequest> LintFlags::request() const {
  LintRequest Request;
  if (Error Failure = requestForWorkingDirectory().moveInto(Request))
    return Failure;
  if (!Paths.empty())
    Request.Paths.assign(Paths.begin(), Paths.end());
  if (Jobs)
    Request.Jobs = Jobs;

  if (CacheDirectory.getNumOccurrences() && CacheDirectory.empty())
    return flagError(CacheDirectory, llvm::createStringError("name a folder"));
  if (NoCache)
    Request.CacheDirectory.clear();
  else if (!CacheDirectory.empty())
    Request.CacheDirectory = resolvePath(Request.Directory, CacheDirectory);

  for (StringRef Pattern : Exclude)
    if (!Pattern.trim().empty())
      Request.Exclude.push_back(Pattern.trim().str());
  if (Config.getNumOccurrences()) {
    llvm::SmallString<256> Path;
    if (std::error_code Failure = llvm::sys::fs::real_path(Config, Path))
      return flagError(
          Config, llvm::createStringError(Config + ": " + Failure.message()));
    Request.SettingsFile = Path.str();
  }

  if (Error Failure = readRules(Request.Flags))
    return Failure;
  if (Error Failure = readTargets(Request.Flags))
    return Failure;
  for (StringRef Variable : Variables) {
    auto [Name, Value] = Variable.split('=');
    if (Name.empty() || !Variable.contains('='))
      return flagError(Variables,
                       llvm::createStringError("expected NAME=VALUE, not '" +
                                               Variable + "'"));
    // CMake's own -D takes NAME:TYPE=VALUE.
    Request.Flags.Variables[Name.split(':').first.str()] = Value;
  }
  if (!BuildDirectory.empty())
    Request.Flags.CompilationDatabase =
        resolvePath(Request.Directory, BuildDirectory);
  return Request;
}

} // namespace cudalint
