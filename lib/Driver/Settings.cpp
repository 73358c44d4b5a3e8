#include "cudalint/Driver/Settings.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"

namespace cudalint {

Expected<RuleSet> matchRules(StringRef Glob) {
  RuleSet Matches;
  for (const Rule &Each : allRules())
    if (matchesGlob(Glob, Each.Name))
      Matches.insert(&Each);
  if (Matches.empty())
    return findRule(Glob).takeError();
  return Matches;
}

Expected<Severity> parseSeverityName(StringRef Name) {
  if (std::optional<Severity> Level = parseSeverity(Name.lower()))
    return *Level;
  return llvm::createStringError(
      "unknown severity '" + Name + "'" +
      suggestName(Name, {"error", "warning", "note"}));
}

RuleSet Settings::enabledRules() const {
  RuleSet Enabled = ExtendSelect;
  for (const Rule &Each : allRules())
    if (Select ? Select->contains(&Each) : Each.IsOnByDefault)
      Enabled.insert(&Each);
  std::erase_if(Enabled,
                [&](const Rule *Each) { return Ignore.contains(Each); });
  return Enabled;
}

Settings Settings::overriddenBy(const Settings &Flags) const {
  Settings Result = *this;
  Result.Select = Flags.Select ? Flags.Select : enabledRules();
  Result.ExtendSelect = Flags.ExtendSelect;
  Result.Ignore = Flags.Ignore;
  if (Flags.FailOn)
    Result.FailOn = Flags.FailOn;
  if (Flags.Baseline)
    Result.Baseline = Flags.Baseline;
  if (Flags.Toolkits)
    Result.Toolkits = Flags.Toolkits;
  if (Flags.Torch)
    Result.Torch = Flags.Torch;
  if (Flags.Gpus)
    Result.Gpus = Flags.Gpus;
  if (!Flags.CompilationDatabase.empty())
    Result.CompilationDatabase = Flags.CompilationDatabase;
  for (const auto &[Name, Value] : Flags.Variables)
    Result.Variables[Name] = Value;
  return Result;
}

std::vector<WatchedName> Settings::watchedNames() const {
  std::vector<WatchedName> Names;
  for (const Ban &Each : Bans)
    Names.push_back(Each.Of);
  return Names;
}

bool Settings::excludes(StringRef Path) const {
  return covers(Exclude, Path);
}

bool Settings::ignores(StringRef Path, const Rule &Reporter) const {
  return llvm::any_of(PathIgnores, [&](const PathIgnore &Each) {
    return Each.Rules.contains(&Reporter) &&
           covers(Each.Paths, Path);
  });
}

} // namespace cudalint
