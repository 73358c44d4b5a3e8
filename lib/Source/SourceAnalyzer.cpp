#include "cudalint/Source/SourceAnalyzer.h"
#include "Device/DeviceCode.h"
#include "Device/KernelBudget.h"
#include "Flow/FunctionFlow.h"
#include "Lex/HeaderFileSystem.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace cudalint {

bool mayHoldCupyKernels(FileStore &Files, StringRef Path) {
  const SourceFile *File = Path.ends_with(".py") ? Files.read(Path) : nullptr;
  StringRef Text = File ? File->contents() : "";
  return Text.contains("cupy") &&
         containsAny(Text, {"RawKernel", "RawModule", "preamble"});
}

SourceAnalyzer::SourceAnalyzer(FileStore &Files,
                               ArrayRef<std::string> ProjectFiles,
                               ArrayRef<FactReader> Readers)
    : Files(Files), Readers(Readers),
      Frontend(std::make_unique<Preprocessor>(Files, ProjectFiles)),
      Kernels(std::make_unique<KernelStore>(Files)),
      Flows(std::make_unique<FlowStore>()) {}

SourceAnalyzer::~SourceAnalyzer() = default;

void SourceAnalyzer::preload() { Kernels->prelude(); }

static void noteOpenedLibraries(Code &In) {
  for (uint32_t At : In.tokens().strings())
    if (StringRef Text = In.tokens()[At].Text; Text.contains("lib"))
      if (const CudaLibrary *Library =
              libraryNamed(libraryNameOfFile(Text.trim('"'))))
        In.facts().OpenedLibraries |= 1U << Library->Index;
}

static void noteIfOutside(const LaunchSite &Site, Code &In) {
  std::string Kernel = Site.kernelName(In.frame());
  if (llvm::any_of(In.tree().declared(Kernel), [](const syntax::Decl *Each) {
        const auto *Function = syntax::as<syntax::Routine>(Each);
        return Function && Function->has(syntax::Global) &&
               !Function->Definition.empty();
      }))
    return;
  Unit::OutsideLaunch Outside{std::move(Kernel), Site.Where};
  if (auto [X, Y, Z] = Site.launchableBlock(In.frame()); X && Y && Z)
    Outside.Block = {*X, *Y, *Z};
  In.facts().OutsideLaunches.push_back(std::move(Outside));
}

/// Lists the launches, and the chevrons that have not become one.
static void noteLaunches(Code &In) {
  Unit &Facts = In.facts();
  llvm::DenseSet<uint32_t> Found;
  for (const LaunchSite &Each : In.launches()) {
    Facts.LaunchPositions.push_back({Each.Where, Each.Whole->At});
    Facts.Subjects.push_back({Subject::Kind::Launch, Each.Where});
    Found.insert(Each.Whole->At);
    noteIfOutside(Each, In);
  }
  for (uint32_t At : In.tokens().chevrons()) {
    Span Where = Found.contains(At) ? Span() : In.spelling(At);
    if (!Where)
      continue;
    std::string Why = In.tokens()[At].Partner == NoIndex
                          ? "this launch has no '>>>(...)'"
                          : "this launch is in no function that could be read";
    Facts.Gaps.push_back(Gap::at(Where, Why));
    Facts.Subjects.push_back({Subject::Kind::Launch, Where, Why});
  }
}

static Subject subjectOf(const syntax::Routine &Kernel, Span Where, Code &In) {
  // As with a skipped branch, another unit may yet judge it.
  if (!In.facts().IsCuda)
    return {Subject::Kind::Kernel, Where,
            "no build that was read compiles it as CUDA", /*SkippedIn=*/Where};
  return {Subject::Kind::Kernel, Where,
          !In.isInLargeLibrary(Kernel.At) || KernelBudget::allows(In, Kernel)
              ? ""
              : "it is a template of a large library, and no source names it"};
}

