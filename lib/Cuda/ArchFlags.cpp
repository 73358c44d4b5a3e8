#include "cudalint/Cuda/ArchFlags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace cudalint {

using Meaning = ArchFlag::Meaning;

Text ArchName::number() const {
  size_t First = Spelling.str().find_if(llvm::isDigit);
  return First == StringRef::npos ? Spelling : Spelling.slice(First);
}

Span ArchName::where() const {
  if (Span Whole = Spelling.spelling())
    return Whole;
  Text Number = number();
  Span Typed = Number.spelling();
  return Typed ? Typed : Number.origin();
}

static Meaning meaningOf(const Text &Value) {
  // `sm_` is what `sm_$(SM)` gives until the user sets SM.
  if (!Value.isKnown() || Value.empty() || Value.str().ends_with("_"))
    return Meaning::Unknown;
  return llvm::StringSwitch<Meaning>(Value.str())
      .Case("native", Meaning::Native)
      .Case("all", Meaning::All)
      .Case("all-major", Meaning::AllMajor)
      .Default(Meaning::Literal);
}

static ArchName readName(const Text &Spelling) {
  StringRef Name = Spelling.str();
  bool HasPrefix = Name.consume_front("sm_") ||
                   Name.consume_front("compute_") || Name.consume_front("lto_");
  return {Spelling, HasPrefix ? Arch::parse(Name) : std::nullopt};
}

/// Adds what `-arch=sm_NN` or `-arch=compute_NN` builds when it stands alone.
static void addShorthandImages(const ArchName &Name,
                               std::vector<GpuCode> &Images) {
  if (!Name.Value)
    return;
  if (!Name.Spelling.str().starts_with("compute_"))
    Images.push_back({*Name.Value, /*IsPtx=*/false});
  Images.push_back({*Name.Value, /*IsPtx=*/true});
  if (Name.Value->Suffix)
    Images.push_back({Name.Value->plain(), /*IsPtx=*/true});
}

ArchFlag ArchFlag::fromArchOption(Text Option, Text Value) {
  ArchFlag Flag{Syntax::ArchOption, meaningOf(Value), std::move(Option),
                std::move(Value)};
  if (Flag.isLiteral()) {
    Flag.Names.push_back(readName(Flag.Value));
    addShorthandImages(Flag.Names.front(), Flag.Images);
  }
  return Flag;
}

/// Fills in a flag from its virtual architecture and its lists of `code`.
static void readTargets(ArchFlag &Flag, const Text &Virtual,
                        ArrayRef<Text> CodeLists) {
  auto Unquote = [](const Text &Item) {
    return Item.slice(Item.str().trim("[]\"'\\ "));
  };
  std::vector<Text> Spellings = {Unquote(Virtual)};
  for (const Text &List : CodeLists)
    for (const Text &Code : List.split(','))
      Spellings.push_back(Unquote(Code));
  if (Spellings.size() == 1 || llvm::any_of(Spellings, [](const Text &Name) {
        return meaningOf(Name) == Meaning::Unknown;
      })) {
    Flag.Kind = Meaning::Unknown;
    return;
  }
  for (const Text &Spelling : Spellings)
    Flag.Names.push_back(readName(Spelling));
  bool IsForFamily = Flag.Names.front().Value.value_or(Arch()).Suffix == 'f';
  for (const ArchName &Code : ArrayRef(Flag.Names).drop_front()) {
    if (!Code.Value)
      continue;
    GpuCode Image{*Code.Value, Code.Spelling.str().starts_with("compute_")};
    // Machine code that is made from a family's PTX belongs to that family.
    if (IsForFamily && !Image.IsPtx && !Image.Target.Suffix)
      Image.Target.Suffix = 'f';
    Flag.Images.push_back(Image);
  }
}

ArchFlag ArchFlag::fromArchAndCode(Text Option, Text Value,
                                   ArrayRef<Text> Codes) {
  ArchFlag Flag{Syntax::ArchAndCode, Meaning::Literal, std::move(Option),
                std::move(Value)};
  readTargets(Flag, Flag.Value, Codes);
  return Flag;
}

ArchFlag ArchFlag::fromGencode(Text Option, Text Value) {
  ArchFlag Flag{Syntax::Gencode, Meaning::Literal, std::move(Option),
                std::move(Value)};
  StringRef Pairs = Flag.Value.str().trim("\"'");
  auto ValueOf = [&](StringRef Key, StringRef OtherKey) {
    return Flag.Value.slice(
        Pairs.split(Key).second.split(OtherKey).first.rtrim(','));
  };
  readTargets(Flag, ValueOf("arch=", "code="), ValueOf("code=", "arch="));
  return Flag;
}

