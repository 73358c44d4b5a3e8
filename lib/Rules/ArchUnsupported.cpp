#include "Analysis/CudaCompiles.h"
#include "Analysis/Pins.h"
#include "Fixes/ArchFixes.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

static std::string explainRejection(const CudaCompile &Each,
                                    const ArchName &Name) {
  ArrayRef<Toolkit> Rejecters = Each.rejecters(Name);
  StringRef Failure = Each.Step.Tool == Compiler::Nvcc
                          ? "nvcc stops with \"Unsupported gpu architecture\""
                          : "Clang cannot compile for it";
  auto Accepts = [&](const Toolkit &Nvcc) {
    return Name.Value && Nvcc.accepts(*Name.Value);
  };
  ArrayRef<Toolkit> Accepters =
      allToolkits().drop_until(Accepts).take_while(Accepts);
  bool IsAncient = Name.Value && !Name.Value->Suffix &&
                   Name.Value->Number < 30 && Name.Value->Number >= 10;
  if (!Name.Value && Each.Step.IsByTorch &&
      Each.archs().Flags.front().Form == ArchFlag::Syntax::TorchList)
    return llvm::formatv("PyTorch's builder does not know '{0}', so it stops "
                         "with \"Unknown CUDA arch\"; "
                         "write a list such as 8.6;9.0+PTX",
                         Name.Spelling.str());
  if (Accepters.empty() && !IsAncient)
    return llvm::formatv("'{0}' is not an architecture that {1} knows, so {2}; "
                         "check its spelling",
                         Name.Spelling.str(), describeToolkits(Rejecters),
                         Failure);
  std::string Spelt = "sm_" + Name.Value->str();
  if (IsAncient)
    return llvm::formatv("{0} was removed before CUDA 9, so {1}; drop it",
                         Spelt, Failure);
  if (Rejecters.begin() < Accepters.begin())
    return llvm::formatv(
        "{0} is too new for {1}, so {2}; drop it, or build with "
        "CUDA {3} or later",
        Spelt, describeToolkits(Rejecters), Failure,
        Accepters.front().version());
  std::optional<Arch> Live = Each.liveCodeFrom(Name);
  return llvm::formatv("{0} was removed in CUDA {1}, so {2}; {3}, or set "
                       "cuda-version if you build with {4} or older",
                       Spelt, Accepters.end()->version(), Failure,
                       Live ? "write compute_" + Live->str() : "drop it",
                       Accepters.back().version());
}

static std::string explainFault(const ArchFlag &Flag) {
  StringRef Virtual = Flag.Names.front().Spelling.str();
  std::string Number = Flag.Names.front().Value->str();
  switch (Flag.fault()) {
  case ArchFlag::Fault::NotVirtual:
    return llvm::formatv(
        "{0} is given where the code's source belongs, so nvcc stops with "
        "\"must be a virtual code architecture\"; write compute_{1}",
        Virtual, Number);
  case ArchFlag::Fault::Incompatible:
    return llvm::formatv(
        "this asks for code that cannot be made from {0}, so nvcc stops with "
        "\"Incompatible code generation requested\"; give both the same number",
        Virtual);
  case ArchFlag::Fault::NoCode:
    return llvm::formatv(
        "-gencode gets only '{0}', so nvcc stops with \"missing code\"; write "
        "arch=compute_{1},code=sm_{1} as one argument",
        Flag.Value.str(), Number);
  default:
    return "several values of code need brackets, so nvcc stops with \"is not "
           "in "
           "'keyword=value' format\" or \"redefinition of keyword\"; write "
           "code=[...]";
  }
}

static void report(RuleContext &Context, const CudaCompile &Each, Finding Found,
                   unsigned RemovedIn = 0) {
  if (Span Start = Each.In.Project.StartedAt;
      Start && !Start.contains(Found.Where))
    Found.Notes.push_back({Start, "in the build that this starts"});
  if (Each.toolkits().back().IsBeyondTables &&
      !Context.Options.AreToolkitsChosen)
    Found.Notes.push_back({{}, describeBeyondTables()});
  noteConfiguration(Each.In.Variant, Found);
  Found.Cause = "The build names architectures that nvcc refuses";
  if (RemovedIn && !Each.In.Project.StartedAt)
    Context.get<Pins>().excuse(Found, Each.Step, RemovedIn);
  Context.report(std::move(Found));
}

