#include "AnalyzeSources.h"
#include "CpuBuilds.h"
#include "LooseFiles.h"
#include "OutsideLaunches.h"
#include "PlainSources.h"
#include "SourceRunner.h"
#include "ThinSources.h"
#include "VariantChoice.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Driver/BorrowedCode.h"
#include "llvm/Support/Path.h"

namespace cudalint {
namespace {

/// Tests within tests of macros that an absent header may define.
constexpr unsigned MaxSupposedDepth = 3;

/// Past this, sending a file's other flags costs more than reading it again.
constexpr size_t MaxSpareDefines = 4000;

std::vector<const SourceFlags *> sparesOf(const PlannedFile &File) {
  std::vector<const SourceFlags *> Spares;
  size_t Defines = 0;
  for (const SourceUse &Use : File.Uses)
    if (File.Units.empty() && !File.UnitOfFlags.contains(Use.Flags) &&
        !llvm::is_contained(Spares, Use.Flags)) {
      Spares.push_back(Use.Flags);
      Defines += Use.Flags->Defines.size();
    }
  if (Defines > MaxSpareDefines)
    Spares.clear();
  return Spares;
}

class ProjectAnalysis {
public:
  ProjectAnalysis(SourceRunner &Runner, MentionIndex &Index,
                  const SourceScope &Scope)
      : Runner(Runner), Inputs(Runner.Inputs), Scope(Scope),
        Files(Inputs.Files), Plan(Files), Index(Index) {}

  SourceAnalysis run() {
    for (const Build &Project : Inputs.Builds.Builds)
      Plan.addBuild(Project, Scope.Only, Index);
    if (Inputs.Watched.empty()) {
      deferPlainSources(Plan, Files, Index);
      deferCpuBuilds(Plan, Files, Index);
    }
    addLooseSources();
    if (Inputs.Watched.empty())
      dropIdleCopies(Plan, Files, Index);
    if (Inputs.Watched.empty() && !Inputs.LowersAllKernels)
      findThinSources(Plan, Files, Index);
    analyzeWanted();
    while (wantLenders(Plan))
      analyzeWanted();
    lendHeaders(Plan);
    while (wantCallersOfCuda(Plan, Files, Index))
      analyzeWanted();
    auto Matters = [&](const SourceFile &Each) {
      return isChosen(Each.path());
    };
    wantWithOutsideLaunches(Plan);
    analyzeWanted();
    wantUnseenKernels(Plan);
    analyzeWanted();
    wantUnseenCode(Plan, Files, Index, Matters);
    analyzeWanted(/*ForHostAlone=*/true);
    wantUnlinkedCalls(Plan, Files, Index, Matters);
    analyzeWanted(/*ForHostAlone=*/true);
    wantAroundNewLaunches(Plan);
    wantCpuBuildsWithCalls(Plan, Index);
    analyzeWanted(/*ForHostAlone=*/true);
    // Only now is it known which headers nothing includes.
    addLooseHeaders();
    analyzeWanted();
    std::set<Span> Tried;
    for (unsigned Depth = 0;
         Depth < MaxSupposedDepth && wantSupposedCode(Plan, Tried, Matters);
         ++Depth)
      analyzeWanted();
    excuseFallbackHeaders(Plan, Files, Index);
    if (!Scope.Only)
      Runner.rest();
    Outcome.Model = assemble();
    Outcome.Plan = std::make_shared<SourcePlan>(std::move(Plan));
    return std::move(Outcome);
  }

private:
  bool isChosen(StringRef Path) const {
    return !Scope.Only || Scope.Only->contains(Path);
  }

  void addLooseSources() {
    for (const std::string &Path : Inputs.Candidates) {
      if (!isChosen(Path))
        continue;
      if (mayHoldCupyKernels(Files, Path))
        Plan.addLooseFile(Path, Language::Cxx, Inputs.Nvcc);
      std::optional<Language> Lang = languageOfFile(Path);
      if (!Lang || Plan.Files.contains(Path))
        continue;
      // Whatever its name, a file with a launch is meant for nvcc.
      const SourceFile *File =
          Lang == Language::Cuda ? nullptr : Files.read(Path);
      bool IsForNvcc = File && (Index.of(*File).HasLaunch ||
                                llvm::sys::path::stem(Path).ends_with(".cu"));
      Plan.addLooseFile(Path, IsForNvcc ? Language::Cuda : *Lang, Inputs.Nvcc);
    }
  }