ArchFlag ArchFlag::fromCMakeElement(Text Element) {
  ArchFlag Flag{Syntax::CMakeList, meaningOf(Element), Text(),
                std::move(Element)};
  StringRef Name = Flag.Value.str();
  bool HasPtx = !Name.consume_back("-real");
  bool HasMachineCode = !Name.consume_back("-virtual");
  if (Name.empty())
    Flag.Kind = Meaning::Unknown;
  if (!Flag.isLiteral())
    return Flag;
  std::optional<Arch> Target = Arch::parse(Name);
  Flag.Names.push_back({Flag.Value.slice(Name), Target});
  if (Target && HasMachineCode)
    Flag.Images.push_back({*Target, /*IsPtx=*/false});
  if (Target && HasPtx)
    Flag.Images.push_back({*Target, /*IsPtx=*/true});
  return Flag;
}

ArchFlag ArchFlag::fromTorchElement(Text Element) {
  ArchFlag Flag{Syntax::TorchList, meaningOf(Element), Text(),
                std::move(Element)};
  StringRef Name = Flag.Value.str();
  bool HasPtx = Name.consume_back("+PTX");
  // What a generation's name stands for depends on PyTorch's version.
  if (Flag.isLiteral() && (Name.empty() || !llvm::isDigit(Name.front())))
    Flag.Kind = Meaning::Unknown;
  if (!Flag.isLiteral())
    return Flag;
  auto [Major, Minor] = Name.split('.');
  std::optional<Arch> Target =
      Minor.empty() ? std::nullopt : Arch::parse((Major + Minor).str());
  Flag.Names.push_back({Flag.Value.slice(Name), Target});
  if (Target)
    Flag.Images.push_back({*Target, /*IsPtx=*/false});
  if (Target && HasPtx)
    Flag.Images.push_back({*Target, /*IsPtx=*/true});
  return Flag;
}

ArchFlag ArchFlag::fromClangOption(Text Option, Text Value, bool AddsPtx) {
  ArchFlag Flag = fromArchOption(std::move(Option), std::move(Value));
  Flag.Form = Syntax::ClangOption;
  llvm::erase_if(Flag.Images, [&](const GpuCode &Image) {
    return Image.IsPtx && (!AddsPtx || Image.Target != Flag.Names[0].Value);
  });
  return Flag;
}

ArchFlag ArchFlag::compilerDefault() {
  return {Syntax::CMakeList, Meaning::Default};
}

std::vector<std::string> ArchFlag::nvccArguments() const {
  if (Kind == Meaning::Default)
    return {};
  if (!isLiteral() || Form == Syntax::ArchOption)
    return {"-arch=" + Value.str().str()};
  std::string Virtual = Names.front().Spelling.str().str();
  std::vector<std::string> Codes;
  for (const ArchName &Code : ArrayRef(Names).drop_front())
    Codes.push_back(Code.Spelling.str().str());
  if (Form == Syntax::ArchAndCode)
    return {"-arch=" + Virtual, "-code=" + llvm::join(Codes, ",")};
  if (Form != Syntax::Gencode) {
    if (Names.front().Value)
      Virtual = Names.front().Value->str();
    for (const GpuCode &Image : Images)
      Codes.push_back(Image.str());
    if (Codes.empty())
      Codes.push_back("sm_" + Virtual);
    Virtual = "compute_" + Virtual;
  }
  std::string List =
      Codes.size() == 1 ? Codes.front() : "[" + llvm::join(Codes, ",") + "]";
  return {"-gencode", "arch=" + Virtual + ",code=" + List};
}

bool ArchSet::isKnown() const {
  return !MayHaveMore && llvm::none_of(Flags, [](const ArchFlag &Flag) {
    return Flag.Kind == Meaning::Unknown || Flag.Kind == Meaning::Native;
  });
}

/// Adds what `-arch=all` or `-arch=all-major` builds.
static void addAllImages(const Toolkit &Nvcc, bool MajorsOnly,
                         std::vector<GpuCode> &Images) {
  Arch NewestMajor;
  for (Arch Each : Nvcc.Archs) {
    if (Each.Suffix)
      continue;
    bool IsMajor = Each.Number % 10 == 0;
    if (IsMajor)
      NewestMajor = Each;
    if (IsMajor || !MajorsOnly || Each == Nvcc.Archs.front())
      Images.push_back({Each, /*IsPtx=*/false});
  }
  Images.push_back({NewestMajor, /*IsPtx=*/true});
}

std::vector<GpuCode> ArchSet::images(const Toolkit &Nvcc) const {
  std::vector<GpuCode> Images;
  bool HasDefault = Flags.empty();
  for (const ArchFlag &Flag : Flags) {
    llvm::append_range(Images, Flag.Images);
    HasDefault |= Flag.Kind == Meaning::Default;
    if (Flag.Kind == Meaning::All || Flag.Kind == Meaning::AllMajor)
      addAllImages(Nvcc, Flag.Kind == Meaning::AllMajor, Images);
  }
  if (HasDefault)
    Images.insert(Images.end(), {{Nvcc.Default, false}, {Nvcc.Default, true}});
  llvm::sort(Images);
  Images.erase(llvm::unique(Images), Images.end());
  return Images;
}

std::vector<const ArchName *> ArchSet::names() const {
  std::vector<const ArchName *> Names;
  for (const ArchFlag &Flag : Flags)
    for (const ArchName &Name : Flag.Names)
      Names.push_back(&Name);
  return Names;
}

} // namespace cudalint
