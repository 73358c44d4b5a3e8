#include "cudalint/Verify/Flags.h"
#include "cudalint/Core/Wording.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

using Meaning = ArchFlag::Meaning;

/// A misspelt name passes, so that nvcc can say what it thinks of it. nvcc
/// starts its own tools through a shell, so the characters must mean nothing
/// there.
static Error checkName(StringRef Name) {
  auto IsHarmless = [](char Each) {
    return llvm::isAlnum(Each) || StringRef("_.-+").contains(Each);
  };
  if (Name.empty() || !llvm::isAlnum(Name.front()) ||
      !llvm::all_of(Name, IsHarmless))
    return llvm::createStringError("'" + toPrintable(Name) +
                                   "' cannot be an architecture's name");
  return Error::success();
}

static Error checkFlag(const ArchFlag &Flag) {
  if (Flag.Kind == Meaning::Unknown || Flag.fault() == ArchFlag::Fault::NoCode)
    return llvm::createStringError("an architecture flag is incomplete, or "
                                   "known only when the build runs");
  for (const ArchName &Name : Flag.Names) {
    if (Error Problem = checkName(Name.Spelling.str()))
      return Problem;
    if (Name.Spelling.str().starts_with("lto_"))
      return llvm::createStringError("what '" + Name.Spelling.str() +
                                     "' runs on is decided by the device link");
  }
  return Error::success();
}

Expected<std::vector<std::string>> archArguments(const ArchSet &Archs,
                                                 const Toolkit &Nvcc) {
  std::vector<ArchFlag> Flags(Archs.Overridden.rbegin(),
                              Archs.Overridden.rend());
  llvm::erase_if(Flags, [](const ArchFlag &Flag) {
    return Flag.Kind == Meaning::Unknown;
  });
  llvm::append_range(Flags, Archs.Flags);
  std::vector<std::string> Words;
  for (ArchFlag &Flag : Flags) {
    if (Flag.Kind == Meaning::Default)
      Flag = ArchFlag::fromCMakeElement(Text(Nvcc.Default.str()));
    if (Error Problem = checkFlag(Flag))
      return Problem;
    llvm::append_range(Words, Flag.nvccArguments());
  }
  return Words;
}

/// Checks that \p Words are architecture options with their values.
static Error checkOptions(ArrayRef<Text> Words) {
  bool HasArch = false, HasCode = false;
  while (!Words.empty()) {
    StringRef Word = Words.consume_front().str();
    StringRef Option = Word.split('=').first;
    bool IsArch = Option == "-arch" || Option == "--gpu-architecture";
    bool IsCode = Option == "-code" || Option == "--gpu-code";
    if (!IsArch && !IsCode && Option != "-gencode" &&
        Option != "--generate-code")
      return llvm::createStringError(
          "'" + toPrintable(Word) +
          "' is not one of nvcc's -arch, -code and -gencode; write, for "
          "example, --arch=\"-arch=sm_86\"");
    HasArch |= IsArch;
    HasCode |= IsCode;
    if (Option == Word && !Words.empty())
      Words.consume_front();
  }
  if (HasCode && !HasArch)
    return llvm::createStringError("-code needs an -arch");
  return Error::success();
}

Expected<ArchSet> parseArchFlags(StringRef Flags) {
  std::vector<Text> Words = Text(Flags).words();
  if (Error Problem = checkOptions(Words))
    return Problem;
  ArchSet Archs = parseCompilerArguments(Compiler::Nvcc, Words).Archs;
  if (Error Problem = archArguments(Archs, allToolkits().back()).takeError())
    return Problem;
  return Archs;
}

std::vector<std::string> linkArguments(const LinkTrial &Trial) {
  std::vector<std::string> Words;
  if (!Trial.LinksRuntime)
    Words.emplace_back("-cudart=none");
  for (const LinkedLibrary &Linked : Trial.Libraries) {
    const CudaLibrary *Library = libraryNamed(Linked.Name);
    if (!Library)
      continue;
    std::string Option = "-l" + Library->LinkName.str();
    // nvcc would move a plain -l away from the options around it.
    if (Linked.IsAlwaysKept)
      Option =
          ("-Xlinker=--no-as-needed," + Twine(Option) + ",--as-needed").str();
    if (!llvm::is_contained(Words, Option))
      Words.push_back(std::move(Option));
  }
  return Words;
}

} // namespace cudalint
