#include "cudalint/Driver/Settings.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"

namespace cudalint {

Expected<RuleSet> matchRules(StringRef Glob) {
  RuleSet Matches;
  for (const Rule &Each : allRules())
    if (matchesGlob(Glob, Each.Name))
      Matches.insert(&Each);
  if (Matches.empty() && llvm::any_of(allRules(), [&](const Rule &Each) {
        return Each.Name.split('-').first == Glob;
      }))
    return llvm::createStringError("unknown rule '" + Glob +
                                   "'; did you mean '" + Glob + "-*'?");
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

Settings Settings::overriddenBy(const Settings &Other) const {
  Settings Result = *this;
  Result.Select = Other.Select ? Other.Select : enabledRules();
  Result.ExtendSelect = Other.ExtendSelect;
  Result.Ignore = Other.Ignore;
  auto Replace = [&](auto Field) {
    if (Other.*Field != Settings().*Field)
      Result.*Field = Other.*Field;
  };
  Replace(&Settings::FailOn);
  Replace(&Settings::Baseline);
  Replace(&Settings::Torch);
  Replace(&Settings::Gpus);
  Replace(&Settings::CompilationDatabase);
  Replace(&Settings::LaunchCheckStatement);
  if (Other.Toolkits)
    Result.Toolkits = Other.Toolkits;
  for (const auto &[Name, Value] : Other.Variables)
    Result.Variables[Name] = Value;
  for (auto [Reporter, Level] : Other.Severities)
    Result.Severities[Reporter] = Level;
  llvm::append_range(Result.Files, Other.Files);
  llvm::append_range(Result.Exclude, Other.Exclude);
  llvm::append_range(Result.PathIgnores, Other.PathIgnores);
  llvm::append_range(Result.LaunchCheckers, Other.LaunchCheckers);
  for (const Ban &New : Other.Bans) {
    std::erase_if(Result.Bans,
                  [&](const Ban &Old) { return Old.Of.Name == New.Of.Name; });
    Result.Bans.push_back(New);
  }
  return Result;
}

PathPattern Settings::pattern(StringRef Written) const {
  return {Written.rtrim('/').contains('/') ? Directory : Scope, Written.str()};
}

std::vector<WatchedName> Settings::watchedNames() const {
  std::vector<WatchedName> Names;
  for (const Ban &Each : Bans)
    Names.push_back(Each.Of);
  return Names;
}

bool Settings::excludes(StringRef Path) const { return covers(Exclude, Path); }

bool Settings::ignores(StringRef Path, const Rule &Reporter) const {
  return llvm::any_of(PathIgnores, [&](const PathIgnore &Each) {
    return Each.Rules.contains(&Reporter) && covers(Each.Paths, Path);
  });
}

} // namespace cudalint
