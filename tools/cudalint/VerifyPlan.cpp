#include "VerifyPlan.h"
#include "ArchReport.h"
#include "cudalint/Build/BuildEditor.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Driver/FixLoop.h"
#include "cudalint/Verify/Flags.h"
#include "cudalint/Verify/Prediction.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"

namespace cudalint {

static bool overlaps(Span Left, Span Right) {
  return Left && Left.File == Right.File && Left.Begin < Right.End &&
         Right.Begin < Left.End;
}

static bool isSpeltAt(const ArchSet &Archs, Span Where) {
  auto HasPieceThere = [&](const ArchFlag &Flag) {
    return llvm::any_of(Flag.Value.pieces(), [&](const Text::Piece &Piece) {
      return overlaps(Piece.Origin, Where);
    });
  };
  return llvm::any_of(Archs.Flags, HasPieceThere) ||
         llvm::any_of(Archs.Overridden, HasPieceThere) ||
         llvm::any_of(Archs.names(), [&](const ArchName *Name) {
           return overlaps(Name->where(), Where);
         });
}

static std::vector<std::reference_wrapper<const Build>>
buildsOf(const LintResult &Linted) {
  std::vector<std::reference_wrapper<const Build>> Builds;
  for (const auto &Project : Linted.Projects)
    llvm::append_range(Builds, Project->Builds.Builds);
  return Builds;
}

/// Fixes move lines, so a condition is known by its answer alone.
static bool assumeTheSame(const Configuration &Left,
                          const Configuration &Right) {
  return std::ranges::equal(
      Left.Assumptions, Right.Assumptions,
      [](const Assumption &One, const Assumption &Other) {
        return One.Type == Other.Type && One.Value == Other.Value &&
               (One.Type != Assumption::Kind::Switch || One.Name == Other.Name);
      });
}

/// What the fixes have made of a target; null if it is gone.
static const Target *counterpart(TargetInBuild In, const LintResult &Fixed) {
  auto IsAlike = [&](const Configuration &Other) {
    return assumeTheSame(In.Variant, Other);
  };
  auto Rank =
      std::count_if(In.Project.Configurations.data(), &In.Variant, IsAlike);
  for (const Build &Project : buildsOf(Fixed))
    if (Project.Path == In.Project.Path)
      for (const Configuration &Variant : Project.Configurations)
        if (IsAlike(Variant) && Rank-- == 0)
          return Variant.find(In.Output.Name);
  return nullptr;
}

static const Compile *counterpart(const Compile &Step, const Target *Fixed) {
  if (Fixed)
    for (const Compile &Other : Fixed->Compiles)
      if (Other.Lang == Step.Lang &&
          (Step.Sources.empty()
               ? Other.Sources.empty()
               : llvm::is_contained(Other.Sources, Step.Sources.front())))
        return &Other;
  return nullptr;
}

static LinkTrial linkedAs(const Target &Output, LinkTrial Use) {
  Use.Libraries = Output.Libraries;
  Use.LinksRuntime = Output.LinksRuntime;
  return Use;
}

static void addOnce(std::vector<std::string> &Lines, const Twine &Line) {
  if (std::string Valid = toValidUtf8(Line.str());
      !llvm::is_contained(Lines, Valid))
    Lines.push_back(std::move(Valid));
}

namespace {

class Planner {
public:
  struct Inputs {
    const InstalledNvcc &Nvcc;
    bool TriesAll;
    /// Paths are shown relative to it.
    StringRef WorkingDirectory;
  };

  Planner(const LintResult &AsWritten, const LintResult &Fixed, Inputs Options,
          ProbePlan &Plan)
      : AsWritten(AsWritten), Fixed(Fixed), Options(Options), Plan(Plan) {}

  void run() {
    for (const Build &Project : buildsOf(AsWritten))
      for (const Configuration &Variant : Project.Configurations)
        for (const auto &Output : Variant.Targets)
          planTarget({Project, Variant, *Output});
    for (const Finding &Left : Fixed.Outcome.Findings)
      if (Left.Level == Severity::Error)
        addOnce(Plan.Notes.RemainingErrors, describe(Left.Where) + ": " +
                                                Left.Message + " [" +
                                                Left.Rule + "]");
  }

private:
  void planTarget(TargetInBuild In) {
    for (const Compile &Step : In.Output.Compiles)
      if (Step.Lang == Language::Cuda && Step.Tool == Compiler::Nvcc)
        planCompile(In, Step);
    for (const Finding &Each : AsWritten.Outcome.Findings)
      if (Each.Missing && overlaps(Each.Where, In.Output.Where))
        planLink(In, Each);
  }

  void planCompile(TargetInBuild In, const Compile &Step) {
    Span Flagged;
    bool HasFix = false;
    for (const Finding &Each : AsWritten.Outcome.Findings) {
      if (!StringRef(Each.Rule).starts_with("arch-") ||
          (Each.Where != Step.Where && !isSpeltAt(Step.Archs, Each.Where)))
        continue;
      Flagged = Flagged ? Flagged : Each.Where;
      HasFix |= Each.Remedy.has_value();
    }
    Span Where = Flagged ? Flagged : placeOfFlags(Step);
    if (!Where || (!Flagged && !Options.TriesAll) || !isNew(Where, Step.Archs))
      return;
    add(Where, /*IsFixed=*/false, Step.Archs);
    const Compile *After =
        HasFix ? counterpart(Step, counterpart(In, Fixed)) : nullptr;
    if (After && argumentsOf(Where, After->Archs))
      add(Where, /*IsFixed=*/true, After->Archs);
  }

