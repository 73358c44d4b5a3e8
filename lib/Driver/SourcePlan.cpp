#include "SourcePlan.h"
#include "LooseFiles.h"
#include "cudalint/Cuda/DeviceArchs.h"
#include "cudalint/Cuda/MachineNames.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

static constexpr size_t MaxBuildsOfSource = 3;

const Unit *PlannedFile::unitOf(const SourceUse &Use) const {
  auto Done = UnitOfFlags.find(Use.Flags);
  return Done == UnitOfFlags.end() || Done->second == NoIndex
             ? nullptr
             : &Units[Done->second];
}

std::vector<Arch> PlannedFile::defaultArchs() const {
  auto PassesOf = [](const SourceUse &Use) {
    return Use.Step && Use.Step->Lang == Language::Cuda
               ? devicePassesOf(Use.Step->Archs, Use.Variant->Toolkits)
               : std::set<Arch>();
  };
  std::set<Arch> Archs, Lower;
  std::set<const SourceFlags *> DefaultFlags;
  for (const SourceUse &Use : Uses) {
    if (!Use.IsDefault)
      continue;
    Archs.merge(PassesOf(Use));
    DefaultFlags.insert(Use.Flags);
  }
  for (const SourceUse &Use : Uses)
    if (!Use.IsDefault && DefaultFlags.contains(Use.Flags))
      for (Arch Each : PassesOf(Use))
        if (Archs.empty() || Each < *Archs.begin())
          Lower.insert(Each);
  Archs.merge(Lower);
  return {Archs.begin(), Archs.end()};
}

void PlannedFile::describeMacros(SourceJob &Job) const {
  std::set<const SourceFlags *> Seen;
  llvm::DenseSet<StringRef> Macros(OtherMacros.begin(), OtherMacros.end());
  for (const SourceUse &Use : Uses) {
    Job.HasUnknownFlags |=
        Use.IsDefault && (!Use.Step || Use.Step->HasUnknownFlags);
    if (Use.Step && Use.Flags->Supposed.empty() &&
        Seen.insert(Use.Flags).second)
      for (StringRef Define : Use.Flags->Defines)
        Macros.insert(Define.split('=').first);
  }
  Job.BuildMacros.assign(Macros.begin(), Macros.end());
  llvm::sort(Job.BuildMacros);
}

const SourceFlags *SourcePlan::flagsOf(const Compile &Step, const Toolkit &Nvcc,
                                       bool HasMadeHeader) {
  SourceFlags Flags{Step.Lang, Nvcc.versionMacro(),
                    Step.Standard.str().drop_until(llvm::isDigit).str(),
                    Step.Defines};
  for (const std::string &Folder : Step.IncludeDirs)
    if (Store.isDirectory(Folder) &&
        !llvm::is_contained(Flags.IncludeDirs, Folder))
      Flags.IncludeDirs.push_back(Folder);
  Flags.ForcedIncludes = Step.ForcedIncludes;
  for (const MadeHeader &Each : Step.MadeHeaders)
    if (Each.IsComplete)
      Flags.MadeHeaders.push_back(Each.Name);
  if (!HasMadeHeader)
    Flags.Defines.resize(Flags.Defines.size() - Step.MadeDefines);
  if (Step.Tool == Compiler::Nvcc && Step.Lang != Language::Cuda)
    Flags.Defines.emplace_back("__NVCC__");
  if (Step.IsRelocatable)
    Flags.Defines.emplace_back("__CUDACC_RDC__");
  return &*FlagPool.insert(std::move(Flags)).first;
}

/// One of them may include the others, and a flag may name one.
bool SourcePlan::mayIncludeMadeHeader(const Compile &Step, StringRef Source,
                                      MentionIndex &Index) {
  const SourceFile *File = Store.read(Source);
  if (!File || !Step.MadeDefines || !Step.ForcedIncludes.empty())
    return true;
  auto IsIncluded = [&](const MadeHeader &Made) {
    auto [Known, IsNew] = MayInclude.try_emplace({Source, Made.Name});
    if (IsNew)
      Known->second =
          llvm::any_of(Index.reachableFrom(*File), [&](const SourceFile *Each) {
            return llvm::is_contained(Index.of(*Each).Includes, Made.Name);
          });
    return Known->second;
  };
  auto IsInFlags = [&](const MadeHeader &Made) {
    return llvm::any_of(Step.Defines, [&](StringRef Define) {
      return Define.contains(Made.Name);
    });
  };
  return llvm::any_of(Step.MadeHeaders, IsIncluded) ||
         llvm::any_of(Step.MadeHeaders, IsInFlags);
}

/// A script that starts a build with its own variables only sets switches.
static bool repeatsBuild(const SourceUse &Later, const SourceUse &Use) {
  return Later.Project->StartedAt && Use.IsWanted &&
         Use.Project->Path == Later.Project->Path &&
         Use.Flags->Lang == Later.Flags->Lang &&
         (Use.HasCuda || !Later.HasCuda);
}

