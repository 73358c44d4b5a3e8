#include "cudalint/Driver/Lint.h"
#include "AnalyzeSources.h"
#include "BuildCoverage.h"
#include "BuildInputs.h"
#include "Porting.h"
#include "ProjectState.h"
#include "SourceChoice.h"
#include "StepCache.h"
#include "UnusedCode.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Driver/Suppressions.h"
#include "cudalint/Source/SourceAnalyzer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace cudalint {

static BuildOptions buildOptions(const Settings &Chosen,
                                 const LintRequest &Request) {
  BuildOptions Options;
  auto Toolkits = Chosen.Toolkits || !Request.Port ? Chosen.Toolkits
                                                   : Request.Port->Toolkits;
  Options.Toolkits = Toolkits.value_or(Options.Toolkits);
  Options.AreToolkitsChosen = Toolkits.has_value();
  Options.Variables = Chosen.Variables;
  Options.Jobs = Request.Jobs;
  return Options;
}

/// As SourceInputs::Readers.
static std::vector<FactReader> readersOf(const RuleSet &Enabled) {
  std::vector<FactReader> Readers;
  for (const FactReader &Each : allReaders()) {
    bool IsOn = llvm::any_of(Enabled, [&](const Rule *On) {
      return On->Steps->Reader.Read == Each.Read;
    });
    Readers.push_back(IsOn ? Each : FactReader());
  }
  return Readers;
}

/// All that decides how builds and sources are read, beside the files.
static std::string purposeOf(const Settings &Chosen,
                             const LintRequest &Request) {
  BuildOptions Options = buildOptions(Chosen, Request);
  ArchiveWriter Out;
  Out(keyOf(Options), Options.Jobs, Request.CacheDirectory,
      Request.LowersAllKernels, Chosen.watchedNames());
  for (const FactReader &Each : readersOf(Chosen.enabledRules()))
    Out(Each.Read != nullptr);
  return Out.finish();
}

namespace {

/// Lints one selection, and adds to the result of the whole run.
class ProjectLinter {
public:
  ProjectLinter(const LintRequest &Request, Selection &Selected,
                LintResult &Result)
      : Request(Request), Selected(Selected), Chosen(Selected.Chosen),
        Result(Result),
        State(ProjectState::of(Request, Selected, purposeOf(Chosen, Request))),
        Project(*Result.Projects.emplace_back(State->Project)),
        ForBuilds(buildOptions(Chosen, Request)),
        Steps(State->Folder, Project.Files, Selected.All, Selected.Included,
              ForBuilds) {}
  ~ProjectLinter() { State->rest(); }

  Error readBuildFiles() {
    ForBuilds.Makefiles = llvm::count_if(Selected.Included, isMakefile);
    if (!Request.Command.empty()) {
      if (Error Failure = addCommand())
        return Failure;
    } else if (!State->hasBuilds()) {
      std::optional<BuildModel> Builds = Steps.loadBuilds();
      if (!Builds)
        Steps.storeBuilds(Builds.emplace(
            readBuilds(Project.Files, Selected.Included, ForBuilds)));
      State->setBuilds(std::move(*Builds));
    }
    return Chosen.CompilationDatabase.empty() ? Error::success()
                                              : addDatabase();
  }

