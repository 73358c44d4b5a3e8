#include "Fixes/ArchFixes.h"
#include "Fixes/ArchItems.h"
#include "Fixes/ListUses.h"
#include "cudalint/Core/Wording.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

using Syntax = ArchFlag::Syntax;

static std::optional<Fix> makeFix(const CudaCompile &Each, bool IsSafe,
                                  std::string Title, std::vector<Edit> Edits) {
  if (!Each.Editor || Edits.empty() || !suitOtherUses(Edits))
    return std::nullopt;
  llvm::sort(Edits, [](const Edit &Left, const Edit &Right) {
    return Left.Range < Right.Range;
  });
  Edits.erase(llvm::unique(Edits), Edits.end());
  return Fix{IsSafe, std::move(Title), std::move(Edits),
             Each.Editor->adviceAfterArchChange().str()};
}

Span statementAround(const CudaCompile &Each, Span Literal) {
  return Each.Editor ? Each.Editor->layoutAt(Literal).statementAround(Literal)
                     : Layout().statementAround(Literal);
}

static bool mayBeWidened(const CudaCompile &Each) {
  // Code for `90a` need not compile for anything else.
  return Each.Editor && !Each.isSpecialized() && !Each.isEmbeddedOnly() &&
         llvm::none_of(Each.archs().names(), [&](const ArchName *Name) {
           return Each.Editor->Whole.makesOneImageOf(Name->where());
         });
}

static bool acceptedByAll(const CudaCompile &Each, Arch Wanted) {
  return llvm::all_of(Each.toolkits(), [&](const Toolkit &Nvcc) {
    return Nvcc.accepts(Wanted);
  });
}

static std::optional<Edit> dropRealSuffix(const ArchFlag &Flag) {
  Span Suffix = Flag.Value.slice(Flag.Names.front().Spelling.size()).spelling();
  return Suffix.text() == "-real" ? std::optional(Edit{Suffix, ""})
                                  : std::nullopt;
}

static std::optional<Edit> addPtxTo(BuildEditor &Editor, const ArchFlag &Flag) {
  if (std::optional<Edit> Own = Editor.addPtx(Flag))
    return Own;
  if (Flag.Form == Syntax::CMakeList)
    return dropRealSuffix(Flag);
  if (Flag.Form != Syntax::TorchList && !Flag.isTypedWithDot())
    return addPtxToCode(Editor, Flag);
  Span Typed = Flag.Names.back().typed();
  // FindCUDA's `2.1(2.0)` names two architectures.
  if (!Typed || Typed != Flag.Names.front().typed())
    return std::nullopt;
  return Edit{Typed.atEnd(), "+PTX"};
}

const ArchFlag *flagToGetPtx(const ArchSet &Archs) {
  const ArchFlag *Highest = nullptr;
  for (const ArchFlag &Flag : Archs.Flags)
    if (!Flag.Images.empty() && !Flag.Names.empty() &&
        (!Highest || Highest->Names.front().Value < Flag.Names.front().Value))
      Highest = &Flag;
  return Highest && Highest->Names.front().Value ? Highest : nullptr;
}

std::optional<Fix> addPtx(const CudaCompile &Each) {
  const ArchFlag *Highest = flagToGetPtx(Each.archs());
  if (!Highest || !mayBeWidened(Each))
    return std::nullopt;
  std::optional<Edit> Change = addPtxTo(*Each.Editor, *Highest);
  if (!Change)
    return std::nullopt;
  return makeFix(
      Each, /*IsSafe=*/!Each.Editor->Whole.isHandedOn(Change->Range.atBegin()),
      "add PTX for compute_" + Highest->Names.front().Value->str(), {*Change});
}