static void noteDeviceCode(Code &In) {
  Unit &Facts = In.facts();
  for (const syntax::Routine *Each : In.tree().functions())
    if (Span Where = Each->has(syntax::Global) ? In.place(*Each) : Span())
      Facts.Subjects.push_back(subjectOf(*Each, Where, In));
  bool ShowsKernels = In.mayHaveKernels();
  if (!Facts.IsCuda || In.job().Lowers == SourceJob::Kernels::None ||
      (ShowsKernels && !In.hasKernelsToJudge()))
    return;
  if (ShowsKernels && In.job().Lowers == SourceJob::Kernels::All) {
    Code &Device = In.devicePass(In.archsShowing({}).front());
    SmallVector<uint32_t> Kernels;
    for (const syntax::Routine *Each : Device.tree().functions())
      if (Each->has(syntax::Global))
        Kernels.push_back(Each->Definition.Begin);
    Device.kernelsLeadingTo(Kernels);
  }
  for (const Guard &Each : In.directives().Guards) {
    // A switch may hide all of a source's kernels.
    if (Each.IsIncludeGuard ||
        !(ShowsKernels ? In.mayServeKernels(Each.Test.File)
                       : Each.block().contains("__global__")))
      continue;
    const syntax::Routine *Around = In.tree().functionAt(Each.Tokens.Begin);
    if (!(Around ? Around->has(syntax::Device | syntax::Global)
                 : containsAny(Each.block(), {"__global__", "__device__"})))
      continue;
    forEachWord(Each.Test.text(), [&](StringRef Word) {
      if (llvm::isAlpha(Word.front()) && Word != "defined")
        Facts.DeviceSwitches.push_back({Word.str(), Each.Test});
    });
  }
}

static void addFacts(Code &In, FlowStore &Flows, ArrayRef<FactReader> Readers) {
  Unit &Facts = In.facts();
  Facts.IsCuda = In.flags().Lang == Language::Cuda;
  addFunctions(In, Flows);
  noteOpenedLibraries(In);
  noteLaunches(In);
  noteIdleCode(In);
  noteNames(In);
  noteDeviceCode(In);
  for (const FactReader &Each : Readers)
    Facts.ForRules.OfReader.push_back(Each.Read ? Each.Read(In) : nullptr);
  for (const syntax::Tree::Trouble &Each : In.tree().troubles())
    if (Span Where = In.place(Each.At))
      Facts.Gaps.push_back(Gap::at(Where, Each.Reason));
}

/// Each program of a project may add its own folder to those of a library.
static bool findsSameHeaders(const Preprocessed &Source,
                             const SourceFlags &Used,
                             const SourceFlags &Other) {
  auto Telling = [&](const SourceFlags &Own, const SourceFlags &Rival) {
    return llvm::filter_to_vector(Own.IncludeDirs, [&](StringRef Folder) {
      return llvm::is_contained(Rival.IncludeDirs, Folder) ||
             Source.findsHeaderIn(Folder);
    });
  };
  // A device pass may look for more headers.
  return Used.IncludeDirs == Other.IncludeDirs ||
         (Used.Lang != Language::Cuda &&
          Telling(Used, Other) == Telling(Other, Used));
}

/// Whether \p Other must give the tokens that \p Used gave.
static bool givesSameTokens(const Preprocessed &Source, const SourceFlags &Used,
                            const SourceFlags &Other) {
  if (Used.Lang != Other.Lang || Used.ForcedIncludes != Other.ForcedIncludes ||
      (Used.Standard != Other.Standard && Source.dependsOn("__cplusplus")))
    return false;
  if (Used.CudaVersion != Other.CudaVersion &&
      (Source.dependsOn("__CUDALINT_VERSION__") ||
       Source.dependsOn("__CUDALINT_MAJOR__") ||
       Source.dependsOn("__CUDALINT_MINOR__")))
    return false;
  auto OnlyIdleOnesAreMissing = [&](const SourceFlags &From,
                                    const SourceFlags &In) {
    return llvm::all_of(From.Defines, [&](StringRef Define) {
      return llvm::is_contained(In.Defines, Define) ||
             !Source.dependsOn(Define.substr(0, Define.find_first_of("=(")));
    });
  };
  return OnlyIdleOnesAreMissing(Used, Other) &&
         OnlyIdleOnesAreMissing(Other, Used) &&
         findsSameHeaders(Source, Used, Other);
}

/// The same for two runs of one job whose facts must be the same. Nothing if a
/// device pass could yet tell them apart.
static std::optional<uint64_t> outcomeOf(const Preprocessed &Source,
                                         const SourceJob &Job,
                                         const SourceFlags &Flags) {
  if (!Flags.Supposed.empty() ||
      (Flags.Lang == Language::Cuda && Job.Lowers != SourceJob::Kernels::None))
    return std::nullopt;
  uint64_t Sum =
      combine(Source.Tokens.fingerprint({0, NoIndex}), Flags.Lang,
              Source.Facts.NewestCuda, Source.Facts.MissesUnknownHeader);
  for (const ForeignInclude &Each : Source.Directives.Includes)
    Sum = combine(Sum, llvm::xxh3_64bits(Each.Where.text()), Each.Position);
  for (const SourceFile *Each : Source.Facts.Files)
    Sum = combine(Sum, reinterpret_cast<uintptr_t>(Each));
  for (const Unit::Supposition &Each : Source.Facts.Suppositions)
    Sum = combine(Sum, llvm::xxh3_64bits(Each.Test.text()));
  return Sum;
}

