#include "VariantChoice.h"
#include "LibraryMacros.h"
#include "SeenCalls.h"
#include "cudalint/Cuda/MachineNames.h"

namespace cudalint {

/// For one file in one round. The code under the rest is counted as unjudged.
static constexpr size_t MaxSuppositions = 8;

static auto usesLeft(PlannedFile &File) {
  return llvm::make_filter_range(File.Uses, [&File](const SourceUse &Use) {
    return !File.IsPlain && !File.Units.empty() &&
           !File.UnitOfFlags.contains(Use.Flags);
  });
}

static bool hasUsesLeft(SourcePlan &Plan) {
  return llvm::any_of(
      Plan.Files, [](auto &Each) { return !usesLeft(Each.second).empty(); });
}

static std::vector<const SourceFile *>
filesOfUnits(const SourcePlan &Plan, FileStore &Files, MentionIndex &Index) {
  std::vector<const SourceFile *> Sources;
  for (const auto &[Path, File] : Plan.Files)
    if (!File.IsPlain && !File.Units.empty())
      Sources.push_back(Files.read(Path));
  return Index.reachableFromAny(Sources);
}

void wantUnseenCode(SourcePlan &Plan, FileStore &Files, MentionIndex &Index,
                    HeaderFilter Matters) {
  if (!hasUsesLeft(Plan))
    return;
  SeenCalls Defaults(Plan, Index);
  LibraryMacros Macros(filesOfUnits(Plan, Files, Index), Index);
  // One includer with given flags is enough to show what a header has for them.
  llvm::DenseSet<std::pair<const SourceFile *, const SourceFlags *>> Shown;
  llvm::DenseMap<const SourceFlags *, uint32_t> OfFlags;
  for (auto &[Path, File] : Plan.Files) {
    if (usesLeft(File).empty())
      continue;
    std::vector<const SourceFile *> All =
        Index.reachableFrom(*Files.read(Path));
    const Mentions &OfSource = Index.of(*All.front());
    uint32_t InSource = OfSource.Libraries, InMacros = 0;
    for (const SourceFile *Each : All) {
      const Mentions &Own = Index.of(*Each);
      // With this source's macros, it may have what it has in no other.
      uint32_t Within = Own.Libraries;
      for (const SourceFile *Inner : Index.includedBy(*Each))
        Within |= Index.of(*Inner).Libraries;
      if (Each != All.front() && (Within & ~InSource) &&
          llvm::any_of(OfSource.Macros, [&](StringRef Macro) {
            return Each->contents().contains(Macro);
          }))
        InSource |= Within;
      InMacros |= Own.LibrariesInMacros;
    }
    auto Reached = [&](const SourceFile &From) {
      return InMacros ? InMacros & Macros.reachedFrom(From) : 0;
    };
    SmallVector<const SourceFile *> Relevant;
    for (const SourceFile *Each : All)
      if (Matters(*Each) && (!Index.of(*Each).Lines.empty() || Reached(*Each)))
        Relevant.push_back(Each);
    for (SourceUse &Use : usesLeft(File)) {
      uint32_t Unsettled = ~Defaults.settledLibraries(Use);
      auto [InFlags, IsNew] = OfFlags.try_emplace(Use.Flags);
      if (IsNew)
        InFlags->second =
            Macros.reachedFrom(llvm::join(Use.Flags->Defines, " "));
      Use.IsWanted =
          (InSource | Reached(*All.front()) | (InMacros & InFlags->second)) &
          Unsettled;
      for (const SourceFile *Each : Relevant)
        if (Defaults.hasUnseenLines(*Each) ||
            ((Index.of(*Each).Libraries | Reached(*Each)) & Unsettled))
          Use.IsWanted |= Shown.insert({Each, Use.Flags}).second;
    }
  }
}

void wantUnlinkedCalls(SourcePlan &Plan, FileStore &Files, MentionIndex &Index,
                       HeaderFilter Matters) {
  if (!hasUsesLeft(Plan))
    return;
  SeenCalls Known(Plan, Index);
  for (auto &[Path, File] : Plan.Files) {
    if (usesLeft(File).empty())
      continue;
    const SourceFile &Source = *Files.read(Path);
    std::vector<const SourceFile *> Callers = Index.reachableFrom(Source);
    std::erase_if(Callers, [&](const SourceFile *Each) {
      return !Matters(*Each) || !Known.calledIn(*Each);
    });
    for (SourceUse &Use : usesLeft(File)) {
      auto IsUnlinked = [&](const SourceFile *Each) {
        return Known.callsUnlinked(*Each, Use);
      };
      Use.IsWanted |=
          llvm::any_of(Callers, IsUnlinked) &&
          llvm::any_of(Known.reachableUnder(Source, Use.Flags), IsUnlinked);
    }
  }
}

/// How the flags define the macro; empty if they do not.
static StringRef settingOf(ArrayRef<StringRef> Defines, StringRef Macro) {
  for (StringRef Define : llvm::reverse(Defines))
    if (Define.split('=').first == Macro)
      return Define;
  return {};
}

void wantUnseenKernels(SourcePlan &Plan) {
  // One unit with a setting is enough to show what a test gives for it.
  std::set<std::tuple<Span, StringRef, StringRef>> Shown;
  for (bool IsDefault : {true, false})
    for (auto &[Path, File] : Plan.Files) {
      if (File.Units.empty() || File.Units.front().DeviceSwitches.empty())
        continue;
      const auto &Switches = File.Units.front().DeviceSwitches;
      llvm::SmallDenseSet<StringRef, 16> Macros;
      for (const Unit::Switch &Each : Switches)
        Macros.insert(Each.Macro);
      // Most flags differ in other macros.
      std::set<SmallVector<StringRef>> Settings;
      for (SourceUse &Use : File.Uses) {
        if (Use.IsDefault != IsDefault)
          continue;
        SmallVector<StringRef> Own;
        for (StringRef Define : Use.Flags->Defines)
          if (Macros.contains(Define.split('=').first))
            Own.push_back(Define);
        if (Settings.insert(Own).second)
          for (const auto &[Macro, Where] : Switches)
            Use.IsWanted |=
                Shown.emplace(Where, Macro, settingOf(Own, Macro)).second;
      }
    }
}

void wantAroundNewLaunches(SourcePlan &Plan) {
  std::set<Span> Launches;
  llvm::DenseSet<const Target *> Wanted;
  for (bool IsDefault : {true, false}) {
    for (const auto &[Path, File] : Plan.Files) {
      for (const SourceUse &Use : File.Uses) {
        const Unit *Facts =
            Use.IsDefault == IsDefault ? File.unitOf(Use) : nullptr;
        if (!Facts)
          continue;
        size_t Before = Launches.size();
        for (const Unit::LaunchPosition &Each : Facts->LaunchPositions)
          Launches.insert(Each.Where);
        if (IsDefault || Launches.size() == Before)
          continue;
        for (const auto &Output : Use.Variant->Targets)
          Wanted.insert(Output.get());
      }
    }
  }
  for (auto &[Path, File] : Plan.Files)
    for (SourceUse &Use : File.Uses)
      Use.IsWanted |= !File.IsPlain && Wanted.contains(Use.Output);
}

bool wantSupposedCode(SourcePlan &Plan, std::set<Span> &Tried,
                      HeaderFilter Matters) {
  bool HasAdded = false;
  for (auto &[Path, File] : Plan.Files) {
    SourceJob Job;
    std::set<std::vector<std::string>> Added;
    for (size_t At = 0, Count = File.Uses.size(); At < Count; ++At) {
      SourceUse Use = File.Uses[At];
      const Unit *Facts = Use.IsDefault || !Use.Flags->Supposed.empty()
                              ? File.unitOf(Use)
                              : nullptr;
      if (!Facts || Facts->Suppositions.empty())
        continue;
      File.describeMacros(Job);
      auto IsOfBuild = [&](StringRef Define) {
        return std::ranges::binary_search(Job.BuildMacros,
                                          Define.split('=').first);
      };
      for (const auto &[Test, Defines] : Facts->Suppositions)
        if (Added.size() < MaxSuppositions && Test && Matters(*Test.File) &&
            !llvm::any_of(Defines, IsOfBuild) && !isForOtherVendor(Defines) &&
            Tried.insert(Test).second && Added.insert(Defines).second)
          Plan.addSupposed(File, Use, Defines);
    }
    HasAdded |= !Added.empty();
  }
  return HasAdded;
}

} // namespace cudalint
