// Has workers check the units that include a fixed file, and looks in their
// links for what the new code calls.

#include "../SourcePlan.h"
#include "UnitCheck.h"
#include "cudalint/Core/Archive.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/WorkerPool.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint {

static bool provides(const Target &Part, const LinkNeed &Need,
                     const SourceModel &Sources) {
  if (Need.IsLibrary)
    return (Part.LinksRuntime && Need.Name == runtimeLibrary().LinkName) ||
           llvm::any_of(Part.Libraries, [&](const LinkedLibrary &Each) {
             return libraryNamed(Each.Name) == libraryNamed(Need.Name);
           });
  for (const Compile &Step : Part.Compiles)
    for (const Unit *Each : Sources.unitsOf(Step))
      for (const auto &Defined : Each->Functions)
        if (Defined->Name == Need.Name && !Defined->IsLocal &&
            !Defined->IsDiscardable)
          return true;
  return false;
}

static FixVerdict checkLink(const Configuration &Variant, const Target &Link,
                            const LinkNeed &Need, const SourceModel &Sources) {
  bool IsSure = Link.Type == Target::Kind::Executable;
  for (const Target *Part : Variant.linkedParts(Link)) {
    if (provides(*Part, Need, Sources))
      return {};
    IsSure &= !Part->HasUnknownInputs && Part->Prebuilt.empty() &&
              llvm::all_of(Part->Libraries, [](const LinkedLibrary &Each) {
                return libraryNamed(Each.Name);
              });
  }
  std::string What = Need.IsLibrary ? "-l" + Need.Name : "'" + Need.Name + "'";
  return IsSure ? broken("'" + Link.Name + "' lacks " + What)
                : unconfirmed("'" + Link.Name + "' may lack " + What);
}

static FixVerdict checkLinks(const PlannedFile &File, const LinkNeed &Need,
                             const SourceModel &Sources) {
  FixVerdict Verdict;
  for (const SourceUse &Use : File.Uses) {
    if (!Use.Output)
      return unconfirmed("'" + Need.Name + "' may not be linked");
    bool IsTaken = false;
    for (const auto &Link : Use.Variant->Targets) {
      if (Link->Type > Target::Kind::SharedLibrary ||
          !llvm::is_contained(Link->Dependencies, Use.Output->Name))
        continue;
      IsTaken = true;
      worsen(Verdict, checkLink(*Use.Variant, *Link, Need, Sources));
    }
    if (!IsTaken)
      worsen(Verdict, checkLink(*Use.Variant, *Use.Output, Need, Sources));
  }
  return Verdict;
}

/// An unsafe fix promises nothing, so two of a header's units are enough to
/// show that it is broken.
static constexpr unsigned MaxReadersOfUnsafe = 2;

namespace {

class SourceChecker {
public:
  SourceChecker(Trial &Fixed, const FixCheckInputs &In)
      : Fixed(Fixed), In(In), Sources(In.Sources()) {
    llvm::DenseMap<const SourceFile *, unsigned> Readers;
    // Those that are read anyway come first, and then the cheapest.
    auto Units = llvm::to_vector(llvm::make_pointer_range(Sources.Model.Units));
    std::ranges::stable_sort(Units, {}, [&](const Unit *Each) {
      return std::pair(!Fixed.touches(Each->Files.front()->path()),
                       Each->Files.size());
    });
    for (const Unit *Each : Units)
      for (const SourceFile *File : Each->Files)
        if (Fixed.touches(File->path()) &&
            (++Readers[File] <= MaxReadersOfUnsafe || hasSafeFix(File->path())))
          FixedFilesOf.try_emplace(Each->Files.front()->path());
    for (const Unit *Each : Units)
      if (auto Read = FixedFilesOf.find(Each->Files.front()->path());
          Read != FixedFilesOf.end())
        for (const SourceFile *File : Each->Files)
          if (Fixed.touches(File->path()))
            Read->second.insert(File->path());
  }

