// Which other runs to ask for: the user's switches, and unknown conditions.

#include "Commands.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::cmake {

static constexpr StringRef AnyValue(&Text::UnknownChar, 1);

Platform Interpreter::platform() const {
  auto IsGiven = [&](StringRef Name) {
    auto Given = Run.variables().find(Name);
    return Given != Run.variables().end() && !isFalseConstant(Given->second);
  };
  return IsGiven("WIN32")   ? Platform::Windows
         : IsGiven("APPLE") ? Platform::MacOS
                            : Run.platform();
}

bool Interpreter::isOpenToUser(StringRef Name) const {
  const CacheEntry *Entry = Vars.findCached(Name);
  // A copy hands the user's value on, as after `string(TOUPPER ${X} X)`.
  if (const Text *Own = Vars.findNormal(Name);
      Own && !(Entry && Own->str().equals_insensitive(Entry->Value.str())))
    return false;
  if (Entry)
    return Entry->Type == CacheEntry::Kind::Option ||
           Entry->Type == CacheEntry::Kind::Setting;
  if (Name.starts_with("CMAKE_"))
    return isOneOf(Name,
                   {ArchVariable, "CMAKE_BUILD_TYPE", "CMAKE_CUDA_FLAGS"});
  // What the project unsets is its own, as a function's keyword is.
  if (Vars.isTouched(Name))
    return false;
  return Name.starts_with("ENV{") ||
         (isIdentifier(Name) && !isListed("platform variable", Name));
}

void Interpreter::offerOnce(StringRef Name, StringRef Value, Span Where) {
  if (Offered.insert((Name + "=" + Value).str()).second)
    Run.offerSwitch(Name, Value, Where);
}

void Interpreter::offer(StringRef Name, StringRef Value, Span Where) {
  if (!isOpenToUser(Name))
    return;
  // The toolkit's version is found, whatever the user says.
  if (std::optional<Text> Found = toolkitVariable(*this, Name);
      Found && Found->has(Text::AboutToolkit))
    return;
  bool IsProjectsOwn = Name.starts_with("_") || Name.ends_with("_") ||
                       Name.ends_with("_FOUND") ||
                       Shared.Scripts.uses(Name).IsInternal;
  if (Vars.findCached(Name) || Name.starts_with("CMAKE_") || !IsProjectsOwn)
    offerOnce(Name, Value, Where);
}

void Interpreter::offerOption(StringRef Name, Span Where) {
  const Text &Default = value(Name);
  if (!Default.isKnown())
    offerOnce(Name, "ON", Where);
  offerOnce(Name, isFalseConstant(Default.str()) ? "ON" : "OFF", Where);
}

void Interpreter::offerAnyValue(StringRef Name, bool AsTruth, Span Where) {
  const CacheEntry *Entry = Vars.findCached(Name);
  if (Name == "CMAKE_BUILD_TYPE" ||
      (Entry && Entry->Type == CacheEntry::Kind::Option))
    return;
  const NameUses &Uses = Shared.Scripts.uses(Name);
  bool IsOnlyTested =
      Uses.IsOption || (!Entry && !Uses.IsExpanded && !choosesArchs(Name));
  offer(Name, AsTruth && IsOnlyTested ? "ON" : AnyValue, Where);
}

bool Interpreter::isTrue(const Text &Value, StringRef Name, bool Likely,
                         Span Where) {
  if (Value.isKnown())
    return !isFalseConstant(Value.str());
  // The user's values and CMake's own are never empty.
  if (Value.has(Text::Overridable) || !Value.origin() ||
      !Value.str().starts_with(AnyValue))
    return true;
  return decide(Value, Name, "", Likely, Where);
}

bool Interpreter::decide(const Text &Value, StringRef Name, const Twine &Test,
                         bool Likely, Span Where) {
  std::string Key = Name.upper();
  uint8_t Traits = Value.traits();
  if (containsAny(Key, {"CUDA", "NVCC"}) &&
      containsAny(Key, {"VERSION", "MAJOR", "RELEASE"}))
    Traits |= Text::AboutToolkit;
  // A package is there or not, whoever looks for it. Other names get reused.
  Span Origin = unknownFrom(Value).origin();
  if (Origin && !Key.ends_with("_FOUND"))
    Key += ("@" + Origin.File->path() + ":" + Twine(Origin.Begin)).str();
  return Run.decide((Key + Test).str(), Likely, Where, Traits, Test.str());
}

} // namespace cudalint::cmake
