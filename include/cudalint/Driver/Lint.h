// The engine: paths in, findings out.

#ifndef CUDALINT_DRIVER_LINT_H
#define CUDALINT_DRIVER_LINT_H

#include "cudalint/Core/FileStore.h"
#include "cudalint/Driver/Baseline.h"
#include "cudalint/Driver/Settings.h"
#include "cudalint/Report/Report.h"

namespace cudalint {

/// In the user's cache folder, where a project under lint cannot plant entries.
std::string defaultCacheDirectory();

/// What `port` aims at where neither a flag nor a setting says. What is not
/// found there is taken to be the newest.
struct PortMachine {
  std::optional<ArrayRef<Toolkit>> Toolkits;
  /// Empty if the toolkit has the usual one.
  std::string ToolkitRoot;
  /// These are called only if the answer matters.
  std::function<std::optional<std::vector<Arch>>()> FindGpus;
  std::function<std::optional<unsigned>()> FindTorch, FindCMake, FindGcc;
};

class ProjectState;

/// What a process keeps from one lint to the next, so that an edit of a source
/// costs little more than that source's own text.
struct LintMemory {
  /// The latest last.
  std::vector<std::shared_ptr<ProjectState>> States;
};

struct LintRequest {
  /// Absolute. Relative paths, and paths in messages, start here.
  std::string Directory;
  /// Files and folders. They are linted with what they need of their projects,
  /// and only their own findings are reported.
  std::vector<std::string> Paths;
  /// A command to lint in place of the project's builds, with its sources.
  std::vector<std::string> Command;
  /// False to read the builds alone.
  bool ReadsSources = true;
  /// True to lower the kernels that no rule asks for too.
  bool LowersAllKernels = false;
  /// False if no fix will be offered, which saves reading them again.
  bool ChecksFixes = true;
  /// True to offer a NOLINT comment as each finding's fix.
  bool Suppresses = false;
  Settings Flags;
  /// The absolute path of settings to use in place of the projects' own.
  std::string SettingsFile;
  /// Patterns to exclude too. One with a slash starts at Directory.
  std::vector<std::string> Exclude;
  /// Set to judge only what stops the default builds on this machine.
  std::optional<PortMachine> Port;
  /// Worker processes. With 0, sources are analysed in this process, which a
  /// crash in Clang then ends.
  unsigned Jobs = 1;
  /// Where facts are kept between runs; empty for nowhere.
  std::string CacheDirectory = defaultCacheDirectory();
  /// Contents to lint in place of what is on the disk, by absolute path.
  std::map<std::string, std::string> Overlays;
  /// Where the projects' files are read. Settings always come from the disk.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk =
      llvm::vfs::getRealFileSystem();
  /// Findings to leave out, beside those of the baseline.
  std::vector<KnownFinding> Known;
  /// Hears how many of a project's sources have been analysed; may be empty.
  std::function<void(size_t Done, size_t Total)> OnProgress;
  /// Asked while workers run; may be empty. If it gives true, they are stopped,
  /// and the result is partial.
  std::function<bool()> IsOutdated;
  /// True for a partial result rather than a wait for sources that are not
  /// among Paths and not in the cache.
  bool Hurries = false;
  /// May be null. An earlier result's projects get the later texts.
  LintMemory *Memory = nullptr;
};

/// Makes \p Request lint just \p Text, as the file \p Path, which need not
/// exist.
Error lintTextAs(LintRequest &Request, StringRef Path, std::string Text);

/// One project, as one settings file has it.
struct LintedProject {
  FileStore Files;
  Settings Chosen;
  BuildModel Builds;
};

struct LintResult {
  /// These own the files that findings point into.
  std::vector<std::shared_ptr<LintedProject>> Projects;
  Report Outcome;
  /// Some finding is as severe as `fail-on` says.
  bool Fails = false;
  /// It has at most the findings that lean on no other file.
  bool IsPartial = false;
};

/// Fails only if a path or a setting is wrong. What cannot be understood is
/// listed in the report.
Expected<LintResult> lint(const LintRequest &Request);

/// Two runs may both reach one finding, each through its own files.
void sortAndDeduplicate(Report &Outcome);

/// The settings that lint() would use, one for each settings file.
Expected<std::vector<Settings>> settingsOf(const LintRequest &Request);

/// Stops after the build files, so the result has projects and no findings.
Expected<LintResult> readProjects(const LintRequest &Request);

} // namespace cudalint

#endif
