#include "cudalint/Build/BuildModel.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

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
  Result.Fragile = Arguments.Fragile;
  Result.HasUnknownFlags = Arguments.HasUnknownWords;
  return Result;
}

OtherProgram OtherProgram::of(ArrayRef<Text> Words) {
  std::string Arguments;
  for (const Text &Word : Words.drop_front())
    (Arguments += Word.str()) += '\n';
  std::string Name = llvm::sys::path::filename(Words.front().str()).str();
  llvm::replace(Name, Text::UnknownChar, '?');
  return {Name, llvm::xxh3_64bits(Arguments)};
}

std::string Assumption::describe() const {
  if (Type != Kind::Switch)
    return llvm::formatv("the condition at {0}:{1} {2}",
                         llvm::sys::path::filename(Where.File->path()),
                         Where.line(), Value);
  if (IsPlatform)
    return Value;
  if (StringRef(Value).contains(Text::UnknownChar))
    return Name + " set";
  return Name + "=" + Value;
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

bool Target::compilesCuda() const {
  return llvm::any_of(Compiles, [](const Compile &Step) {
    return Step.Lang == Language::Cuda;
  });
}

bool Configuration::compilesCuda() const {
  return llvm::any_of(Targets, std::mem_fn(&Target::compilesCuda));
}

const Configuration *Build::principal() const {
  for (const Configuration &Variant : Configurations)
    if (Variant.compilesCuda())
      return &Variant;
  return Configurations.empty() ? nullptr : &Configurations.front();
}

std::vector<TargetInBuild> Build::distinctTargets() const {
  std::vector<TargetInBuild> Result;
  llvm::DenseSet<const Target *> Seen;
  if (Judged == Scope::None)
    return Result;
  const Configuration *Only =
      Judged == Scope::Principal ? principal() : nullptr;
  for (const Configuration &Variant : Configurations)
    for (const auto &Output : Variant.Targets)
      // With a range of toolkits, it is there once for each.
      if ((!Only || &Variant == Only || (!Variant.Parent && !Only->Parent)) &&
          Seen.insert(Output.get()).second)
        Result.push_back({*this, Variant, *Output});
  return Result;
}

} // namespace cudalint