  /// A vendored library has many headers of device code that nobody uses.
  bool mayHaveFindings(const SourceFile &Header) {
    return !Index.of(Header).Lines.empty() ||
           (containsAny(Header.contents(), {"__global__", "__device__"}) &&
            vendoredFolderOf(Files.root(), Header.path()).empty());
  }

  void addLooseHeaders() {
    for (const std::string &Path : Inputs.Candidates) {
      if (!isChosen(Path) || !isHeaderFile(Path) || Plan.Files.contains(Path))
        continue;
      // One that cannot be read is added too, to be listed as a gap.
      const SourceFile *File = Files.read(Path);
      if (!File || (!Includers.contains(File) && mayHaveFindings(*File)))
        Plan.addLooseFile(Path, Language::Cuda, Inputs.Nvcc);
    }
  }

  SourceJob::Kernels loweringOf(StringRef Path) const {
    using enum SourceJob::Kernels;
    return Scope.ForHostAlone && Scope.ForHostAlone->contains(Path) ? None
           : Inputs.LowersAllKernels                                ? All
           : Scope.SparesHeaders ? IfOwn
                                 : AsRulesAsk;
  }

  /// A variant that is read for its host code may show a kernel that no other
  /// has. Such a job is done again, with its kernels.
  void judgeNewKernels(ArrayRef<SourceJob> Jobs,
                       llvm::MutableArrayRef<SourceResult> Results) {
    std::vector<SourceJob> Again;
    std::vector<SourceResult *> Outdated;
    for (auto [Job, Result] : llvm::zip(Jobs, Results)) {
      SourceJob::Kernels Lowers = loweringOf(Job.Path);
      if (Lowers == SourceJob::Kernels::None)
        continue;
      size_t Before = SeenKernels.size();
      for (const Unit &In : Result.Units)
        for (const Subject &Each : In.Subjects)
          if (Each.Is == Subject::Kind::Kernel && !Each.SkippedIn)
            SeenKernels.insert(Each.Where);
      if (Job.Lowers != Lowers && SeenKernels.size() > Before) {
        Again.emplace_back(Job).Lowers = Lowers;
        Outdated.push_back(&Result);
      }
    }
    for (auto [Old, New] :
         llvm::zip(Outdated, Runner.run(Again, Scope, Outcome)))
      *Old = std::move(New);
  }

  void analyzeWanted(bool ForHostAlone = false) {
    std::vector<SourceJob> Jobs;
    for (auto &[Path, File] : Plan.Files) {
      SourceJob Job{Path};
      for (const SourceUse &Use : File.Uses)
        if (Use.IsWanted &&
            File.UnitOfFlags.try_emplace(Use.Flags, NoIndex).second)
          Job.Variants.push_back(Use.Flags);
      if (Job.Variants.empty())
        continue;
      Job.Spares = sparesOf(File);
      Job.Archs = File.defaultArchs();
      File.describeMacros(Job);
      Job.Watched = Inputs.Watched;
      Job.LaunchesElsewhere = File.LaunchesElsewhere;
      Job.SkipsHeaders = File.IsThin && File.Units.empty();
      Job.Lowers = ForHostAlone ? SourceJob::Kernels::None : loweringOf(Path);
      Job.SparesHeaders = Scope.SparesHeaders;
      Jobs.push_back(std::move(Job));
    }
    std::vector<SourceResult> Results = Runner.run(Jobs, Scope, Outcome);
    judgeNewKernels(Jobs, Results);
    for (auto [Job, Result] : llvm::zip(Jobs, Results)) {
      PlannedFile &File = Plan.Files[Job.Path];
      for (auto [Flags, Own] : llvm::zip(
               llvm::concat<const SourceFlags *>(Job.Variants, Job.Spares),
               Result.UnitOfVariant))
        if (Own != NoIndex)
          File.UnitOfFlags[Flags] = File.Units.size() + Own;
      for (Unit &Each : Result.Units) {
        if (Each.Files.empty())
          Each.Files.push_back(Files.read(Job.Path));
        for (const SourceFile *Included : llvm::drop_begin(Each.Files))
          Includers[Included].push_back(Each.Files.front());
        File.Units.push_back(std::move(Each));
      }
    }
  }