  Error run() {
    llvm::append_range(Result.Outcome.Gaps, Selected.Gaps);
    size_t Files = llvm::count_if(Selected.Wanted.keys(), [&](StringRef Path) {
      return isLintable(Path) || mayHoldCupyKernels(Project.Files, Path);
    });
    // Only the builds can tell whether nvcc gets a source for HIP.
    auto MayMatter = [](StringRef Path) {
      return isInUnreadLanguage(Path) || Path.ends_with(".hip");
    };
    if (!Files && Request.Command.empty() &&
        llvm::none_of(Selected.Wanted.keys(), MayMatter))
      return Error::success();
    Result.Outcome.Files += Files;
    if (Error Failure = readBuildFiles())
      return Failure;

    chooseOptions();
    IsFocused = isFocused();
    RuleResults Found = resultsOfRules();
    for (Finding &Each : Found.Findings)
      keepIfWanted(std::move(Each));
    accountForBuildFiles(Project.Files, Project.Builds, Selected.Wanted, Found);
    if (!Result.IsPartial)
      findUnusedSuppressions(Found.Gaps);
    for (Gap &Skipped : Found.Gaps)
      if (Selected.Wanted.contains(Skipped.Path))
        Result.Outcome.Gaps.push_back(std::move(Skipped));
    llvm::DenseSet<const SourceFile *> HipSources;
    for (Subject &Each : Found.Subjects) {
      StringRef Path = Each.Where.File->path();
      if (!Selected.Wanted.contains(Path))
        continue;
      if (Path.ends_with(".hip"))
        HipSources.insert(Each.Where.File);
      Result.Outcome.Subjects.push_back(std::move(Each));
    }
    Result.Outcome.Files += HipSources.size();
    return reportUnlessKnown();
  }

private:
  Error addCommand() {
    Project.Builds = readCommand(Request, Project.Files, ForBuilds);
    const Build &Own = Project.Builds.Builds.back();
    Selected.Wanted.insert(Own.Path);
    if (Own.Configurations.front().Targets.empty())
      return llvm::createStringError("'" + Request.Command.front() +
                                     "' compiles and links nothing here");
    return Error::success();
  }

  Error addDatabase() {
    std::string Path = Chosen.CompilationDatabase;
    if (llvm::sys::fs::is_directory(Path))
      Path = resolvePath(Path, "compile_commands.json");
    if (llvm::sys::fs::exists(Path) && !llvm::sys::fs::is_regular_file(Path))
      return errorIn(Request, Path, " it is not a regular file");
    auto Buffer = llvm::MemoryBuffer::getFile(Path);
    if (!Buffer)
      return errorIn(Request, Path, " " + Buffer.getError().message());
    // It may lie outside the project.
    Project.Files.overlay(Path, (*Buffer)->getBuffer().str());
    Expected<Build> Read = readCompilationDatabase(*Project.Files.read(Path),
                                                   Project.Files, ForBuilds);
    if (!Read)
      return errorIn(Request, Path, " " + llvm::toString(Read.takeError()));
    Project.Builds.Builds.push_back(std::move(*Read));
    Selected.Wanted.insert(Path);
    return Error::success();
  }

  void chooseOptions() {
    Options = {ForBuilds.Toolkits, Chosen.Gpus.value_or(std::vector<Arch>()),
               Chosen.LaunchCheckers, Chosen.LaunchCheckStatement,
               ForBuilds.AreToolkitsChosen};
    Options.Tools.Torch = Chosen.Torch.value_or(Options.Tools.Torch);
    Options.IsTorchChosen = Chosen.Torch.has_value();
    Options.Bans = Chosen.Bans;
    llvm::sort(Options.Gpus);
    Options.Gpus.erase(llvm::unique(Options.Gpus), Options.Gpus.end());
    Enabled = Chosen.enabledRules();
    if (Request.Port) {
      std::erase_if(
          Enabled, [](const Rule *Each) { return Each->Stops == Stage::None; });
      narrowToThisMachine(Project.Builds);
      PortedFiles = withoutIdleSources(Selected.Included, Project.Builds);
      remark(aimAt(*Request.Port, Chosen, Project.Builds, Options));
    }
    if (State->Readers.empty())
      State->Readers = readersOf(Enabled);
    if (ForBuilds.Toolkits.back().IsBeyondTables)
      remark("Note: " + describeBeyondTables() + ".");
  }

  void remark(std::string Sentence) {
    if (!llvm::is_contained(Result.Outcome.Remarks, Sentence))
      Result.Outcome.Remarks.push_back(std::move(Sentence));
  }