/// \p Word, such as `sm_60`, `6.0` or `60-real`, for another architecture.
static std::string renumber(StringRef Word, Arch Wanted) {
  // Or several of them.
  if (size_t At = Word.find_first_of(",:"); At != StringRef::npos)
    return renumber(Word.take_front(At), Wanted) + Word[At] +
           renumber(Word.substr(At + 1), Wanted);
  StringRef Prefix = Word.take_until(llvm::isDigit);
  // The name of a generation has PTX too.
  if (Prefix == Word)
    return Wanted.dotted() + "+PTX";
  StringRef Rest = Word.drop_front(Prefix.size());
  StringRef Number =
      Rest.take_while([](char C) { return llvm::isAlnum(C) || C == '.'; });
  std::string Spelt =
      Number.contains('.') ? Wanted.dotted() : Wanted.plain().str();
  if (Wanted.Suffix)
    Spelt += Wanted.Suffix;
  return (Prefix + Spelt + Rest.drop_front(Number.size())).str();
}

/// Makes every name in \p Flag stand for \p Wanted.
static std::vector<Edit> retarget(const CudaCompile &Each, const ArchFlag &Flag,
                                  Arch Wanted) {
  std::optional<ArchItem> Typed = findItem(*Each.Editor, Flag);
  // The option may be typed apart from its value.
  if (!Typed && (!Flag.Value.spelling() || Flag.Form != Syntax::Gencode))
    return {};
  // A major and a minor version may be typed apart too.
  if (llvm::any_of(Flag.Names, [](const ArchName &Name) {
        return !Name.typed() && Name.number().slice(0, 2).pieces().size() > 1;
      }))
    return {};
  if (Typed && !Typed->IsWholeFlag)
    return {{Typed->Where, renumber(Typed->Where.text(), Wanted)}};
  std::vector<Edit> Edits;
  for (const ArchName &Name : Flag.Names)
    Edits.push_back({Name.where(), renumber(Name.Spelling.str(), Wanted)});
  return Edits;
}

/// `sm_86` for `86`, `sm86` or `sm_8.6`.
static std::optional<Edit> respell(const ArchFlag &Flag, const ArchName &Name) {
  if (Span Typed = Flag.Value.spelling();
      Flag.Form == Syntax::TorchList && Typed.text().contains(','))
    return Edit{Typed,
                llvm::join(llvm::split(Typed.text().rtrim(','), ','), ";")};
  std::string Digits = Name.number().str().str();
  llvm::erase_if(Digits, [](char C) { return C == '.' || C == '_'; });
  std::optional<Arch> Meant = Arch::parse(Digits);
  if (!Meant || Meant->generation().empty())
    return std::nullopt;
  if (Span Typed = Name.Spelling.spelling(); Flag.Form == Syntax::TorchList)
    return Typed ? std::optional(Edit{Typed, Meant->dotted()}) : std::nullopt;
  bool IsVirtual = Name.Spelling.str().starts_with_insensitive("comp") ||
                   (Flag.Names.size() > 1 && &Name == Flag.Names.data());
  std::string Prefix = Flag.Form == Syntax::CMakeList ? ""
                       : IsVirtual                    ? "compute_"
                                                      : "sm_";
  if (Span Typed = Name.Spelling.spelling())
    return Edit{Typed, Prefix + Digits};
  Span Number = Name.number().spelling();
  if (Number && Name.Spelling.str() == Prefix + Number.text().str())
    return Edit{Number, Digits};
  return std::nullopt;
}

/// The accepted architecture that is nearest to \p Rejected, and of its kind.
static std::optional<Arch> nearestAccepted(const CudaCompile &Each,
                                           Arch Rejected) {
  std::optional<Arch> Nearest;
  for (Arch Candidate : Each.toolkits().back().Archs) {
    if (Candidate.Suffix != Rejected.Suffix ||
        Candidate.isEmbedded() != Rejected.isEmbedded() ||
        !acceptedByAll(Each, Candidate))
      continue;
    Nearest = Candidate;
    if (Candidate > Rejected)
      break;
  }
  // Special code is for its own GPU, which can at most have been renumbered.
  bool IsSpecial = Rejected.Suffix || Rejected.isEmbedded();
  if (Nearest && IsSpecial && Nearest->generation() != Rejected.generation())
    return std::nullopt;
  if (Nearest && Rejected.Suffix && !Rejected.isEmbedded())
    return std::nullopt;
  return Nearest;
}

