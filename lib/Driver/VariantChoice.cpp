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

namespace {

class UnseenCode {
public:
  UnseenCode(SourcePlan &Plan, FileStore &Files, MentionIndex &Index,
             HeaderFilter Matters)
      : Index(Index), Matters(Matters), Defaults(Plan, Index),
        Macros(filesOfUnits(Plan, Files, Index), Index) {}

  void want(PlannedFile &File, const SourceFile &Source) {
    std::vector<const SourceFile *> All = Index.reachableFrom(Source);
    const Mentions &OfSource = Index.of(Source);
    uint32_t InSource = OfSource.Libraries;
    InMacros = 0;
    for (const SourceFile *Each : All) {
      const Mentions &Own = Index.of(*Each);
      // With this source's macros, it may have what it has in no other.
      if (Own.Libraries && llvm::any_of(OfSource.Macros, [&](StringRef Macro) {
            return Each->contents().contains(Macro);
          }))
        InSource |= Own.Libraries;
      InMacros |= Own.LibrariesInMacros;
    }
    std::erase_if(All, [&](const SourceFile *Each) {
      return !Matters(*Each) ||
             (Index.of(*Each).Lines.empty() && !reachedFrom(*Each));
    });
    uint32_t InAnyFlags = 0, UnsettledInAny = 0;
    size_t Wanted = 0;
    for (SourceUse &Use : usesLeft(File)) {
      uint32_t Unsettled = ~Defaults.settledLibraries(Use);
      uint32_t InFlags = reachedFrom(*Use.Flags);
      Use.IsWanted = (InSource | reachedFrom(Source) | InFlags) & Unsettled;
      for (const SourceFile *Each : All)
        if (mayShowMore(*Each, Unsettled))
          Use.IsWanted |= Shown.insert({Each, Use.Flags}).second;
      InAnyFlags |= InFlags;
      UnsettledInAny |= Unsettled;
      Wanted += Use.IsWanted;
    }
    if (Wanted > 1 && !InAnyFlags)
      for (const SourceFile *Each : All)
        if (mayShowMore(*Each, UnsettledInAny))
          File.Deciding.push_back(linesOf(*Each, UnsettledInAny));
  }

private:
  uint32_t reachedFrom(const SourceFile &File) {
    return InMacros ? InMacros & Macros.reachedFrom(File) : 0;
  }

  uint32_t reachedFrom(const SourceFlags &Flags) {
    auto [Known, IsNew] = OfFlags.try_emplace(&Flags);
    if (IsNew)
      Known->second = Macros.reachedFrom(llvm::join(Flags.Defines, " "));
    return InMacros & Known->second;
  }

  bool mayShowMore(const SourceFile &File, uint32_t Unsettled) {
    return Defaults.hasUnseenLines(File) ||
           (Index.of(File).Libraries | reachedFrom(File)) & Unsettled;
  }

  FileLines linesOf(const SourceFile &File, uint32_t Unsettled) {
    FileLines Found{File.path().str()};
    std::ranges::set_union(Index.of(File).Lines,
                           reachedFrom(File) & Unsettled ? Macros.linesOf(File)
                                                         : ArrayRef<unsigned>(),
                           std::back_inserter(Found.Lines));
    return Found;
  }

  MentionIndex &Index;
  HeaderFilter Matters;
  SeenCalls Defaults;
  LibraryMacros Macros;
  /// The libraries in the macros that the current source may have.
  uint32_t InMacros = 0;
  /// One includer with given flags is enough to show what a header has for
  /// them.
  llvm::DenseSet<std::pair<const SourceFile *, const SourceFlags *>> Shown;
  llvm::DenseMap<const SourceFlags *, uint32_t> OfFlags;
};

} // namespace

void wantUnseenCode(SourcePlan &Plan, FileStore &Files, MentionIndex &Index,
                    HeaderFilter Matters) {
  if (!hasUsesLeft(Plan))
    return;
  UnseenCode Unseen(Plan, Files, Index, Matters);
  for (auto &[Path, File] : Plan.Files)
    if (!usesLeft(File).empty())
      Unseen.want(File, *Files.read(Path));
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
        return (Known.calledIn(*Each, Use.Flags) &
                ~Known.settledLibraries(Use)) != 0;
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