/// Each of a library's tests may compile it anew, with flags of its own. Past
/// the first few builds, these count as switches too.
static bool hasEnoughBuilds(const SourceUse &Later, ArrayRef<SourceUse> Uses) {
  llvm::SmallDenseSet<const Build *> Builds;
  llvm::SmallDenseSet<const SourceFlags *> Flags;
  for (const SourceUse &Use : Uses)
    if (Use.IsWanted && Use.Flags->Lang == Later.Flags->Lang &&
        (Use.HasCuda || !Later.HasCuda) && Flags.insert(Use.Flags).second)
      Builds.insert(Use.Project);
  return Builds.size() >= MaxBuildsOfSource;
}

void SourcePlan::addCompile(TargetInBuild In, const Compile &Step,
                            ArrayRef<StringRef> Sources, MentionIndex &Index) {
  std::array<SmallVector<const SourceFlags *, 2>, 2> ByMadeHeader;
  bool HasCuda = WithCuda.contains(&In.Variant);
  for (StringRef Path : Sources) {
    bool HasMadeHeader = mayIncludeMadeHeader(Step, Path, Index);
    // The two ends of a range of toolkits stand for all of it.
    SmallVector<const SourceFlags *, 2> &Ends = ByMadeHeader[HasMadeHeader];
    ArrayRef<Toolkit> Toolkits = In.Variant.Toolkits;
    if (Ends.empty()) {
      Ends = {flagsOf(Step, Toolkits.back(), HasMadeHeader)};
      if (Toolkits.size() > 1)
        Ends.push_back(flagsOf(Step, Toolkits.front(), HasMadeHeader));
    }
    // With CUDA off by default, the build that turns it on counts as well.
    const Configuration *&Default = DefaultOfFile[Path];
    if (!Default ||
        (HasCuda && Default != &In.Variant && !WithCuda.contains(Default)))
      Default = &In.Variant;
    bool IsDefault = Default == &In.Variant;
    std::vector<SourceUse> &Uses = Files[Path.str()].Uses;
    for (const SourceFlags *Flags : Ends) {
      SourceUse Use{Flags, &In.Project, &In.Variant, &In.Output,
                    &Step, IsDefault,   HasCuda};
      // This build's uses come last, and may be thousands.
      auto OfOthers = ArrayRef(Uses).take_front(
          llvm::partition_point(Uses,
                                [&](const SourceUse &Each) {
                                  return Each.Project != &In.Project;
                                }) -
          Uses.begin());
      Use.IsWanted =
          IsDefault && !hasEnoughBuilds(Use, OfOthers) &&
          llvm::none_of(OfOthers, std::bind_front(repeatsBuild, Use));
      Uses.push_back(Use);
    }
  }
}

void SourcePlan::addBuild(const Build &Project, const llvm::StringSet<> *Only,
                          MentionIndex &Index) {
  DefaultOfFile.clear();
  WithCuda.clear();
  for (const Configuration &Variant : Project.Configurations)
    if (Variant.compilesCuda())
      WithCuda.insert(&Variant);
  for (TargetInBuild In : Project.distinctTargets())
    for (const Compile &Step : In.Output.Compiles) {
      SmallVector<StringRef> Sources;
      for (StringRef Path : Step.Sources)
        if (!Only || Only->contains(Path))
          Sources.push_back(Path);
      if (Sources.empty())
        continue;
      // A configured header may define such a macro beside CUDA's own.
      if (In.Variant.Parent &&
          isForOtherVendor(ArrayRef(Step.Defines).drop_back(Step.MadeDefines)))
        noteMacros(Step);
      else
        addCompile(In, Step, Sources, Index);
    }
  if (Project.Judged != Build::Scope::Principal)
    return;
  llvm::DenseSet<const Target *> Seen;
  for (const Configuration &Variant : Project.Configurations)
    for (const auto &Output : Variant.Targets)
      if (Seen.insert(Output.get()).second)
        for (const Compile &Step : Output->Compiles)
          noteMacros(Step);
}

void SourcePlan::noteMacros(const Compile &Step) {
  for (const std::string &Path : Step.Sources)
    if (auto Planned = Files.find(Path); Planned != Files.end())
      for (StringRef Define : Step.Defines)
        Planned->second.OtherMacros.emplace(Define.split('=').first);
}

void SourcePlan::addLooseFile(const std::string &Path, Language Lang,
                              const Toolkit &Nvcc) {
  SourceFlags Flags{Lang, Nvcc.versionMacro()};
  if (const SourceFile *File = Store.read(Path))
    Flags.Defines = cudaSwitchesIn(*File);
  Files[Path].Uses.push_back({&*FlagPool.insert(std::move(Flags)).first});
}

void SourcePlan::addSupposed(PlannedFile &File, SourceUse Base,
                             ArrayRef<std::string> Defines) {
  SourceFlags Flags = *Base.Flags;
  for (StringRef Define : Defines) {
    Flags.Defines.emplace_back(Define);
    Flags.Supposed.emplace_back(Define.split('=').first);
  }
  Base.Flags = &*FlagPool.insert(std::move(Flags)).first;
  Base.IsDefault = Base.IsDeferred = false;
  Base.IsWanted = true;
  File.Uses.push_back(Base);
}

} // namespace cudalint