static bool isInMacroToo(const CudaCompile &Each, const ArchFlag &Flag) {
  return !Flag.Names.empty() &&
         llvm::any_of(Each.Step.Defines, [&](StringRef Define) {
           StringRef Number = Define.split('=')
                                  .second.drop_until(llvm::isDigit)
                                  .take_while(llvm::isDigit);
           return Number == Flag.Names.front().number().str();
         });
}

static std::optional<Edit> useAllMajor(const CudaCompile &Each,
                                       const ArchFlag &Flag) {
  std::optional<ArchItem> Typed = findItem(*Each.Editor, Flag);
  if (Flag.Form == Syntax::TorchList || Flag.Form == Syntax::ClangOption)
    return std::nullopt;
  if (!Typed || Each.Step.IsDeviceOnly || !mayBeWidened(Each) ||
      !Each.toolkits().front().hasAllMajor() ||
      !Each.Editor->allowsAllMajor(Each.In, Flag) || isInMacroToo(Each, Flag))
    return std::nullopt;
  bool IsWholeValue =
      Flag.Form == Syntax::ArchOption || Flag.Form == Syntax::CMakeList;
  if (Span Value = Flag.Value.spelling(); Value && IsWholeValue)
    return Edit{Value, "all-major"};
  if (Typed->IsWholeFlag && !Typed->spansArguments())
    return Edit{Typed->Where, "-arch=all-major"};
  return std::nullopt;
}

/// Puts something that the toolkit accepts in place of the last flag to go.
static std::optional<Fix> replaceLast(const CudaCompile &Each,
                                      const ArchFlag &Flag) {
  if (std::optional<Edit> Change = useAllMajor(Each, Flag))
    return makeFix(
        Each, false,
        "build for every major architecture that the toolkit has, which "
        "takes about three times as long as building for one",
        {*Change});
  std::optional<Arch> Old = Flag.Names.back().Value;
  std::optional<Arch> Nearest =
      Old ? nearestAccepted(Each, *Old) : std::nullopt;
  if (!Nearest)
    return std::nullopt;
  return makeFix(Each, false, "build for sm_" + Nearest->str() + " instead",
                 retarget(Each, Flag, *Nearest));
}

/// The named GPUs for which the toolkits can build, and the flags that stay
/// have no machine code. With none named, it is the toolkit's oldest, if that
/// would lose all code: sm_70 has served Turing too.
static std::vector<Arch> gpusLeftOut(const CudaCompile &Each) {
  std::vector<GpuCode> All, Kept;
  for (const ArchFlag &Flag : Each.archs().Flags) {
    llvm::append_range(All, Flag.Images);
    if (!Flag.Names.empty() && Each.rejecters(Flag.Names.front()).empty())
      llvm::append_range(Kept, Flag.Images);
  }
  if (!Each.archs().isKnown() || Each.isEmbeddedOnly())
    return {};
  std::vector<Arch> Gpus;
  if (!Each.isSpecialized())
    llvm::copy_if(Each.Options.Gpus, std::back_inserter(Gpus), [&](Arch Gpu) {
      return acceptedByAll(Each, Gpu) &&
             Each.toolkits().front().coverageOf(Kept, Gpu) != Coverage::Native;
    });
  if (Arch Oldest = Each.toolkits().back().Archs.front();
      Each.Options.Gpus.empty() && !Kept.empty() &&
      acceptedByAll(Each, Oldest) && coverage(All, Oldest) != Coverage::None &&
      coverage(Kept, Oldest) == Coverage::None)
    Gpus.push_back(Oldest);
  return Gpus;
}