  /// A file that no build names is best understood where it is included.
  bool isOnlyIncluded(const PlannedFile &File) {
    const Unit &Alone = File.Units.front();
    return !File.Uses.front().Project &&
           llvm::any_of(Includers.lookup(Alone.Files.front()),
                        [&](const SourceFile *Includer) {
                          return !llvm::is_contained(Alone.Files, Includer);
                        });
  }

  /// A use that could show nothing new gets the unit of the most alike default
  /// use, if that has one.
  static uint32_t unitIndexOf(const PlannedFile &File, const SourceUse &Use) {
    if (auto Own = File.UnitOfFlags.find(Use.Flags);
        Own != File.UnitOfFlags.end())
      return Own->second;
    const SourceUse *Nearest = nullptr;
    std::tuple<bool, bool, bool, bool> Best;
    for (const SourceUse &Other : File.Uses) {
      if (!Other.IsDefault ||
          !(Other.IsDeferred || File.UnitOfFlags.contains(Other.Flags)))
        continue;
      std::tuple Likeness(Other.Project == Use.Project,
                          Other.Project->Path == Use.Project->Path,
                          Other.HasCuda == Use.HasCuda,
                          Other.Output->Name == Use.Output->Name);
      if (!Nearest || Likeness > Best || (Likeness == Best && get<3>(Best)))
        std::tie(Nearest, Best) = std::pair(&Other, Likeness);
    }
    auto Read = File.UnitOfFlags.find(Nearest->Flags);
    return Read == File.UnitOfFlags.end() ? NoIndex : Read->second;
  }

  void addToModel(PlannedFile &File, SourceModel &Model) {
    size_t First = Model.Units.size();
    for (Unit &Each : File.Units) {
      // Where nothing leads to CUDA, what does not parse hides no finding.
      if (!File.IsPlain)
        llvm::append_range(Outcome.Gaps, Each.Gaps);
      Model.Units.push_back(std::move(Each));
    }
    std::set<size_t> Default;
    for (const SourceUse &Use : File.Uses) {
      uint32_t Own = unitIndexOf(File, Use);
      if (Own != NoIndex && Use.IsDefault)
        Default.insert(First + Own);
      if (Own != NoIndex && Use.Step)
        (Use.Flags->Supposed.empty() ? Model.UnitsOfCompile
                                     : Model.SupposedOfCompile)[Use.Step]
            .push_back(&Model.Units[First + Own]);
    }
    for (size_t At : Default)
      Model.DefaultUnits.push_back(&Model.Units[At]);
  }

  SourceModel assemble() {
    SourceModel Model;
    for (auto &[Path, File] : Plan.Files)
      if (!File.Units.empty() && !isOnlyIncluded(File))
        addToModel(File, Model);
    for (StringRef Path : Inputs.ProjectFiles)
      if (Path.ends_with("/setup.py") || Path.ends_with("/pyproject.toml"))
        Model.PythonPackages.push_back(
            llvm::sys::path::parent_path(Path).str());
      else if (isOneOf(llvm::sys::path::extension(Path),
                       {".cs", ".f90", ".F90", ".go", ".java", ".jl", ".pyx",
                        ".rs", ".zig"}))
        Model.ForeignSources.emplace_back(Path);
    return Model;
  }

  SourceRunner &Runner;
  const SourceInputs &Inputs;
  const SourceScope &Scope;
  FileStore &Files;
  SourcePlan Plan;
  MentionIndex &Index;
  SourceAnalysis Outcome;
  llvm::DenseMap<const SourceFile *, std::vector<const SourceFile *>> Includers;
  std::set<Span> SeenKernels;
};

} // namespace

SourceAnalysis analyzeSources(SourceRunner &Runner, MentionIndex &Index,
                              const SourceScope &Scope) {
  return ProjectAnalysis(Runner, Index, Scope).run();
}

} // namespace cudalint