  SourceInputs sourceInputs() {
    return {Project.Files,
            Project.Builds,
            State->All,
            Request.Port ? PortedFiles : State->Included,
            ForBuilds.Toolkits.back(),
            Request.Jobs,
            State->Folder,
            Request.OnProgress,
            Request.LowersAllKernels,
            Chosen.watchedNames(),
            State->Readers,
            Request.IsOutdated};
  }

  /// Whether only sources are wanted, and few enough to start from.
  bool isFocused() const {
    return Request.ReadsSources && !Request.Port && Request.Command.empty() &&
           llvm::none_of(Selected.Wanted.keys(),
                         [&](StringRef Path) {
                           return isBuildFile(Path) || Path.ends_with(".json");
                         }) &&
           2 * llvm::count_if(Selected.Wanted.keys(), isCodeFile) <=
               llvm::count_if(Selected.Included, isCodeFile);
  }

  /// Whether it leans on all of a link.
  bool isAboutLink(const Finding &Found) const {
    const Rule &Reporter = llvm::cantFail(findRule(Found.Rule));
    return Reporter.has(IsCausedAtNote) && isWanted(Found, Reporter);
  }

  /// Those of the rules that ask for no other file.
  std::vector<Finding> localFindings() {
    std::vector<Finding> Local;
    for (const Rule *Each : Enabled) {
      if (Each->has(IsCausedAtNote))
        continue;
      Focus Alone(Selected.Wanted);
      std::vector<Subject> Subjects;
      std::vector<Finding> Found =
          runRules(Each, Project.Builds, Analysed->Model, Options,
                   Project.Files, Subjects, Alone);
      const Focus::Questions &Asked = Alone.Asked;
      if (Asked.Definitions.empty() && Asked.Mentions.empty() &&
          !Asked.Everything)
        llvm::append_range(Local, Found);
    }
    return Local;
  }

  /// Reads more sources, and runs the rules again, until they ask for no more.
  RuleResults runRulesOnSources() {
    SmallVector<const Rule *> Rules = llvm::to_vector(Enabled);
    Focus Wanted;
    SourceRunner &Runner = State->runner(sourceInputs());
    std::optional<SourceChoice> Choice;
    llvm::StringSet<> Urgent;
    SourceScope Scope;
    if (IsFocused) {
      Wanted = Focus(Selected.Wanted);
      Choice.emplace(Project.Files, State->outlines(), Project.Builds,
                     Selected.All, Selected.Wanted);
      if (Request.Hurries)
        Urgent = Choice->fewestPaths();
      Scope = {&Choice->paths(), &Choice->consulted(), !Choice->hasHeader(),
               Request.Hurries ? &Urgent : nullptr};
    }
    while (true) {
      Analysed = Request.ReadsSources
                     ? analyzeSources(Runner, State->mentions(), Scope)
                     : SourceAnalysis();
      State->IsSpent |= Analysed->HasLostWork;
      HasPrebuilt = readPrebuilt(Project.Builds, Analysed->Model);
      RuleResults Found{.Gaps = std::move(Analysed->Gaps)};
      if (Analysed->IsPartial) {
        Result.IsPartial = true;
        if (Scope.Urgent)
          Found.Findings = localFindings();
        return Found;
      }
      Found.Findings = runRules(Rules, Project.Builds, Analysed->Model, Options,
                                Project.Files, Found.Subjects, Wanted);
      // Habits only shape fixes, which an editor asks for in a run of its own.
      Wanted.Asked.Habits &= Request.ChecksFixes || Request.Overlays.empty();
      if (Choice && (Wanted.Asked.Everything ||
                     llvm::any_of(Found.Findings, [&](const Finding &Each) {
                       return isAboutLink(Each);
                     }))) {
        Choice.reset();
        Scope = {.Urgent = Scope.Urgent};
        Wanted = Focus();
      } else if (!Choice || !Choice->answer(Wanted.Asked, Analysed->Model)) {
        return Found;
      }
    }
  }

  const SourceAnalysis &sources() {
    if (!Analysed)
      runRulesOnSources();
    return *Analysed;
  }