/// The flags for \p Gpus, as items that follow \p Typed, which spells \p Flag.
static std::vector<Edit> appendFlags(const ArchItem &Typed,
                                     const ArchFlag &Flag, const Joint &How,
                                     ArrayRef<Arch> Gpus) {
  std::vector<std::string> Items;
  bool IsOneWord =
      How.IsOneArgument || Typed.Where.text().starts_with("-gencode=");
  for (Arch Gpu : Gpus)
    Items.push_back(
        Typed.IsWholeFlag && Flag.Form != Syntax::ClangOption
            ? llvm::formatv("-gencode{0}arch=compute_{1}{2}code=sm_{1}",
                            IsOneWord ? "=" : " ", Gpu.str(), Typed.Comma)
                  .str()
            : renumber(Typed.Where.text(), Gpu));
  return appendItems(*Typed.InList, How, Items);
}

static std::string namesOf(ArrayRef<Arch> Gpus) {
  std::vector<std::string> Names;
  for (Arch Gpu : Gpus)
    Names.push_back("sm_" + Gpu.str());
  return listOf(Names);
}

/// Gives the place of one of \p Dropped to \p Gpus, and that of a flag for PTX
/// to their PTX. The others go.
static std::optional<Fix> replaceWithGpus(const CudaCompile &Each,
                                          std::vector<const ArchFlag *> Dropped,
                                          ArrayRef<Arch> Gpus) {
  auto TakeLast = [&](bool IsPtx) -> const ArchFlag * {
    auto Found =
        llvm::find_if(llvm::reverse(Dropped), [&](const ArchFlag *Flag) {
          return llvm::all_of(Flag->Images, std::mem_fn(&GpuCode::IsPtx)) ==
                 IsPtx;
        });
    return Found == Dropped.rend() ? nullptr : *Found;
  };
  const ArchFlag *Code = TakeLast(/*IsPtx=*/false),
                 *Ptx = TakeLast(/*IsPtx=*/true);
  const ArchFlag *Kept = Code ? Code : Ptx;
  std::vector<Edit> Edits = retarget(Each, *Kept, Gpus.front());
  if (Edits.empty())
    return std::nullopt;
  if (StringRef Last = Edits.back().Replacement;
      !Code && Last.consume_front("compute_") && Edits.size() > 1)
    Edits.back().Replacement = "sm_" + Last.str();
  std::optional<ArchItem> Typed = findItem(*Each.Editor, *Kept);
  std::optional<Joint> How = Typed && Gpus.size() > 1 && mayBeWidened(Each)
                                 ? Typed->joint()
                                 : std::nullopt;
  if (How && !How->NeedsQuotes)
    llvm::append_range(Edits,
                       appendFlags(*Typed, *Kept, *How, Gpus.drop_front()));
  else if (Gpus.size() > 1 && useAllMajor(Each, *Kept))
    return std::nullopt;
  else
    Gpus = Gpus.take_front();
  if (Code && Ptx &&
      Ptx->Names.front().where() != Code->Names.front().where()) {
    llvm::append_range(Edits, retarget(Each, *Ptx, Gpus.back()));
    llvm::erase(Dropped, Ptx);
  }
  llvm::erase(Dropped, Kept);
  auto Others =
      removeFlags(*Each.Editor, Dropped, Typed ? Typed->Where : Span());
  if (!Others)
    return std::nullopt;
  llvm::append_range(Edits, *Others);
  return makeFix(Each, false, "build for " + namesOf(Gpus) + " instead",
                 std::move(Edits));
}

std::optional<Fix> dropFlag(const CudaCompile &Each, const ArchFlag &Flag) {
  auto Edits = Each.Editor ? removeFlags(*Each.Editor, &Flag) : std::nullopt;
  return Edits ? makeFix(Each, false, "drop this flag", std::move(*Edits))
               : std::nullopt;
}