/// A menu of GPUs may also hold those of another vendor, for its back end. And
/// `option()` may declare what is to be given a number, so `ON` is no entry.
static bool isOtherEntry(const CudaCompile &Each, const ArchName &Name) {
  return !Name.Value &&
         llvm::any_of(Each.In.Variant.Assumptions, [&](const Assumption &Set) {
           return Set.Type == Assumption::Kind::Switch &&
                  (Set.Value == Name.Spelling.str() ||
                   (Set.Value == "ON" && Name.Spelling.str().ends_with("_ON")));
         });
}

/// A word such as `AUTO` is replaced, unless a guess has skipped that step, or
/// RAPIDS' module, which is downloaded, takes it.
static bool isKeywordLeftByGuess(const BuildModel &Builds,
                                 const CudaCompile &Each,
                                 const ArchName &Name) {
  return llvm::none_of(Name.Spelling.str(), llvm::isDigit) &&
         (Each.dependsOn(Assumption::Kind::Condition, Name.where()) ||
          llvm::any_of(Builds.VariableUsers, [](const SourceFile *Script) {
            return Script->contents().contains(
                "rapids_cuda_init_architectures(");
          }));
}

/// The first release of CUDA that has dropped one of them, as in Releases; 0 if
/// one is recent, so that an old toolkit may lack it too.
static unsigned firstRemoval(ArrayRef<const ArchName *> Rejected) {
  unsigned First = ~0U;
  for (const ArchName *Name : Rejected) {
    auto Accepts = [&](const Toolkit &Nvcc) {
      return Name->Value && Nvcc.accepts(*Name->Value);
    };
    ArrayRef<Toolkit> Since = allToolkits().drop_until(Accepts),
                      Later = Since.drop_while(Accepts);
    First = std::min(First, Later.empty() || Since.front().isAtLeast(11)
                                ? 0
                                : releaseOfCuda(Later.front().versionMacro()));
  }
  return First;
}

static void checkNames(RuleContext &Context, const CudaCompile &Each) {
  std::map<Span, std::vector<const ArchName *>> RejectedByStatement;
  for (const ArchName *Name : Each.archs().names())
    if (Name->where() && !Each.rejecters(*Name).empty())
      RejectedByStatement[statementAround(Each, Name->where())].push_back(Name);

  for (auto &[Statement, Rejected] : RejectedByStatement) {
    std::ranges::stable_sort(Rejected, {}, &ArchName::where);
    const ArchName &First = *Rejected.front();
    Span Where = First.where();
    if (Context.hasReported(Where) || isOtherEntry(Each, First) ||
        isKeywordLeftByGuess(Context.Builds, Each, First) ||
        (First.Value &&
         ((Each.isPickedFromMenu(Where) && !Each.liveCodeFrom(First)) ||
          Each.dependsOnMachine(Where))))
      continue;
    report(Context, Each,
           {Where,
            explainRejection(Each, First),
            {},
            dropRejected(Each, Rejected)},
           firstRemoval(Rejected));
  }
}

static void checkForms(RuleContext &Context, const CudaCompile &Each) {
  for (const ArchFlag &Flag : Each.archs().Flags) {
    if (Flag.fault() == ArchFlag::Fault::None)
      continue;
    // A template is at fault once, whichever numbers it is filled with.
    Span Where = Flag.Names.front().Spelling.origin();
    if (Where && !Context.hasReported(Where))
      report(Context, Each,
             {Where, explainFault(Flag), {}, mendFlag(Each, Flag)});
  }
}

static void checkFamilies(RuleContext &Context, const CudaCompile &Each) {
  auto [Family, Plain] = Each.archs().familyClash();
  if (!Family || Each.Step.Tool != Compiler::Nvcc ||
      !Each.rejecters(Family->Names.front()).empty())
    return;
  report(Context, Each,
         {Plain->Names.front().where(),
          "this makes the same machine code as the flag for its family, so "
          "nvcc stops with \"The same GPU code "
          "generated for non family-specific and family-specific GPU arch\"; "
          "keep one of the two",
          {{Family->Names.front().where(), "the family's flag"}},
          dropFlag(Each, *Plain)});
}

static void judge(RuleContext &Context) {
  for (const CudaCompile &Each : Context.get<CudaCompiles>().all()) {
    checkNames(Context, Each);
    checkForms(Context, Each);
    checkFamilies(Context, Each);
  }
}

const RuleSteps ArchUnsupported = {.Judge = judge, .Traits = DependsOnToolkit};

} // namespace cudalint
