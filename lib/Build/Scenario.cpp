#include "cudalint/Build/Explorer.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/MachineNames.h"
#include "cudalint/Cuda/ToolkitPaths.h"

namespace cudalint {

Scenario::Scenario(const BuildOptions &Options, const Toolkit &Nvcc,
                   ArrayRef<Assumption> Assumptions, Build &Result)
    : Options(Options), Nvcc(Nvcc), Assumptions(Assumptions), Result(Result),
      Variables(Options.Variables), System(Options.System) {
  for (const Assumption &Assumed : Assumptions)
    if (Assumed.IsPlatform)
      System = Assumed.Value == "Windows" ? Platform::Windows : Platform::MacOS;
    else if (Assumed.Type == Assumption::Kind::Switch)
      Variables[Assumed.Name] = Assumed.Value;
}

std::optional<Text> Scenario::given(StringRef Name, Span Where) const {
  if (auto Found = Options.Environment.find(Name);
      Found != Options.Environment.end())
    return Text(Found->second).mark(Text::Overridable);
  if (auto Found = Variables.find(Name); Found != Variables.end())
    return Text::derived(Found->second, Where, Text::Overridable);
  return std::nullopt;
}

std::optional<Text> Scenario::getenv(StringRef Name, Span Where) {
  std::optional<Text> Value = given(Name, Where);
  if (!Value)
    offerSwitch(Name, StringRef(&Text::UnknownChar, 1), Where);
  return Value;
}

void Scenario::offerPlatform(Platform Other, Span Where) {
  if (Where && System == Platform::Linux && Other != System)
    Met.Offers.push_back(
        {.Name = "platform",
         .Value = Other == Platform::Windows ? "Windows" : "macOS",
         .Where = Where,
         .IsPlatform = true});
}

void Scenario::offerPlatformsNamedAround(Span Where) {
  if (!Where || !SearchedForPlatforms.insert(Where.File).second)
    return;
  StringRef Contents = Where.File->contents();
  if (containsAny(Contents, {"MINGW", "mingw", "'windows'", "\"windows\""}))
    offerPlatform(Platform::Windows, Where);
  if (containsAny(Contents, {"Darwin", "darwin", "DARWIN", "\"macosx\""}))
    offerPlatform(Platform::MacOS, Where);
}

const Toolkit &Scenario::toolkit() {
  Met.UsedToolkit = true;
  return Nvcc;
}

void Scenario::offerSwitch(StringRef Name, StringRef Value, Span Where,
                           bool IsGoal) {
  if (!IsGoal)
    noteChoice(Name, Value);
  if (!Variables.contains(Name))
    Met.Offers.push_back({Assumption::Kind::Switch, Name.str(), Value.str(),
                          Where, namesMachine(IsGoal ? Value : Name), IsGoal});
}

void Scenario::noteChoice(StringRef Name, StringRef Literal) {
  if (mayNameMachine(Literal))
    Met.Menus.emplace(Name);
}

void Scenario::observe(Sighting Seen) {
  if (Seen.Where &&
      std::ranges::find(Result.Sightings, Seen.Where, &Sighting::Where) ==
          Result.Sightings.end())
    Result.Sightings.push_back(std::move(Seen));
}

static Assumption::Kind kindOfCondition(uint8_t Traits, StringRef Against) {
  // A test for nothing, 0 or 1 only asks whether there is a GPU.
  if (Traits & Text::AboutGpu &&
      (Against.find_first_of("23456789") != StringRef::npos ||
       mayNameMachine(Against)))
    return Assumption::Kind::GpuCondition;
  return Traits & Text::AboutToolkit ? Assumption::Kind::ToolkitCondition
                                     : Assumption::Kind::Condition;
}

std::optional<bool> Scenario::toolkitHas(StringRef Path) {
  std::optional<ChangingFile> File = ChangingFile::at(Path);
  return File ? std::optional(File->isIn(toolkit().versionMacro()))
              : std::nullopt;
}

bool Scenario::decide(StringRef Key, bool Likely, Span Where, uint8_t Traits,
                      StringRef Against) {
  for (const Assumption &Assumed : Assumptions)
    if (Assumed.Type != Assumption::Kind::Switch && Assumed.Name == Key)
      return Assumed.Value == "true";
  Result.HasGuesses = true;
  auto [Answer, IsNew] = Answers.try_emplace(Key, Likely);
  if (!IsNew)
    return Answer->second;
  bool NamesMachine = Traits & Text::Overridable && mayNameMachine(Against);
  Met.Offers.push_back({kindOfCondition(Traits, Against), Key.str(),
                        Likely ? "false" : "true", Where, NamesMachine});
  // One such entry makes a menu of the switch that the value came from.
  if (NamesMachine && !Assumptions.empty() &&
      Assumptions.back().Value == StringRef(&Text::UnknownChar, 1))
    Met.Menus.insert(Assumptions.back().Name);
  return Answer->second;
}

} // namespace cudalint
