#include "Analysis/CudaCompiles.h"
#include "Fixes/BuildEditors.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Cuda/MachineNames.h"

namespace cudalint {

Span CudaCompile::firstLiteral() const {
  for (const ArchName *Name : archs().names())
    if (Span Where = Name->where())
      return Where;
  return {};
}

bool CudaCompile::hasLiteral(Span Where) const {
  return llvm::any_of(archs().names(), [&](const ArchName *Name) {
    return Name->where() == Where;
  });
}

bool CudaCompile::isPickedFromMenu(Span Literal) const {
  const Configuration *Before = &In.Variant;
  for (auto [Count, Assumed] : llvm::enumerate(In.Variant.Assumptions)) {
    if (!Assumed.NamesMachine)
      continue;
    while (Before->Assumptions.size() > Count)
      Before = &In.Project.Configurations[*Before->Parent];
    return !Variants.usesLiteral(*Before, Literal);
  }
  return false;
}

bool CudaCompile::isPickedBySwitch(Span Literal) const {
  if (!In.Variant.Parent)
    return false;
  const Assumption &Last = In.Variant.Assumptions.back();
  const Configuration &Before = In.Project.Configurations[*In.Variant.Parent];
  const Target *Same = Variants.find(Before, In.Output.Name);
  return Last.Type == Assumption::Kind::Switch &&
         isOneOf(Last.Value, {"ON", "1", "yes"}) && Same &&
         !Variants.usesLiteral(Before, Literal) &&
         llvm::any_of(Same->Compiles, [&](const Compile &Other) {
           std::vector<const ArchName *> Usual = Other.Archs.names();
           return !Usual.empty() &&
                  !std::ranges::equal(Usual, archs().names(), {},
                                      &ArchName::Value, &ArchName::Value);
         });
}

/// Whether no architecture comes from the value of a user's variable.
static bool isAllTyped(const Compile &Step) {
  return Step.Archs.isKnown() &&
         llvm::all_of(Step.Archs.names(),
                      [](const ArchName *Name) { return bool(Name->typed()); });
}

bool CudaCompile::isDefaultOfMenu(Span Literal, bool NeedsLiveEntry) const {
  auto IsLive = [&](const Compile &Entry) {
    std::vector<const ArchName *> Names = Entry.Archs.names();
    return !Names.empty() && llvm::all_of(Names, [&](const ArchName *Name) {
      return rejecters(*Name).empty();
    });
  };
  return llvm::any_of(
      In.Project.Configurations, [&](const Configuration &Other) {
        const Target *Same =
            Other.Parent ? Variants.find(Other, In.Output.Name) : nullptr;
        return Same && !Variants.usesLiteral(Other, Literal) &&
               Other.Assumptions.back().NamesMachine &&
               llvm::all_of(Same->Compiles, isAllTyped) &&
               (!NeedsLiveEntry || llvm::any_of(Same->Compiles, IsLive));
      });
}

/// Whether the script or preset that starts the build names it.
static bool isGiven(const Build &Project, const ArchName &Name) {
  Span Typed = Name.where();
  return Typed && (Typed.File->path() == Project.ToolchainFile ||
                   !Project.Files.contains(Typed.File->path().str()));
}

/// Whether a started build shows more than the build's own reading does.
static bool showsMore(const Build &Project, const Compile &Step) {
  return (Project.IsInImage && !Project.HasGuesses) ||
         llvm::any_of(Step.Archs.names(), [&](const ArchName *Name) {
           return isGiven(Project, *Name);
         });
}

ArrayRef<Toolkit> CudaCompile::rejecters(const ArchName &Name) const {
  auto Accepts = [&](const Toolkit &Nvcc) {
    return Name.Value && Nvcc.accepts(*Name.Value);
  };
  // With an unknown toolkit, or after a guess, only a misspelling is certain.
  const Build &Project = In.Project;
  bool IsInDoubt =
      !Project.KnowsToolkit ||
      (Project.StartedAt && Project.HasGuesses && !isGiven(Project, Name));
  if (IsInDoubt && Name.Value)
    return {};
  return toolkits().drop_while(Accepts).take_until(Accepts);
}

std::optional<Arch> CudaCompile::liveCodeFrom(const ArchName &Virtual) const {
  for (const ArchFlag &Flag : archs().Flags)
    if (Flag.Names.size() == 2 && &Flag.Names.front() == &Virtual &&
        rejecters(Flag.Names.back()).empty() && Virtual.typed() &&
        // A variable may give either another value, or serve other flags.
        Flag.typed().contains(Virtual.typed()) &&
        Flag.typed().contains(Flag.Names.back().typed()))
      return Flag.Names.back().Value;
  return std::nullopt;
}

bool CudaCompile::isEmbeddedOnly() const {
  std::vector<const ArchName *> Names = archs().names();
  return !Names.empty() && llvm::all_of(Names, [](const ArchName *Name) {
    return Name->Value && Name->Value->isEmbedded();
  });
}

bool CudaCompile::isSpecialized() const {
  return llvm::any_of(archs().names(), [](const ArchName *Name) {
    return Name->Value && Name->Value->Suffix;
  });
}

bool CudaCompile::servesPartOfTarget() const {
  auto NumbersOf = [](const Compile &Each) {
    std::set<unsigned> Numbers;
    for (const ArchName *Name : Each.Archs.names())
      if (Name->Value)
        Numbers.insert(Name->Value->Number);
    return Numbers;
  };
  std::set<unsigned> Own = NumbersOf(Step);
  return !Own.empty() &&
         llvm::any_of(In.Output.Compiles, [&](const Compile &Other) {
           if (Other.Lang != Language::Cuda ||
               Other.Archs.Flags.size() <= archs().Flags.size())
             return false;
           std::set<unsigned> All = NumbersOf(Other);
           return std::ranges::includes(All, Own) &&
                  *All.rbegin() > *Own.rbegin();
         });
}

/// What a compile is known by in every configuration.
static StringRef keyOf(const CudaCompile &Each) {
  return Each.Step.Sources.empty() ? Each.In.Output.Name
                                   : Each.Step.Sources.front();
}

/// Its compiler then only poses as nvcc.
static bool isSwitchedToOtherVendor(const Configuration &Variant,
                                    const Compile &Step) {
  std::vector<std::string> Names;
  for (const Assumption &Each : Variant.Assumptions)
    if (Each.Type == Assumption::Kind::Switch && Each.Value == "ON")
      Names.push_back(Each.Name);
  if (!isForOtherVendor(Names))
    return false;
  // The compile's macros may yet say that HIP runs on NVIDIA's GPUs.
  llvm::append_range(Names, Step.Defines);
  return isForOtherVendor(Names);
}

CudaCompiles::CudaCompiles(RuleContext &Context) {
  BuildEditors &Editors = Context.get<BuildEditors>();
  for (const Build &Project : Context.Builds.Builds)
    for (TargetInBuild In : Project.distinctTargets())
      for (const Compile &Step : In.Output.Compiles)
        if ((Step.Lang == Language::Cuda || !Step.Archs.names().empty()) &&
            !isSwitchedToOtherVendor(In.Variant, Step) &&
            (!Project.StartedAt || showsMore(Project, Step)))
          Compiles.push_back(
              {In, Step, Editors.of(Project), Contents, Context.Options});
  for (auto [Index, Each] : llvm::enumerate(Compiles)) {
    for (const std::string &Source : Each.Step.Sources)
      BySource[Source].push_back(Index);
    if (Each.Step.Sources.empty())
      BySource[keyOf(Each)].push_back(Index);
  }
}

std::vector<const CudaCompile *>
CudaCompiles::alternatives(const CudaCompile &Of) const {
  std::vector<const CudaCompile *> Result;
  for (size_t Index : BySource.find(keyOf(Of))->second)
    if (&Compiles[Index].In.Project == &Of.In.Project &&
        &Compiles[Index].In.Variant != &Of.In.Variant)
      Result.push_back(&Compiles[Index]);
  return Result;
}

bool CudaCompile::dependsOn(Assumption::Kind Condition, Span Literal) const {
  ArrayRef<Configuration> All = In.Project.Configurations;
  return llvm::any_of(All, [&](const Configuration &Variant) {
    if (!Variant.Parent)
      return false;
    const Configuration &Parent = All[*Variant.Parent];
    auto Added =
        ArrayRef(Variant.Assumptions).drop_front(Parent.Assumptions.size());
    // A test that only a switch leads to has no say in the default build.
    return std::ranges::count(Added, Condition, &Assumption::Type) &&
           (!In.Variant.Assumptions.empty() ||
            !std::ranges::count(Parent.Assumptions, Assumption::Kind::Switch,
                                &Assumption::Type)) &&
           Variants.usesLiteral(Variant, Literal) !=
               Variants.usesLiteral(Parent, Literal);
  });
}

bool isOnlyLikely(TargetInBuild In, const FragileWord &Word) {
  auto IsGuess = [](const Assumption &Each) {
    return Each.Type != Assumption::Kind::Switch;
  };
  return llvm::any_of(In.Variant.Assumptions, IsGuess) ||
         llvm::any_of(
             In.Project.Configurations, [&](const Configuration &Other) {
               const Target *Same =
                   Other.Parent &&
                           &In.Project.Configurations[*Other.Parent] ==
                               &In.Variant &&
                           IsGuess(Other.Assumptions.back())
                       ? Other.find(In.Output.Name)
                       : nullptr;
               return Same &&
                      llvm::none_of(Same->Compiles, [&](const Compile &Step) {
                        return llvm::is_contained(Step.Fragile, Word);
                      });
             });
}

void noteConfiguration(const Configuration &Variant, Finding &Found) {
  std::string Build = "in the build";
  std::vector<std::string> Conditions;
  for (const Assumption &Assumed : Variant.Assumptions)
    if (Assumed.IsPlatform)
      Build += " on " + Assumed.describe();
    else
      Conditions.push_back(Assumed.describe());
  if (!Conditions.empty())
    Build += " with " + listOf(Conditions);
  if (!Variant.Assumptions.empty())
    Found.Notes.push_back({Variant.Assumptions.back().Where, Build});
}

} // namespace cudalint