  RuleResults resultsOfRules() {
    Steps.addToKey(llvm::to_vector(Enabled), Options, Request,
                   Chosen.CompilationDatabase);
    if (IsFocused)
      Steps.addToKey(Selected.Wanted);
    if (std::optional<RuleResults> Known =
            Request.Memory ? std::nullopt : Steps.loadResults())
      return std::move(*Known);

    RuleResults Found = runRulesOnSources();
    const SourceAnalysis &Sources = *Analysed;
    for (const Build &Each : Project.Builds.Builds)
      llvm::append_range(Found.Gaps, Each.Gaps);
    for (const Unit &Each : Sources.Model.Units)
      llvm::append_range(Found.Subjects, Each.Subjects);
    if (IsFocused)
      llvm::erase_if(Found.Subjects, [&](const Subject &Each) {
        return !Selected.Wanted.contains(Each.Where.File->path());
      });
    mergeSubjects(Found.Subjects);
    if (!IsFocused && !Request.Port)
      markUnusedCode(Found.Findings, Sources.Model, Project.Builds,
                     Project.Files, Selected.Included, Selected.All);
    // The file store does not see objects, and unsaved text will not come back.
    if (!Sources.HasLostWork && !Sources.IsPartial && !HasPrebuilt &&
        Request.Overlays.empty())
      Steps.storeResults(Found);
    return Found;
  }

  bool isWanted(const Finding &Found, const Rule &Reporter) const {
    StringRef Path = Found.Where.File->path();
    if (Selected.Wanted.contains(Path))
      return true;
    // A source that needs a library is the cause of a finding in a build file.
    return Reporter.has(IsCausedAtNote) && !Found.Notes.empty() &&
           Selected.Wanted.contains(Found.Notes.front().Where.File->path()) &&
           std::ranges::binary_search(Selected.Included, Path);
  }

  void keepIfWanted(Finding Found) {
    const Rule &Reporter = llvm::cantFail(findRule(Found.Rule));
    // A comment at a common cause is in use, whichever files are wanted.
    if (Comments.hides(Found) || !isWanted(Found, Reporter) ||
        Chosen.ignores(Found.Where.File->path(), Reporter))
      return;
    if (auto Level = Chosen.Severities.find(&Reporter);
        Level != Chosen.Severities.end())
      Found.Level = Level->second;
    // A fix stays out of what is excluded, ignored or another's.
    if (Found.Remedy &&
        llvm::any_of(Found.Remedy->Edits, [&](const Edit &Each) {
          return !std::ranges::binary_search(Selected.Included,
                                             Each.Range.File->path());
        }))
      Found.Remedy.reset();
    Kept.push_back(std::move(Found));
  }

  void findUnusedSuppressions(ArrayRef<Gap> Gaps) {
    if (!Enabled.contains(&llvm::cantFail(findRule(UnusedSuppressionRule))))
      return;
    // Silence proves nothing in a file that was not understood in full.
    llvm::StringSet<> Incomplete;
    for (const Gap &Skipped : Gaps)
      Incomplete.insert(Skipped.Path);
    for (StringRef Path : Selected.Wanted.keys()) {
      auto HasRun = [&](const Rule &Each) {
        return Enabled.contains(&Each) && !Chosen.ignores(Path, Each) &&
               (Chosen.Gpus || !Each.has(NeedsGpus));
      };
      if (isLintable(Path) && !Incomplete.contains(Path))
        if (const SourceFile *File = Project.Files.read(Path))
          for (Finding &Found : Comments.findUnused(*File, HasRun))
            keepIfWanted(std::move(Found));
    }
  }

