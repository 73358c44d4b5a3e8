#include "AnalyzeSources.h"
#include "WorkerPool.h"
#include "cudalint/Source/Serialization.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <map>

namespace cudalint {

static bool mayHaveLaunch(StringRef Code) {
  for (size_t At = Code.find('<'); At != StringRef::npos;
       At = Code.find('<', At + 1)) {
    StringRef Rest = Code.substr(At + 1).ltrim();
    if (Rest.consume_front("<") && Rest.ltrim().starts_with("<"))
      return true;
  }
  return false;
}

namespace {

class Planner {
public:
  Planner(const SourceInputs &Inputs, std::vector<Gap> &Gaps)
      : Inputs(Inputs), Files(Inputs.Files), Gaps(Gaps), Reader(Files),
        Analyzer(Files, Inputs.ProjectFiles) {}

  SourceModel run() {
    for (const Build &Project : Inputs.Builds.Builds)
      planBuild(Project);
    for (const std::string &Path : Inputs.Candidates)
      if (languageOfFile(Path) && !Planned.contains(Path))
        planLoose(Path);
    analyzePlanned();

    // Only now is it known which headers nothing includes.
    for (const std::string &Path : Inputs.Candidates)
      if (isHeaderFile(Path) && !Planned.contains(Path))
        if (const SourceFile *File = read(Path);
            File && !Includers.contains(File) &&
            mayHaveLaunch(File->contents()))
          planLoose(Path);
    analyzePlanned();
    return assemble();
  }

private:
  /// One way in which a file is compiled.
  struct Use {
    /// Null if no build names the file.
    const Compile *Step = nullptr;
    uint32_t Variant = 0;
    bool IsDefault = false;
  };
  struct FilePlan {
    SourceJob Job;
    std::vector<Use> Uses;
    /// The last build that was seen to compile it, and where it first did.
    const Build *Project = nullptr;
    const Configuration *FirstVariant = nullptr;
    std::optional<SourceResult> Result;
  };

  const SourceFile *read(const std::string &Path) {
    const SourceFile *File = Files.read(Path);
    if (!File)
      Gaps.push_back(
          {Path, 1, "it cannot be read: " + Files.whyUnreadable(Path)});
    return File;
  }

  const SourceFlags *flagsOf(const Compile &Step, const Toolkit &Nvcc) {
    SourceFlags Flags{Step.Lang, Nvcc.versionMacro(),
                      Step.Standard.str().drop_until(llvm::isDigit).str(),
                      Step.Defines};
    for (const std::string &Folder : Step.IncludeDirs)
      if (Files.isDirectory(Folder) &&
          !llvm::is_contained(Flags.IncludeDirs, Folder))
        Flags.IncludeDirs.push_back(Folder);
    Flags.ForcedIncludes = Step.ForcedIncludes;
    if (Step.Tool == Compiler::Nvcc)
      Flags.Defines.emplace_back("__NVCC__");
    if (Step.IsRelocatable)
      Flags.Defines.emplace_back("__CUDACC_RDC__");
    return &*FlagPool.insert(std::move(Flags)).first;
  }

  FilePlan &addUse(const std::string &Path, const SourceFlags *Flags,
                   const Compile *Step) {
    FilePlan &Plan = Planned[Path];
    Plan.Job.Path = Path;
    auto &Variants = Plan.Job.Variants;
    uint32_t Index = llvm::find(Variants, Flags) - Variants.begin();
    if (Index == Variants.size())
      Variants.push_back(Flags);
    Plan.Uses.push_back({Step, Index, /*IsDefault=*/true});
    return Plan;
  }

  void planCompile(const Build &Project, const Configuration &Variant,
                   const Compile &Step) {
    // The two ends of a range of toolkits stand for all of it.
    for (const Toolkit *Nvcc :
         {&Variant.Toolkits.back(), &Variant.Toolkits.front()}) {
      const SourceFlags *Flags = flagsOf(Step, *Nvcc);
      for (const std::string &Path : Step.Sources) {
        FilePlan &Plan = addUse(Path, Flags, &Step);
        if (std::exchange(Plan.Project, &Project) != &Project)
          Plan.FirstVariant = &Variant;
        // With CUDA off by default, the build that turns it on counts as well.
        if (Step.Lang != Language::Cuda && Variant.compilesCuda() &&
            !Plan.FirstVariant->compilesCuda())
          Plan.FirstVariant = &Variant;
        Plan.Uses.back().IsDefault = Plan.FirstVariant == &Variant;
      }
      if (Variant.Toolkits.size() == 1)
        break;
    }
  }