  void planLink(TargetInBuild In, const Finding &Unlinked) {
    LinkTrial Use{libraryNamed(Unlinked.Missing->LinkName),
                  Unlinked.Missing->IsLookedUp};
    LinkTrial Before = linkedAs(In.Output, Use);
    // Other configurations of the target may have the library.
    if (!expect(Before).Failure ||
        !Seen.emplace(describe(Unlinked.Where), Use.Used->LinkName).second)
      return;
    add(Unlinked.Where, /*IsFixed=*/false, Before);
    if (const Target *After =
            Unlinked.Remedy ? counterpart(In, Fixed) : nullptr)
      add(Unlinked.Where, /*IsFixed=*/true, linkedAs(*After, Use));
  }

  /// Notes why, if the flags cannot be passed.
  std::optional<std::string> argumentsOf(Span Where, const ArchSet &Archs) {
    auto Words = archArguments(Archs, Options.Nvcc.toolkit());
    if (Words && (!Words->empty() || !Archs.MayHaveMore))
      return llvm::join(*Words, " ");
    addOnce(Plan.Notes.Omissions,
            describe(Where) + ": " +
                (Words ? "the flags are known only when the build runs"
                       : llvm::toString(Words.takeError())));
    return std::nullopt;
  }

  bool isNew(Span Where, const ArchSet &Archs) {
    std::optional<std::string> Flags = argumentsOf(Where, Archs);
    // Every recipe with no flag of its own makes the same probe.
    return Flags &&
           Seen.emplace(Flags->empty() ? "" : describe(Where), *Flags).second;
  }

  void add(Span Where, bool IsFixed, decltype(Probe::Subject) Subject) {
    Plan.Probes.push_back({{pathOf(Where), Where.line(), IsFixed},
                           std::move(Subject),
                           &Options.Nvcc});
  }

  std::string pathOf(Span Where) const {
    return relativePath(Options.WorkingDirectory, Where.File->path());
  }

  std::string describe(Span Where) const {
    return pathOf(Where) + ":" + std::to_string(Where.line());
  }

  const LintResult &AsWritten;
  const LintResult &Fixed;
  Inputs Options;
  ProbePlan &Plan;
  /// Places, each with the flags or the library that is tried for it.
  std::set<std::pair<std::string, std::string>> Seen;
};

} // namespace

/// The command that makes the fixes of \p Request.
static std::string fixCommand(const LintRequest &Request) {
  std::vector<std::string> Words = {"cudalint", "--fix", "--unsafe-fixes"};
  if (const auto &Toolkits = Request.Flags.Toolkits) {
    Words.push_back("--cuda-version=" + Toolkits->front().version());
    if (Toolkits->size() > 1)
      Words.back() += "-" + Toolkits->back().version();
  }
  for (Arch Gpu : Request.Flags.Gpus.value_or(std::vector<Arch>()))
    Words.push_back("--gpu=" + Gpu.dotted());
  for (const auto &[Name, Value] : Request.Flags.Variables)
    Words.push_back(("-D" + Twine(Name) + "=" + Value).str());
  llvm::append_range(Words, Request.Paths);
  std::string Command;
  llvm::raw_string_ostream OS(Command);
  llvm::interleave(
      Words, OS,
      [&](StringRef Word) { llvm::sys::printArg(OS, Word, /*Quote=*/false); },
      " ");
  return Command;
}

static Error planFor(const InstalledNvcc &Nvcc, const LintRequest &Request,
                     bool TriesAll, ProbePlan &Plan) {
  Expected<LintResult> AsWritten = lint(Request);
  if (!AsWritten)
    return AsWritten.takeError();
  Expected<FixResult> Fixed = fixInMemory(Request, /*AllowUnsafe=*/true);
  if (!Fixed)
    return Fixed.takeError();
  size_t Before = Plan.Probes.size();
  Planner(*AsWritten, Fixed->Remaining, {Nvcc, TriesAll, Request.Directory},
          Plan)
      .run();
  if (llvm::any_of(llvm::drop_begin(Plan.Probes, Before),
                   [](const Probe &Each) { return Each.Origin.IsFixed; }))
    addOnce(Plan.Notes.FixCommands, fixCommand(Request));
  return Error::success();
}

Expected<ProbePlan> planProject(LintRequest Request, const PlanOptions &Options,
                                std::vector<Arch> &NamedGpus) {
  // Flags replace settings, so the settings must be known to be added to.
  Expected<std::vector<Settings>> AllSettings = settingsOf(Request);
  if (!AllSettings)
    return AllSettings.takeError();
  std::set<Arch> Gpus;
  bool NamesToolkits = false;
  for (const Settings &Chosen : *AllSettings) {
    NamesToolkits |= Chosen.Toolkits.has_value();
    if (Chosen.Gpus)
      Gpus.insert(Chosen.Gpus->begin(), Chosen.Gpus->end());
  }
  NamedGpus.assign(Gpus.begin(), Gpus.end());
  Gpus.insert(Options.AttachedGpus.begin(), Options.AttachedGpus.end());
  if (Gpus.size() > NamedGpus.size())
    Request.Flags.Gpus.emplace(Gpus.begin(), Gpus.end());

  ProbePlan Plan;
  for (const InstalledNvcc &Nvcc : Options.Compilers) {
    if (!NamesToolkits)
      Request.Flags.Toolkits = ArrayRef(Nvcc.toolkit());
    if (Error Failure = planFor(Nvcc, Request, Options.TriesAll, Plan))
      return Failure;
  }
  return Plan;
}

} // namespace cudalint
