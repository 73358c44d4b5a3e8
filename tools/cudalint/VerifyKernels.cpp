#include "VerifyKernels.h"
#include "VerifySources.h"
#include "cudalint/Core/Json.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Table.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Driver/FixLoop.h"
#include "cudalint/Verify/Flags.h"
#include "cudalint/Verify/ScratchDirectory.h"
#include "llvm/Support/Path.h"

namespace cudalint {
namespace {

using Kind = KernelRun::Kind;

struct Trial {
  const Finding &Found;
  KernelRun Before, After;

  /// Whether the tool has seen the fault at one of the finding's own places.
  bool isConfirmed() const {
    auto IsNamed = [&](Span Where) {
      return Where &&
             llvm::is_contained(Before.Places,
                                (llvm::sys::path::filename(Where.File->path()) +
                                 ":" + Twine(Where.line()))
                                    .str());
    };
    // A barrier or a shuffle is named by its line in CUDA's headers.
    return Before.Was == Kind::Faulty &&
           (Found.Proof->Tool == "synccheck" || IsNamed(Found.Where) ||
            llvm::any_of(Found.Notes, [&](const Note &Each) {
              return IsNamed(Each.Where);
            }));
  }
  bool isContradicted() const {
    return Before.Was == Kind::Clean && !Found.Proof->MayGoUnseen;
  }
  StringRef verdict() const {
    return isConfirmed()                ? "confirmed"
           : isContradicted()           ? "contradicted"
           : Before.Was == Kind::NotRun ? "not run"
                                        : "inconclusive";
  }
  StringRef verdictAfterFix() const {
    static constexpr StringRef Words[] = {"not run", "clean", "faulty",
                                          "failed"};
    return Found.Remedy ? Words[size_t(After.Was)] : "no fix";
  }
  std::string detail() const {
    if (Before.Was == Kind::Clean && Found.Proof->MayGoUnseen)
      return "nothing was seen, but this fault takes more than a launch, or "
             "does not always show";
    if (Before.Was == Kind::Faulty && !isConfirmed())
      return "a fault was seen at another place: " + Before.Detail;
    return isConfirmed() && !After.Detail.empty()
               ? "after the fix: " + After.Detail
               : Before.Detail;
  }
};

/// What the trials are built for and run with.
struct Bench {
  const LintRequest &Request;
  const KernelTrialOptions &Options;
  ArchSet Archs;
  std::string Sanitizer;
  /// Empty if they can be run.
  std::string WhyNotRun;
};

} // namespace

static SourceCompile compileFor(ArrayRef<Trial *> Trials,
                                ArrayRef<SourceCompile> Built, StringRef Root,
                                const Bench &On) {
  const Witness &First = *Trials.front()->Found.Proof;
  const auto *Known =
      std::ranges::find(Built, First.Source, &SourceCompile::Path);
  SourceCompile Result =
      Known == Built.end() ? SourceCompile{First.Source} : *Known;
  Result.Defines = First.Defines;
  Result.Archs = On.Archs;
  // The harness needs it.
  if (Result.Standard == "98" || Result.Standard == "03")
    Result.Standard = "11";
  for (StringRef Folder : First.HeaderFolders)
    for (; isWithin(Root, Folder);
         Folder = llvm::sys::path::parent_path(Folder))
      if (!llvm::is_contained(Result.LastIncludeDirs, Folder))
        Result.LastIncludeDirs.push_back(Folder.str());
  SmallVector<const Witness *> Proofs;
  for (const Trial *Each : Trials)
    Proofs.push_back(&*Each->Found.Proof);
  Result.NewMain = harnessFor(Proofs);
  return Result;
}

/// One program serves all the trials in a source.
static Error runAll(std::vector<Trial> &Trials, KernelRun Trial::*Stage,
                    const LintedProject &Project,
                    const std::map<std::string, std::string> &Replaced,
                    const Bench &On) {
  std::map<std::pair<std::string, std::vector<std::string>>,
           SmallVector<Trial *>>
      Groups;
  for (Trial &Each : Trials) {
    const Witness &Proof = *Each.Found.Proof;
    if (!Proof.Obstacle.empty())
      Each.Before.Detail = Proof.Obstacle;
    else if (Project.Files.isInProject(Proof.Source) &&
             (Stage == &Trial::Before ||
              (Each.Found.Remedy && Each.Before.Was == Kind::Faulty)))
      Groups[{Proof.Source, Proof.Defines}].push_back(&Each);
  }
  if (Groups.empty())
    return Error::success();
  Expected<ScratchDirectory> Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  StringRef Root = Project.Files.root();
  Expected<SourceTree> Tree =
      SourceTree::create(Root, Scratch->path() + "/0", Replaced);
  if (!Tree)
    return Tree.takeError();
  LintRequest Whole{Root.str(), {"."}};
  std::vector<SourceCompile> Built = cudaSourcesOf(Project, Whole), Programs;
  for (ArrayRef<Trial *> Group : llvm::make_second_range(Groups))
    Programs.push_back(compileFor(Group, Built, Root, On));
  for (auto [Group, Made] :
       llvm::zip(llvm::make_second_range(Groups),
                 Tree->compile(Programs, On.Options.Nvcc, On.Request.Jobs,
                               &llvm::errs())))
    for (auto [Index, Each] : llvm::enumerate(Group)) {
      std::string WhyNot =
          !Made.Errors.empty()
              ? "it does not compile: " + Made.Errors.front().Message
          : Made.WhySkipped.empty() ? On.WhyNotRun
                                    : Made.WhySkipped;
      Each->*Stage = WhyNot.empty()
                         ? runHarness(On.Sanitizer, Made.Output, Index,
                                      *Each->Found.Proof, On.Options.TimeLimit)
                         : KernelRun{Kind::NotRun, WhyNot};
    }
  return Error::success();
}

static void printText(ArrayRef<Trial> Trials, const Bench &On) {
  if (Trials.empty()) {
    output() << "No kernel is flagged, so nothing was run.\n";
    return;
  }
  Table Rows({"finding", "rule", "as written", "after its fix"});
  for (const Trial &Each : Trials) {
    Span Where = Each.Found.Where;
    Rows.addRow(
        {relativePath(On.Request.Directory, Where.File->path()) + ":" +
             std::to_string(Where.line()),
         Each.Found.Rule,
         Each.isContradicted() ? Each.verdict().upper() : Each.verdict().str(),
         Each.verdictAfterFix().str()},
        Each.detail());
  }
  Rows.print(output());
  if (llvm::all_of(Trials, [](const Trial &Each) {
        return Each.Before.Was == Kind::NotRun;
      }))
    output() << "\nNo kernel could be run, so nothing is proved or refuted.\n";
  else
    output() << "\ncompute-sanitizer confirms "
             << llvm::count_if(Trials, std::mem_fn(&Trial::isConfirmed))
             << " of " << countOf(Trials.size(), "finding")
             << ". Nothing was changed.\n";
  if (size_t Wrong =
          llvm::count_if(Trials, std::mem_fn(&Trial::isContradicted)))
    output() << "CONTRADICTED: the GPU shows no fault for "
             << countOf(Wrong, "finding")
             << ". cudalint may be wrong there, or the compiler has dropped "
                "the access; please report it.\n";
}

static void printJson(ArrayRef<Trial> Trials, const Bench &On) {
  using namespace llvm::json;
  Array Items;
  for (const Trial &Each : Trials) {
    const Witness &Proof = *Each.Found.Proof;
    Items.push_back(Object{
        {"path", toValidUtf8(relativePath(On.Request.Directory,
                                          Each.Found.Where.File->path()))},
        {"line", Each.Found.Where.line()},
        {"rule", Each.Found.Rule},
        {"kernel", toValidUtf8(Proof.Kernel)},
        {"grid", Array(Proof.Grid)},
        {"block", Array(Proof.Block)},
        {"arguments", Array(Proof.Arguments)},
        {"before", Each.verdict()},
        {"after", Each.verdictAfterFix()},
        {"detail", toValidUtf8(Each.detail())}});
  }
  output() << llvm::formatv(
      "{0:2}\n", Value(Object{{"version", 1},
                              {"nvcc", On.Options.Nvcc.Version.str()},
                              {"kernels", std::move(Items)}}));
}

static Error prepare(Bench &On) {
  std::vector<AttachedGpu> Gpus;
  if (Error Failure = findAttachedGpus().moveInto(Gpus))
    return Failure;
  if (Error Failure =
          parseArchFlags("-arch=sm_" +
                         std::to_string(Gpus.front().Capability.Number))
              .moveInto(On.Archs))
    return Failure;
  return findSanitizer(On.Options.Nvcc).moveInto(On.Sanitizer);
}

Expected<ExitCode> verifyKernels(LintRequest Request,
                                 const KernelTrialOptions &Options) {
  Bench On{Request, Options};
  if (Error Failure = prepare(On)) {
    if (Options.RequiresGpu)
      return Failure;
    On.WhyNotRun = "it compiles, but " + llvm::toString(std::move(Failure));
  }
  Request.Flags.Toolkits.emplace(Options.Nvcc.toolkit());
  RuleSet OnKernels = llvm::cantFail(matchRules("kernel-*"));
  for (const Rule &Each : allRules())
    if (!OnKernels.contains(&Each))
      Request.Flags.Ignore.insert(&Each);
  Expected<LintResult> Written = lint(Request);
  if (!Written)
    return Written.takeError();
  Expected<FixResult> Fixed = fixInMemory(Request, /*AllowUnsafe=*/true);
  if (!Fixed)
    return Fixed.takeError();
  std::map<std::string, std::string> Replaced;
  for (const FixedFile &File : Fixed->Files)
    Replaced[File.Path] = File.New;

  std::vector<Trial> Trials;
  for (const Finding &Each : Written->Outcome.Findings)
    if (Each.Proof)
      Trials.push_back({Each});
  for (const auto &Project : Written->Projects) {
    if (Error Failure = runAll(Trials, &Trial::Before, *Project, {}, On))
      return Failure;
    if (Error Failure = runAll(Trials, &Trial::After, *Project, Replaced, On))
      return Failure;
  }
  (Options.WantsJson ? printJson : printText)(Trials, On);
  return llvm::any_of(Trials,
                      [](const Trial &Each) {
                        return Each.Before.Was == Kind::Faulty ||
                               Each.isContradicted();
                      })
             ? HasFindings
             : Clean;
}

} // namespace cudalint