  void planBuild(const Build &Project) {
    llvm::DenseSet<const Target *> Seen;
    for (const Configuration &Variant : Project.Configurations)
      for (const auto &Output : Variant.Targets)
        if (Seen.insert(Output.get()).second)
          for (const Compile &Step : Output->Compiles)
            planCompile(Project, Variant, Step);
  }

  void planLoose(const std::string &Path) {
    // Whatever its name, a file with a launch is meant for nvcc.
    const SourceFile *File = Files.read(Path);
    SourceFlags Flags{File && mayHaveLaunch(File->contents())
                          ? Language::Cuda
                          : languageOfFile(Path).value_or(Language::Cuda),
                      Inputs.Nvcc.versionMacro()};
    addUse(Path, &*FlagPool.insert(std::move(Flags)).first, nullptr);
  }

  void takeResult(FilePlan &Plan, Expected<std::string> Bytes) {
    if (!Bytes)
      return Gaps.push_back(
          {Plan.Job.Path, 1, llvm::toString(Bytes.takeError())});
    std::optional<SourceResult> Result = Reader.read(*Bytes);
    if (!Result)
      return Gaps.push_back(
          {Plan.Job.Path, 1, "it changed while it was being linted"});
    for (const Unit &Each : Result->Units)
      for (const SourceFile *Included :
           llvm::drop_begin(Each.Files, !Each.Files.empty()))
        Includers[Included].push_back(Each.Files.front());
    Plan.Result = std::move(Result);
  }

  void analyzePlanned() {
    std::vector<FilePlan *> Pending;
    for (auto &[Path, Plan] : Planned) {
      if (Plan.Result)
        continue;
      Plan.Result.emplace();
      if (read(Path))
        Pending.push_back(&Plan);
    }
    auto Work = [&](size_t Index) {
      return serialize(Analyzer.analyze(Pending[Index]->Job));
    };
    auto Done = [&](size_t Index, Expected<std::string> Bytes) {
      takeResult(*Pending[Index], std::move(Bytes));
    };
    if (Inputs.Jobs)
      return runInWorkers(Pending.size(), {Inputs.Jobs}, Work, Done);
    for (size_t Index = 0; Index < Pending.size(); ++Index)
      Done(Index, Work(Index));
  }

  /// A file that no build names is best understood where it is included.
  bool isOnlyIncluded(const FilePlan &Plan) {
    const Unit &Alone = Plan.Result->Units.front();
    return !Plan.Project && !Alone.Files.empty() &&
           llvm::any_of(Includers.lookup(Alone.Files.front()),
                        [&](const SourceFile *Includer) {
                          return !llvm::is_contained(Alone.Files, Includer);
                        });
  }

  SourceModel assemble() {
    SourceModel Model;
    for (auto &[Path, Plan] : Planned) {
      if (Plan.Result->Units.empty() || isOnlyIncluded(Plan))
        continue;
      size_t First = Model.Units.size();
      for (Unit &Each : Plan.Result->Units) {
        llvm::append_range(Gaps, Each.Gaps);
        if (Each.Files.empty())
          Each.Files.push_back(Files.read(Path));
        Model.Units.push_back(std::move(Each));
      }
      std::set<size_t> Default;
      for (const Use &Each : Plan.Uses) {
        size_t Index = First + Plan.Result->UnitOfVariant[Each.Variant];
        if (Each.IsDefault)
          Default.insert(Index);
        if (Each.Step)
          Model.UnitsOfCompile[Each.Step].push_back(&Model.Units[Index]);
      }
      for (size_t Index : Default)
        Model.DefaultUnits.push_back(&Model.Units[Index]);
    }
    for (StringRef Path : Inputs.ProjectFiles)
      if (Path.ends_with("/setup.py") || Path.ends_with("/pyproject.toml"))
        Model.PythonPackages.push_back(
            llvm::sys::path::parent_path(Path).str());
    return Model;
  }

  const SourceInputs &Inputs;
  FileStore &Files;
  std::vector<Gap> &Gaps;
  FactsReader Reader;
  SourceAnalyzer Analyzer;
  std::set<SourceFlags> FlagPool;
  std::map<std::string, FilePlan> Planned;
  llvm::DenseMap<const SourceFile *, std::vector<const SourceFile *>> Includers;
};

} // namespace

SourceModel analyzeSources(const SourceInputs &Inputs, std::vector<Gap> &Gaps) {
  return Planner(Inputs, Gaps).run();
}

} // namespace cudalint
