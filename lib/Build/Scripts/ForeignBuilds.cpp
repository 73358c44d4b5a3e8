// The architectures that a command gives to a build that is not in the project,
// such as one that it has just cloned.

#include "StartedBuilds.h"
#include "cudalint/Core/Strings.h"

namespace cudalint::scripts {

using Variables = decltype(BuildOptions::Environment);

static Text valueIn(const Variables &Given, StringRef Name) {
  auto Found = Given.find(Name);
  return Found == Given.end() ? Text() : Found->second;
}

static void addCMakeList(const Text &List, ArchSet &Into) {
  if (!isOneOf(List.str().upper(), {"OFF", "FALSE", "NO", "0"}))
    for (Text &Element : List.split(';'))
      Into.Flags.push_back(ArchFlag::fromCMakeElement(std::move(Element)));
}

static void addPipArchs(ArrayRef<Text> Words, const Variables &Environment,
                        ArchSet &Into) {
  auto HasWord = [&](Strings Parts) {
    return llvm::any_of(Words, [&](const Text &Word) {
      return containsAny(Word.str(), Parts);
    });
  };
  if (!HasWord({"install", "wheel", "setup.py"}))
    return;
  for (const Text &Word : valueIn(Environment, "CMAKE_ARGS").words())
    if (StringRef List = Word.str();
        List.consume_front("-DCMAKE_CUDA_ARCHITECTURES="))
      addCMakeList(Word.slice(List.trim("\"'")), Into);
  // The list is usually set for the whole image, and most packages are wheels.
  if (!Into.Flags.empty() ||
      !HasWord({"git+", "setup.py", "--no-build-isolation", "--no-binary"}))
    return;
  for (const Text &Word : valueIn(Environment, "TORCH_CUDA_ARCH_LIST").words())
    for (Text &Element : Word.split(';'))
      Into.Flags.push_back(ArchFlag::fromTorchElement(std::move(Element)));
}

ArchSet givenArchs(const BuildRequest &Asked, ArrayRef<Text> Words) {
  const BuildOptions &Given = Asked.Options;
  ArchSet Archs;
  if (Asked.System == BuildSystem::Python) {
    addPipArchs(Words, Given.Environment, Archs);
  } else if (Asked.System == BuildSystem::CMake) {
    addCMakeList(valueIn(Given.Arguments, "CMAKE_CUDA_ARCHITECTURES"), Archs);
  } else {
    for (const auto &[Name, Value] : Given.Arguments)
      if (containsAnyInsensitive(Name, {"nv", "cu", "gencode", "gpu"}))
        llvm::append_range(
            Archs.Flags,
            parseCompilerArguments(Compiler::Nvcc, Value.words()).Archs.Flags);
  }
  return Archs;
}

} // namespace cudalint::scripts