/// A header may declare such a word, or the object that it is a field of.
static bool mayBeRemoved(StringRef Word, const TokenList &Tokens) {
  return llvm::any_of(removedApisNamed(Word), [&](unsigned Index) {
    const RemovedApi &Row = removedApis()[Index];
    // These are everyday words.
    if (Row.Type == RemovedApi::Kind::Dispatch)
      return llvm::any_of(Tokens.words(), [](StringRef Other) {
        return Other.starts_with("AT_DISPATCH_");
      });
    if (Row.Type == RemovedApi::Kind::Template)
      return llvm::any_of(Tokens.find(Word),
                          [&](uint32_t At) { return Tokens[At + 1].is("<"); });
    return !Row.needsScope() || Tokens.mentions(Row.Scope);
  });
}

static bool hasCudaCode(const TokenList &Tokens) {
  return !Tokens.chevrons().empty() || Tokens.mentions("__global__") ||
         Tokens.mentions("__device__") ||
         llvm::any_of(Tokens.words(), [&](StringRef Word) {
           return libraryOfFunction(Word) || mayBeRemoved(Word, Tokens);
         });
}

SourceResult SourceAnalyzer::analyze(const SourceJob &Job) {
  SourceResult Result;
  Result.UnitOfVariant.assign(Job.Variants.size() + Job.Spares.size(), NoIndex);
  // A Python file has no tokens, and is left to the rules that know it.
  SourceFile Nothing(Job.Path, "");
  const SourceFile *Substitute =
      mayHoldCupyKernels(Files, Job.Path) ? &Nothing : nullptr;
  std::map<uint64_t, uint32_t> UnitOfOutcome;
  for (auto [Index, Flags] : llvm::enumerate(Job.Variants)) {
    if (Result.UnitOfVariant[Index] != NoIndex)
      continue;
    std::unique_ptr<Preprocessed> Source =
        Job.SkipsHeaders ? Frontend->runThinly(Job.Path, *Flags) : nullptr;
    if (!Source || hasCudaCode(Source->Tokens))
      Source = Frontend->run(Job.Path, *Flags, Substitute);
    uint32_t &NewestCuda = Source->Facts.NewestCuda;
    for (auto [Other, UnitIndex] :
         llvm::zip(Job.Variants, Result.UnitOfVariant))
      if (UnitIndex == NoIndex && givesSameTokens(*Source, *Flags, *Other)) {
        UnitIndex = Result.Units.size();
        NewestCuda = std::max(NewestCuda, Other->CudaVersion);
      }
    for (auto [Other, UnitIndex] :
         llvm::zip(Job.Spares,
                   llvm::drop_begin(Result.UnitOfVariant, Job.Variants.size())))
      if (UnitIndex == NoIndex && Other->CudaVersion <= NewestCuda &&
          givesSameTokens(*Source, *Flags, *Other))
        UnitIndex = Result.Units.size();
    if (std::optional<uint64_t> Outcome = outcomeOf(*Source, Job, *Flags))
      if (auto [Same, IsNew] =
              UnitOfOutcome.try_emplace(*Outcome, Result.Units.size());
          !IsNew) {
        // A copy, since calls resolve by the links that each unit is in.
        Result.Units.push_back(Unit(Result.Units[Same->second]));
        Result.Units.back().TestedMacros = Source->Facts.TestedMacros;
        continue;
      }
    Code Host(std::move(Source), {*Frontend, *Kernels, Job, *Flags});
    addFacts(Host, *Flows, Readers);
    Result.Units.push_back(std::move(Host.facts()));
  }
  Result.Inputs = Frontend->headers().takeInputs();
  return Result;
}

void SourceAnalyzer::inspect(const SourceJob &Job, const SourceFlags &Flags,
                             function_ref<void(Code &)> Visit) {
  Code Host(Frontend->run(Job.Path, Flags), {*Frontend, *Kernels, Job, Flags});
  Visit(Host);
}

void SourceAnalyzer::noteEdits() { Frontend->headers().noteEdits(); }

bool SourceAnalyzer::isUnchanged(const SourceInput &Input) {
  return Frontend->headers().fingerprint(Input.Path) == Input.Fingerprint;
}

} // namespace cudalint
