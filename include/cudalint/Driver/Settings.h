// What the user asks for, in `.cudalint.yaml` or with flags.

#ifndef CUDALINT_DRIVER_SETTINGS_H
#define CUDALINT_DRIVER_SETTINGS_H

#include "cudalint/Rules/Rule.h"
#include <map>

namespace cudalint {

inline constexpr llvm::StringLiteral SettingsFileName = ".cudalint.yaml";

using RuleSet = std::set<const Rule *>;

/// The rules that a name or a glob stands for; an error if there is none.
Expected<RuleSet> matchRules(StringRef Glob);
Expected<Severity> parseSeverityName(StringRef Name);

/// What is unset is left to the file, or to the default.
struct Settings {
  struct PathIgnore {
    PathPattern Paths;
    RuleSet Rules;
  };

  /// The folder of the file; patterns and paths are relative to it.
  std::string Directory;
  /// The folder below which a pattern with no slash applies.
  std::string Scope;
  /// The file that these settings add to, as it is written.
  std::string Extends;
  /// The files that they were read from.
  std::vector<std::string> Files;

  std::optional<RuleSet> Select;
  RuleSet ExtendSelect;
  RuleSet Ignore;
  std::map<const Rule *, Severity> Severities;
  std::optional<Severity> FailOn;
  std::vector<PathPattern> Exclude;
  std::vector<PathIgnore> PathIgnores;
  /// The absolute path of the baseline; empty for none.
  std::optional<std::string> Baseline;

  std::optional<ArrayRef<Toolkit>> Toolkits;
  std::optional<std::vector<Arch>> Gpus;
  /// As Releases has it.
  std::optional<unsigned> Torch;
  std::map<std::string, std::string, std::less<>> Variables;
  /// The absolute path of a compile_commands.json, or of its folder.
  std::string CompilationDatabase;
  std::vector<std::string> LaunchCheckers;
  std::string LaunchCheckStatement;
  std::vector<Ban> Bans;

  /// These settings, with the flags or those of a file that extends them laid
  /// over them.
  Settings overriddenBy(const Settings &Other) const;
  PathPattern pattern(StringRef Written) const;

  RuleSet enabledRules() const;
  std::vector<WatchedName> watchedNames() const;
  bool excludes(StringRef Path) const;
  bool ignores(StringRef Path, const Rule &Reporter) const;
};

/// An error names the line, and the nearest valid name.
/// \p Directory and \p Scope become the result's.
Expected<Settings> parseSettings(const SourceFile &File, StringRef Directory,
                                 StringRef Scope);

} // namespace cudalint

#endif