  std::vector<Objection> run() {
    std::vector<std::string> Paths;
    for (StringRef Path : llvm::make_first_range(FixedFilesOf))
      if (!mayHoldCupyKernels(Fixed.Files, Path))
        Paths.emplace_back(Path);
    SourceAnalyzer Before(In.Project.Files, In.Project.ProjectFiles, {});
    SourceAnalyzer After(Fixed.Files, In.Project.ProjectFiles, {});
    std::vector<std::optional<UnitReport>> Reports(Paths.size());
    auto Work = [&](StringRef Path) {
      ArchiveWriter Out;
      Out(checkUnit(jobFor(Path), Fixed, In.Options, Before, After));
      return Out.finish();
    };
    auto Done = [&](size_t At, Expected<std::string> Bytes) {
      ArchiveContext Context(Fixed.Files);
      if (auto Sent = llvm::expectedToOptional(std::move(Bytes)))
        ArchiveReader(Context, *Sent)(Reports[At].emplace());
    };
    WorkerPool({In.Project.Jobs}, Work).run(Paths, Done);
    for (auto [Path, Report] : llvm::zip(Paths, Reports))
      hear(Path, Report);
    for (FixIndex Fix = 0; Fix < Fixed.Fixes.size(); ++Fix)
      if (!Seen.contains(Fix))
        blame(Fix, unconfirmed("no known compile reads the new text"));
    return std::move(Objections);
  }

private:
  bool hasSafeFix(StringRef Path) const {
    return llvm::any_of(
        Fixed.fixesIn([&](StringRef Each) { return Each == Path; }),
        [&](FixIndex Each) { return Fixed.Fixes[Each]->IsSafe; });
  }

  const PlannedFile &planOf(StringRef Path) const {
    return Sources.Plan->Files.find(Path)->second;
  }

  SourceJob jobFor(StringRef Path) const {
    const PlannedFile &File = planOf(Path);
    llvm::SetVector<const SourceFlags *> Variants;
    for (const SourceUse &Use : File.Uses)
      Variants.insert(Use.Flags);
    SourceJob Job{Path.str(), {Variants.begin(), Variants.end()}};
    Job.Archs = File.defaultArchs();
    return Job;
  }

  void blame(FixIndex Fix, FixVerdict Verdict) {
    if (Verdict.Is != FixVerdict::Kind::Confirmed)
      Objections.push_back({std::move(Verdict), {Fix}, /*IsInOwnText=*/true});
  }

  void hear(StringRef Path, const std::optional<UnitReport> &Report) {
    if (!Report || Report->IsDamaged) {
      std::string Name = relativePath(Fixed.Files.root(), Path);
      Objections.push_back({Report ? broken(Name + " does not parse")
                                   : unconfirmed(Name + " cannot be analysed"),
                            Fixed.fixesIn([&](StringRef Each) {
                              return FixedFilesOf[Path].contains(Each);
                            }),
                            /*IsInOwnText=*/false, /*IsLostWork=*/!Report});
      // What else was found in it may be another fix's fault.
      Seen.insert_range(Objections.back().Suspects);
      return;
    }
    for (const UnitReport::Remark &Each : Report->Remarks) {
      Seen.insert(Each.Fix);
      blame(Each.Fix, Each.Verdict);
    }
    llvm::StringMap<FixVerdict> OfNeed;
    for (const LinkNeed &Need : Report->Needs) {
      auto [Known, IsNew] = OfNeed.try_emplace(Need.Name);
      if (IsNew)
        Known->second = checkLinks(planOf(Path), Need, Sources.Model);
      blame(Need.Fix, Known->second);
    }
  }

  Trial &Fixed;
  const FixCheckInputs &In;
  const SourceAnalysis &Sources;
  /// By the path of a unit's main file.
  std::map<StringRef, std::set<StringRef>> FixedFilesOf;
  llvm::DenseSet<FixIndex> Seen;
  std::vector<Objection> Objections;
};

} // namespace

std::vector<Objection> checkSources(Trial &Fixed, const FixCheckInputs &In) {
  return SourceChecker(Fixed, In).run();
}

} // namespace cudalint
