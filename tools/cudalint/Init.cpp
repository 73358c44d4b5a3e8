// `cudalint init`.

#include "LintFlags.h"
#include "Progress.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Core/WriteFile.h"
#include "cudalint/Driver/Proposal.h"
#include "cudalint/Report/Fixes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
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
  if (!Proposed.Vendored.empty() || !Proposed.Generated.empty())
    Out << "\n# Other people's code, and generated code.\nexclude:\n";
  // A JSON string is a YAML string.
  for (const std::string &Folder : Proposed.Vendored)
    Out << "  - " << llvm::json::Value(toValidUtf8("/" + Folder + "/")) << '\n';
  for (const std::string &Path : Proposed.Generated)
    Out << "  - " << llvm::json::Value(toValidUtf8("/" + Path)) << '\n';
  return Yaml;
}

static bool userAgrees(const Twine &Question) {
  if (!llvm::sys::Process::StandardInIsUserInput() || !output().is_displayed())
    return false;
  (output() << Question << " [y/N] ").flush();
  return llvm::toLower(char(std::getchar())) == 'y';
}

/// Adds the setting at the end of the file, if that leaves it valid.
static Error nameBaselineInSettings(StringRef Directory) {
  std::string Path = resolvePath(Directory, SettingsFileName);
  Expected<SourceFile> Old = readTextFile(Path);
  if (!Old)
    return Old.takeError();
  StringRef Text = Old->contents(), Newline = Old->newline();
  std::string Line = ("baseline: " + BaselineName).str();
  std::string New =
      encode((Text + (Text.ends_with("\n") ? "" : Newline) + Newline +
              "# Findings that are known, and not reported." + Newline + Line +
              Newline)
                 .str(),
             Old->encoding());
  auto Read = llvm::expectedToOptional(
      parseSettings(SourceFile(Path, New), Directory, Directory));
  if (!Read || !Read->Baseline || Text.ltrim().starts_with("{")) {
    output() << "To use it, add to " << SettingsFileName << ":\n"
             << Line << '\n';
    return Error::success();
  }
  if (Error Failure = replaceFiles(
          FileChange{Directory, Path, encode(Text, Old->encoding()), New},
          Directory))
    return Failure;
  output() << "Added `" << Line << "` to " << SettingsFileName << ".\n";
  return Error::success();
}

/// Says whether it wrote one.
static Expected<bool> offerBaseline(LintRequest Request, StringRef Path) {
  output().flush();
  Request.OnProgress = progressLine();
  Request.Flags.Baseline = "";
  Request.ChecksFixes = false;
  Expected<LintResult> Linted = lint(Request);
  if (!Linted)
    return Linted.takeError();
  ArrayRef<Finding> Findings = Linted->Outcome.Findings;
  if (Findings.empty() && !WantsBaseline)
    return false;
  std::string Count = countOf(Findings.size(), "finding");
  if (!WantsBaseline && !userAgrees("Put today's " + Count +
                                    " in a baseline, to see only new ones?")) {
    output() << "`cudalint` shows today's " << Count
             << "; `cudalint init --baseline` puts them in a baseline.\n";
    return false;
  }
  if (Error Failure = writeBaseline(Path, Findings))
    return Failure;
  output() << "Wrote " << Count << " to "
           << toPrintable(relativePath(Request.Directory, Path)) << ".\n";
  return true;
}

/// Settings further down are not merged with the root's.
static Error pointOutOtherSettings(const LintRequest &Request) {
  Expected<std::vector<Settings>> All = settingsOf(Request);
  if (!All)
    return All.takeError();
  for (const Settings &Each : *All)
    if (!Each.Baseline && Each.Directory != Request.Directory)
      output() << toPrintable(relativePath(Request.Directory, Each.Directory))
               << " has settings of its own, which need `baseline` or "
                  "`extends` too.\n";
  return Error::success();
}

static Error setUpBaseline(const LintRequest &Request) {
  Expected<std::vector<Settings>> All = settingsOf(Request);
  if (!All)
    return All.takeError();
  auto Own = std::ranges::find(*All, Request.Directory, &Settings::Directory);
  bool IsNamed = Own != All->end() && Own->Baseline;
  std::string Path =
      IsNamed ? *Own->Baseline : resolvePath(Request.Directory, BaselineName);
  bool IsWanted = WantsBaseline;
  // A project's settings are not to choose a place outside it to write to.
  llvm::SmallString<256> Folder;
  if (!isTaken(Path) &&
      (fs::real_path(llvm::sys::path::parent_path(Path), Folder) ||
       !isWithin(Request.Directory, Folder)))
    return llvm::createStringError("the settings name the baseline " +
                                   relativePath(Request.Directory, Path) +
                                   ", which is in no folder of this project; "
                                   "--write-baseline can make it");
  if (!isTaken(Path)) {
    if (Error Failure = offerBaseline(Request, Path).moveInto(IsWanted))
      return Failure;
  } else if (IsWanted) {
    output() << "Kept " << toPrintable(relativePath(Request.Directory, Path))
             << ", which exists; --write-baseline replaces it.\n";
  }
  if (IsWanted && !IsNamed)
    if (Error Failure = nameBaselineInSettings(Request.Directory))
      return Failure;
  return IsWanted ? pointOutOtherSettings(Request) : Error::success();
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
  std::string Yaml = settingsText(proposeSettings(Request->Directory));
  if (Error Failure = create(SettingsFileName, Yaml))
    return Failure;
  if (Error Failure = addHook())
    return Failure;
  if (Error Failure = create(".clangd", ClangdSettings))
    return Failure;
  if (Error Failure = setUpBaseline(*Request))
    return Failure;
  return Clean;
}

} // namespace cudalint
