#include "cudalint/Cuda/MachineNames.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "cudalint/Cuda/Toolkit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace cudalint {
namespace {

/// In lower case. Every goal of a makefile is looked up.
struct Spellings {
  Spellings() {
    for (Arch Each : knownArchs()) {
      Names.insert(Each.generation().lower());
      for (StringRef Prefix : {"sm", "compute", "cc", "arch", "gpu", "cuda"})
        Names.insert(Prefix.str() + Each.str());
      // A bare 32 is a number of bits.
      if (Each.Number != 32)
        Numbers.insert_range(
            std::array{Each.str(), Each.dotted(), Each.str() + "0"});
      for (StringRef Card : cardsOf(Each))
        addCard(Card.lower());
    }
    for (unsigned Major = 5; Major <= allToolkits().back().Major; ++Major)
      for (StringRef Minor :
           {"", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9"})
        Names.insert(("cuda" + Twine(Major) + Minor).str());
  }

  void addCard(StringRef Card) {
    // `a2` and `p4` are more often something else than cards.
    if (llvm::any_of(Card, llvm::isDigit))
      (Card.size() > 2 ? Names : Numbers)
          .insert(llvm::join(llvm::split(Card, ' '), ""));
    if (StringRef Model = Card.rsplit(' ').second;
        Model.size() == 4 && !Model.ends_with("00"))
      Numbers.insert(Model);
  }

  llvm::StringSet<> Names, Numbers;
};

} // namespace

static bool hasName(StringRef Phrase, bool OrNumber) {
  static const Spellings Known;
  std::string Lower = Phrase.lower();
  SmallVector<StringRef> Words;
  llvm::SplitString(Lower, Words, "_-{}()[] \"',=^$");
  StringRef Previous;
  for (StringRef Word : Words) {
    if (Known.Names.contains(Word) ||
        Known.Names.contains((Previous + Word).str()) ||
        (OrNumber && Known.Numbers.contains(Word)))
      return true;
    Previous = Word;
  }
  return false;
}

bool isGeneration(StringRef Word) {
  return llvm::any_of(knownArchs(),
                      [&](Arch Each) { return Each.generation() == Word; });
}

bool namesMachine(StringRef Phrase) { return hasName(Phrase, false); }

bool mayNameMachine(StringRef Phrase) { return hasName(Phrase, true); }

bool mentionsArchs(StringRef Code) {
  for (StringRef Prefix : {"sm_", "compute_"})
    for (StringRef Rest : llvm::drop_begin(llvm::split(Code, Prefix)))
      if (Rest.size() > 1 && llvm::isDigit(Rest[0]) && llvm::isDigit(Rest[1]))
        return true;
  return containsAny(Code, {"gencode", "CUDA_ARCH", "CUDAARCHS"});
}

bool acceptsArchsIn(const Toolkit &Nvcc, StringRef Code) {
  for (StringRef Prefix : {"sm_", "compute_"})
    for (StringRef Rest : llvm::drop_begin(llvm::split(Code, Prefix)))
      if (std::optional<Arch> Named =
              Arch::parse(Rest.take_while(llvm::isAlnum));
          Named && !Nvcc.accepts(*Named))
        return false;
  return (Nvcc.hasAllMajor() || !Code.contains("arch=all")) &&
         (Nvcc.hasNative() || !Code.contains("arch=native"));
}

bool failsTrial(const Toolkit &Nvcc, StringRef Words) {
  return mentionsArchs(Words) && !acceptsArchsIn(Nvcc, Words);
}

static bool namesOtherVendor(StringRef Macro) {
  auto HasWord = [&](Strings Words) {
    return llvm::any_of(llvm::split(Macro, '_'),
                        [&](StringRef Each) { return isOneOf(Each, Words); });
  };
  return HasWord({"ROCM", "HIP", "HIPCC", "MUSA", "MTHREADS", "MACA", "METAX",
                  "ILUVATAR", "COREX", "HYGON", "ASCEND", "CAMBRICON",
                  "KUNLUN"}) &&
         !HasWord({"NO", "NOT", "WITHOUT", "DISABLE", "SKIP", "CUDA", "NVIDIA",
                   "NVCC"});
}

bool isForOtherVendor(ArrayRef<std::string> Defines) {
  bool NamesOne = false;
  for (StringRef Each : Defines) {
    auto [Macro, Value] = Each.split('=');
    if (llvm::is_contained(HipOnNvidiaMacros, Macro))
      return false;
    NamesOne |= Value != "0" && namesOtherVendor(Macro);
  }
  return NamesOne;
}

bool turnsCudaOn(StringRef Macro) {
  static constexpr StringRef OtherMeanings[] = {
      "",     "NO",    "NON",   "NOT", "WITHOUT", "DISABLE",
      "SKIP", "DEBUG", "MULTI", "AMD", "OLD",     "LEGACY"};
  SmallVector<StringRef> Words(llvm::split(Macro, '_'));
  if (Words.size() > 1 &&
      llvm::is_contained({"BACKEND", "SUPPORT", "ENABLED"}, Words.back()))
    Words.pop_back();
  // In `HAVE_FERMI_GPU`, a word after the verb narrows it.
  static constexpr StringRef Verbs[] = {"HAVE", "HAS",    "USE",
                                        "WITH", "ENABLE", "CONFIG"};
  auto Verb = std::ranges::find_first_of(Words.rbegin(), Words.rend(),
                                         std::begin(Verbs), std::end(Verbs));
  return llvm::is_contained({"CUDA", "GPU"}, Words.back()) &&
         !namesMachine(Macro) &&
         (Verb == Words.rend() || Verb == Words.rbegin() + 1 ||
          isOneOf(Words.end()[-2], {"CUDA", "NVIDIA"})) &&
         std::ranges::find_first_of(Words, OtherMeanings) == Words.end();
}

bool mentionsCuda(StringRef Code) {
  for (StringRef Rest : llvm::drop_begin(llvm::split(Code, ".cu")))
    if (Rest.empty() || !isNameChar(Rest.front()))
      return true;
  return containsAny(Code, {"cuda", "CUDA", "Cuda", "nvcc", "NVCC"}) ||
         mentionsArchs(Code);
}

bool asksForGpu(StringRef Command) {
  return containsAny(Command, {"nvidia-smi", "__nvcc_device_query",
                               "deviceQuery", "nvptx-arch"});
}

} // namespace cudalint