std::optional<Fix> dropRejected(const CudaCompile &Each,
                                ArrayRef<const ArchName *> Rejected) {
  // The user's toolkit may be newer than the tables.
  if (!Each.Editor || llvm::any_of(Rejected, [](const ArchName *Name) {
        return Name->Value && Name->Value->mayBeFuture();
      }))
    return std::nullopt;
  std::vector<Edit> Raised;
  for (const ArchName *Name : Rejected)
    if (std::optional<Arch> Live = Each.liveCodeFrom(*Name);
        Live && Name->Spelling.spelling())
      Raised.push_back({Name->Spelling.spelling(), "compute_" + Live->str()});
  if (!Raised.empty())
    return makeFix(Each, false,
                   "build each GPU's code from its own architecture",
                   std::move(Raised));
  std::vector<const ArchFlag *> Dropped;
  std::vector<Edit> Respelt;
  std::vector<std::string> Names;
  bool OthersRemain = false, IsLastToGo = true;
  for (const ArchFlag &Flag : Each.archs().Flags) {
    for (const ArchName &Name : Flag.Names) {
      if (!llvm::is_contained(Rejected, &Name))
        continue;
      if (std::optional<Edit> Change =
              Name.Value ? std::nullopt : respell(Flag, Name))
        Respelt.push_back(*Change);
      if (!Name.Value)
        continue;
      if (Dropped.empty() || Dropped.back() != &Flag)
        Dropped.push_back(&Flag);
      if (!llvm::is_contained(Names, "sm_" + Name.Value->str()))
        Names.push_back("sm_" + Name.Value->str());
    }
    // Of several statements that must all go, the last one gets the new value.
    bool IsDropped = !Dropped.empty() && Dropped.back() == &Flag;
    bool IsAccepted = llvm::all_of(Flag.Names, [&](const ArchName &Name) {
      return Each.rejecters(Name).empty();
    });
    OthersRemain |= !IsDropped && Flag.Kind != ArchFlag::Meaning::Default &&
                    (IsAccepted || !Dropped.empty());
    IsLastToGo &= IsDropped || IsAccepted || Dropped.empty();
  }
  if (!Respelt.empty())
    return makeFix(Each, false, "correct the spelling", std::move(Respelt));
  if (Dropped.empty())
    return std::nullopt;
  // A menu's entry for old cards must go on meaning those cards.
  bool MayChange =
      Each.Options.IsPorting ||
      !Each.isDefaultOfMenu(Rejected.front()->where(), /*NeedsLiveEntry=*/true);
  if (std::vector<Arch> Gpus = gpusLeftOut(Each);
      !Gpus.empty() && IsLastToGo && MayChange)
    if (std::optional<Fix> Remedy = replaceWithGpus(Each, Dropped, Gpus))
      return Remedy;
  if (auto Edits =
          OthersRemain ? removeFlags(*Each.Editor, Dropped) : std::nullopt)
    return makeFix(Each, false, "drop " + listOf(Names), std::move(*Edits));

  std::optional<Fix> Remedy =
      MayChange ? replaceLast(Each, *Dropped.back()) : std::nullopt;
  if (!Remedy)
    return std::nullopt;
  std::optional<ArchItem> Kept = findItem(*Each.Editor, *Dropped.back());
  auto Others = removeFlags(*Each.Editor, ArrayRef(Dropped).drop_back(),
                            Kept ? Kept->Where : Span());
  if (!Others)
    return std::nullopt;
  llvm::append_range(Remedy->Edits, *Others);
  return Remedy;
}

