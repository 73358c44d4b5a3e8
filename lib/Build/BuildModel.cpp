#include "cudalint/Build/BuildModel.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace cudalint {

Compile Compile::withFlags(const CompilerArguments &Arguments,
                           StringRef Directory) {
  Compile Result;
  Result.Defines = Arguments.Defines;
  for (const std::string &Path : Arguments.IncludeDirs)
    Result.IncludeDirs.push_back(resolvePath(Directory, Path));
  for (const std::string &Path : Arguments.ForcedIncludes)
    Result.ForcedIncludes.push_back(resolvePath(Directory, Path));
  Result.Standard = Arguments.Standard;
  Result.Archs = Arguments.Archs;
  Result.IsRelocatable = Arguments.IsRelocatable;
  Result.IsDeviceOnly =
      Arguments.Does == CompilerArguments::Action::CompileForDevice;
  Result.HasUnknownFlags = Arguments.HasUnknownWords;
  return Result;
}

std::string Assumption::describe() const {
  if (Type != Kind::Switch)
    return llvm::formatv("the condition at {0}:{1} {2}",
                         llvm::sys::path::filename(Where.File->path()),
                         Where.line(), Value);
  if (StringRef(Value).contains(Text::UnknownChar))
    return Name + " set";
  return Name + "=" + Value;
}

/// `80`, `8.0`, `sm80` or `a100`. Every goal of a makefile is looked up.
static bool isGpu(StringRef Word) {
  static const llvm::StringSet<> Names = [] {
    llvm::StringSet<> All;
    for (Arch Each : knownArchs()) {
      All.insert_range(
          std::array{Each.str(), Each.dotted(), "sm" + Each.str()});
      for (StringRef Card : cardsOf(Each))
        if (llvm::any_of(Card, llvm::isDigit))
          All.insert(llvm::join(llvm::split(Card.lower(), ' '), ""));
    }
    return All;
  }();
  return Names.contains(Word.lower());
}

static bool isGpuOrToolkitName(StringRef Word) {
  // `cuda9` or `cuda118`, but no `cuda29`.
  if (unsigned Number = 0; Word.consume_front_insensitive("cuda") &&
                           !Word.getAsInteger(10, Number)) {
    unsigned Major = Number < 50 ? Number : Number / 10;
    return Major >= 5 && Major <= allToolkits().back().Major;
  }
  // `a2` and `p4` are more often something else than cards.
  return (Word.size() > 2 && llvm::isAlpha(Word.front()) && isGpu(Word)) ||
         llvm::any_of(knownArchs(), [&](Arch Each) {
           return Word.equals_insensitive(Each.generation());
         });
}

bool Assumption::namesMachine() const {
  if (Type != Kind::Switch)
    return false;
  SmallVector<StringRef> Words;
  llvm::SplitString(Name, Words, "_{}");
  llvm::SplitString(Value, Words, "_- ");
  bool IsAnyValue = StringRef(Value).contains(Text::UnknownChar);
  bool IsAboutGpu = suggestsArchitectures(Name + "_" + Value) ||
                    containsAnyInsensitive(Name, {"gpu", "cuda", "cc"});
  return llvm::any_of(Words, isGpuOrToolkitName) ||
         (suggestsArchitectures(Name) && IsAnyValue) ||
         (IsAboutGpu && llvm::any_of(Words, isGpu));
}

const Target *Configuration::find(StringRef Name) const {
  for (const auto &Output : Targets)
    if (Output->Name == Name)
      return Output.get();
  return nullptr;
}

std::vector<const Target *>
Configuration::linkedParts(const Target &Output) const {
  std::vector<const Target *> Parts = {&Output};
  for (const std::string &Name : Output.Dependencies)
    if (const Target *Library = find(Name))
      Parts.push_back(Library);
  return Parts;
}

bool Configuration::compilesCuda() const {
  return llvm::any_of(Targets, [](const auto &Output) {
    return llvm::any_of(Output->Compiles, [](const Compile &Step) {
      return Step.Lang == Language::Cuda;
    });
  });
}

std::vector<TargetInBuild> Build::distinctTargets() const {
  std::vector<TargetInBuild> Result;
  llvm::DenseSet<const Target *> Seen;
  for (const Configuration &Variant : Configurations)
    for (const auto &Output : Variant.Targets)
      if (Seen.insert(Output.get()).second)
        Result.push_back({*this, Variant, *Output});
  return Result;
}

} // namespace cudalint