  Error reportUnlessKnown() {
    std::ranges::stable_sort(Kept, {}, &Finding::Where);
    Result.Outcome.Known += removeKnown(Kept, Request.Known);
    if (std::string Path = Chosen.Baseline.value_or(""); !Path.empty()) {
      Expected<std::vector<KnownFinding>> Known = readBaseline(Path);
      if (!Known)
        return errorIn(Request, Path, " " + llvm::toString(Known.takeError()));
      Result.Outcome.Known += removeKnown(Kept, *Known);
    }
    auto Check = [&](llvm::MutableArrayRef<Finding> Findings) {
      checkFixes(Findings,
                 {sourceInputs(), ForBuilds, Options,
                  [&]() -> const SourceAnalysis & { return sources(); }},
                 Steps, /*Stores=*/Request.Overlays.empty());
    };
    if (Request.Suppresses)
      offerSuppressions(Kept, Check);
    else if (Request.ChecksFixes)
      Check(Kept);
    for (Finding &Found : Kept)
      report(std::move(Found));
    return Error::success();
  }

  void report(Finding Found) {
    Result.Fails |= Found.Level >= Chosen.FailOn.value_or(Severity::Warning);
    const Rule &Reporter = llvm::cantFail(findRule(Found.Rule));
    if (!Request.Port && !Chosen.Toolkits && Reporter.has(DependsOnToolkit))
      remark("Linted for " + describeToolkits(ForBuilds.Toolkits) +
             ", the newest; --cuda-version chooses others.");
    if (!Request.Port && !Chosen.Torch && Reporter.has(DependsOnTorch))
      remark("Linted for PyTorch " + spellRelease(Options.Tools.Torch) +
             ", the newest; --torch-version chooses another.");
    Result.Outcome.Findings.push_back(std::move(Found));
  }

  const LintRequest &Request;
  Selection &Selected;
  const Settings &Chosen;
  LintResult &Result;
  std::shared_ptr<ProjectState> State;
  LintedProject &Project;
  BuildOptions ForBuilds;
  RuleOptions Options;
  RuleSet Enabled;
  std::vector<std::string> PortedFiles;
  StepCache Steps;
  bool IsFocused = false;
  std::optional<SourceAnalysis> Analysed;
  bool HasPrebuilt = false;
  Suppressions Comments;
  std::vector<Finding> Kept;
};

} // namespace

void sortAndDeduplicate(Report &Outcome) {
  auto Key = [](const Finding &Found) {
    return std::make_tuple(Found.Where.File->path(), Found.Where.Begin,
                           Found.Where.End, StringRef(Found.Rule),
                           StringRef(Found.Message));
  };
  std::ranges::stable_sort(Outcome.Findings, {}, Key);
  Outcome.Findings.erase(std::ranges::unique(Outcome.Findings, {}, Key).begin(),
                         Outcome.Findings.end());
  llvm::sort(Outcome.Gaps);
  Outcome.Gaps.erase(llvm::unique(Outcome.Gaps), Outcome.Gaps.end());
  mergeSubjects(Outcome.Subjects);
  Outcome.Launches = llvm::count_if(Outcome.Subjects, [](const Subject &Each) {
    return Each.Is == Subject::Kind::Launch && Each.WhyUnjudged.empty();
  });
}

Expected<std::vector<Settings>> settingsOf(const LintRequest &Request) {
  Expected<std::vector<Selection>> Selections = selectFiles(Request);
  if (!Selections)
    return Selections.takeError();
  std::vector<Settings> Result;
  for (Selection &Selected : *Selections)
    Result.push_back(std::move(Selected.Chosen));
  return Result;
}

static Expected<LintResult> forEachProject(const LintRequest &Request,
                                           Error (ProjectLinter::*Step)()) {
  Expected<std::vector<Selection>> Selections = selectFiles(Request);
  if (!Selections)
    return Selections.takeError();
  LintResult Result;
  for (Selection &Selected : *Selections)
    if (Error Failure = (ProjectLinter(Request, Selected, Result).*Step)())
      return Failure;
  sortAndDeduplicate(Result.Outcome);
  return Result;
}

Expected<LintResult> lint(const LintRequest &Request) {
  return forEachProject(Request, &ProjectLinter::run);
}

Expected<LintResult> readProjects(const LintRequest &Request) {
  return forEachProject(Request, &ProjectLinter::readBuildFiles);
}

} // namespace cudalint