static std::optional<Edit> mend(const ArchFlag &Flag) {
  const ArchName &Virtual = Flag.Names.front(), &Code = Flag.Names.back();
  Span Typed = Virtual.Spelling.spelling();
  switch (Flag.fault()) {
  case ArchFlag::Fault::NotVirtual:
    Typed = Virtual.Spelling.slice(0, strlen("sm_")).spelling();
    return Typed ? std::optional(Edit{Typed, "compute_"}) : std::nullopt;
  case ArchFlag::Fault::Incompatible:
    if (!Typed || Flag.Names.size() > 2 || !Code.typed())
      return std::nullopt;
    return Edit{Typed, "compute_" + Code.Value->str()};
  case ArchFlag::Fault::BareList: {
    std::vector<StringRef> Codes;
    for (const ArchName &Each : ArrayRef(Flag.Names).drop_front())
      Codes.push_back(Each.Spelling.str());
    return Edit{Flag.Value.spelling(),
                ("arch=" + Virtual.Spelling.str() + ",code=[" +
                 llvm::join(Codes, ",") + "]")
                    .str()};
  }
  default: {
    // A `;` or a blank in place of the comma makes two arguments.
    StringRef Rest = Typed ? Typed.File->contents().substr(Typed.End) : "";
    StringRef Between = Rest.take_front(Rest.find_first_not_of(",; "));
    if (!Rest.substr(Between.size()).starts_with("code=") || Between == ",")
      return std::nullopt;
    return Edit{{Typed.File, Typed.End, Typed.End + uint32_t(Between.size())},
                ","};
  }
  }
}

std::optional<Fix> mendFlag(const CudaCompile &Each, const ArchFlag &Flag) {
  std::optional<Edit> Change = mend(Flag);
  return Change ? makeFix(Each, false, "correct the flag", {*Change})
                : std::nullopt;
}

std::optional<Fix> coverGpus(const CudaCompile &Each, ArrayRef<Arch> Gpus) {
  if (!mayBeWidened(Each))
    return std::nullopt;
  std::vector<Arch> Wanted;
  llvm::copy_if(Gpus, std::back_inserter(Wanted),
                [&](Arch Gpu) { return acceptedByAll(Each, Gpu); });
  auto AddPtxIfEnough = [&]() -> std::optional<Fix> {
    std::vector<GpuCode> Images = Each.archs().images(Each.toolkits().back());
    bool IsLater = Gpus.back() > Images.back().Target;
    return IsLater ? addPtx(Each) : std::nullopt;
  };
  // What the toolkit rejects will go, and may take its block with it.
  auto IsAccepted = [&](const ArchFlag &Flag) {
    return Each.rejecters(Flag.Names.front()).empty();
  };
  const ArchFlag *Last = nullptr;
  for (const ArchFlag &Flag : Each.archs().Flags)
    if (!Flag.Images.empty() && findItem(*Each.Editor, Flag) &&
        (!Last || IsAccepted(Flag) || !IsAccepted(*Last)))
      Last = &Flag;
  // An older PyTorch refuses what is newer than its list.
  if (Last && Last->Form == Syntax::TorchList && !Each.Options.IsPorting)
    llvm::erase_if(Wanted,
                   [&](Arch Gpu) { return Gpu > Last->Names[0].Value; });
  if (Wanted.empty() || !Last)
    return AddPtxIfEnough();

  ArchItem Typed = *findItem(*Each.Editor, *Last);
  if (Typed.isOneOfSeveralRuns(Each.archs()))
    return AddPtxIfEnough();
  if (std::optional<Joint> How = Typed.joint())
    return makeFix(Each, false,
                   "add " + namesOf(Wanted) +
                       "; each architecture adds to the compile time",
                   appendFlags(Typed, *Last, *How, Wanted));
  // A lone value can only be lowered, and its PTX then serves the later GPUs.
  if (llvm::any_of(Last->Images, std::mem_fn(&GpuCode::isPortable)) ||
      (Each.Options.IsPorting && Each.Options.Gpus.size() == 1))
    return makeFix(Each, false,
                   "build for " + namesOf(Wanted.front()) + " instead",
                   retarget(Each, *Last, Wanted.front()));
  return AddPtxIfEnough();
}

} // namespace cudalint
