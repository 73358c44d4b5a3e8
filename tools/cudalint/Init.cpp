// `cudalint init`.

#include "LintFlags.h"
#include "Progress.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Core/WriteFile.h"
#include "cudalint/Driver/Proposal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Process.h"

namespace cudalint {

namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

static Expected<ExitCode> runInit();

static Command Init("init", "Set up the project in this folder", runInit);
static cl::opt<bool>
    WantsBaseline("baseline", cl::sub(Init),
                  cl::desc("Put today's findings in a baseline, unasked"));

static constexpr StringRef BaselineName = ".cudalint-baseline.json";
static constexpr StringRef HooksName = ".pre-commit-config.yaml";

static constexpr StringRef HookEntry = R"(  - repo: local
    hooks:
      - id: cudalint
        name: cudalint
        entry: cudalint check
        language: system
        types: [text]
        require_serial: true
)";

static constexpr StringRef ClangdSettings =
    R"(# Removes flags of nvcc's that clangd rejects. If clangd misses headers, or there
# is no build, run `cudalint compdb`.
CompileFlags:
  Add: [-Wno-unknown-cuda-version]
  Remove: [-forward-unknown-to-host-compiler, --generate-code*, -gencode*, -arch=*, -Xcompiler*,
           -Xptxas*, -rdc=*, --expt-*, --extended-lambda, --use_fast_math, -lineinfo]
)";

/// A link that leads nowhere is not to be written through either.
static bool isTaken(StringRef Name) {
  return fs::exists(Name) || fs::is_symlink_file(Name);
}

static Error create(StringRef Name, StringRef Contents) {
  if (isTaken(Name)) {
    output() << "Kept " << Name << ", which exists.\n";
    return Error::success();
  }
  if (Error Failure = writeFile(Name, Contents))
    return Failure;
  output() << "Wrote " << Name << ".\n";
  return Error::success();
}

static std::string settingsText(const Proposal &Proposed) {
  std::string Yaml;
  llvm::raw_string_ostream Out(Yaml);
  Out << "version: 1\n\n# The toolkits that must build it";
  if (Proposed.Toolkits.empty()) {
    Out << " (default: the newest).\n# cuda-version: 12.0-13.0\n";
  } else {
    Out << ", as named in "
        << toPrintable(llvm::join(Proposed.ToolkitSources, ", "))
        << ".\ncuda-version: " << Proposed.Toolkits.front().version();
    if (Proposed.Toolkits.size() > 1)
      Out << '-' << Proposed.Toolkits.back().version();
    Out << '\n';
  }
  Out << "\n# The GPUs that must run it.\n# gpus: [RTX 3090, H100]\n";
  if (!Proposed.Vendored.empty())
    Out << "\n# Other people's code.\nexclude:\n";
  // A JSON string is a YAML string.
  for (const std::string &Folder : Proposed.Vendored)
    Out << "  - " << llvm::json::Value(toValidUtf8("/" + Folder + "/")) << '\n';
  return Yaml;
}

static bool userAgrees(const Twine &Question) {
  if (!llvm::sys::Process::StandardInIsUserInput() || !output().is_displayed())
    return false;
  (output() << Question << " [y/N] ").flush();
  return llvm::toLower(char(std::getchar())) == 'y';
}

/// Puts the setting into the file if this run made it; else it is the user's.
static Error nameBaselineInSettings(bool OwnsSettings, StringRef Yaml) {
  std::string Line = ("baseline: " + BaselineName + "\n").str();
  if (!OwnsSettings) {
    output() << "To use it, add to " << SettingsFileName << ":\n" << Line;
    return Error::success();
  }
  return writeFile(
      SettingsFileName,
      Yaml.str() + "\n# Findings that are known, and not reported.\n" + Line);
}

/// Says whether it wrote one.
static Expected<bool> offerBaseline(LintRequest Request) {
  if (isTaken(BaselineName))
    return false;
  output().flush();
  Request.OnProgress = progressLine();
  Expected<LintResult> Linted = lint(Request);
  if (!Linted)
    return Linted.takeError();
  ArrayRef<Finding> Findings = Linted->Outcome.Findings;
  if (Findings.empty())
    return false;
  std::string Count = countOf(Findings.size(), "finding");
  if (!WantsBaseline && !userAgrees("Put today's " + Count +
                                    " in a baseline, to see only new ones?")) {
    output() << "`cudalint` shows today's " << Count
             << "; `cudalint init --baseline` puts them in a baseline.\n";
    return false;
  }
  if (Error Failure =
          writeBaseline(resolvePath(Request.Directory, BaselineName), Findings))
    return Failure;
  output() << "Wrote " << Count << " to " << BaselineName << ".\n";
  return true;
}

static Error addHook() {
  bool HasHooks = isTaken(HooksName);
  if (Error Failure = create(HooksName, ("repos:\n" + HookEntry).str()))
    return Failure;
  auto Hooks = llvm::expectedToOptional(readTextFile(HooksName));
  if (HasHooks && Hooks && !Hooks->contents().contains("cudalint"))
    output() << "To lint each commit, add under its `repos:`\n" << HookEntry;
  return Error::success();
}

static Expected<ExitCode> runInit() {
  Expected<LintRequest> Request = requestForWorkingDirectory();
  if (!Request)
    return Request.takeError();
  bool OwnsSettings = !isTaken(SettingsFileName);
  std::string Yaml = settingsText(proposeSettings(Request->Directory));
  if (Error Failure = create(SettingsFileName, Yaml))
    return Failure;
  if (Error Failure = addHook())
    return Failure;
  if (Error Failure = create(".clangd", ClangdSettings))
    return Failure;
  Expected<bool> HasBaseline = offerBaseline(*Request);
  if (!HasBaseline)
    return HasBaseline.takeError();
  if (*HasBaseline)
    if (Error Failure = nameBaselineInSettings(OwnsSettings, Yaml))
      return Failure;
  return Clean;
}

} // namespace cudalint
