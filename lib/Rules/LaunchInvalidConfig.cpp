#include "SourceRule.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace cudalint {

using namespace syntax;
using Sizes = LaunchSite::Sizes;

// These hold for every GPU that a toolkit in the tables can target.
static constexpr int64_t MaxGrid[] = {0x7fffffff, 65535, 65535};
static constexpr int64_t MaxBlock[] = {1024, 1024, 64};
static constexpr int64_t MaxSharedByDefault = 48 << 10;

namespace {

struct Excess {
  Finding Found;
  /// The kernel whose limit of shared memory another unit may raise, if that is
  /// what it is past.
  std::string UnlessRaised;
};

struct Excesses {
  std::vector<Excess> All;
  /// The words in calls that raise a kernel's limit of shared memory.
  std::vector<std::string> Raised;
};

} // namespace

static std::string checkDimensions(StringRef What, Sizes Given,
                                   ArrayRef<int64_t> Limits) {
  for (auto [Size, Limit, Axis] : llvm::zip(Given, Limits, StringRef("xyz"))) {
    if (Size && *Size <= 0)
      return llvm::formatv("the {0} is empty in {1}", What, Axis);
    if (Size > Limit)
      return llvm::formatv("the {0} is {1} in {2}, where the limit is {3}",
                           What, *Size, Axis, Limit);
  }
  return {};
}

/// A dimension that is unknown is at least 1.
static uint64_t leastThreads(Sizes Block) {
  uint64_t Threads = 1;
  for (LaunchSite::Size Size : Block)
    Threads = llvm::SaturatingMultiply<uint64_t>(
        Threads, std::max<int64_t>(Size.value_or(1), 0));
  return Threads;
}

/// The kernel's `__launch_bounds__`, if it allows fewer than \p Threads.
static std::pair<const Invocation *, int64_t>
exceededBounds(const LaunchSite &Site, const Frame &In, uint64_t Threads) {
  SmallVector<Callee, 1> Kernels = Site.kernels(In);
  if (Kernels.size() == 1)
    for (const Routine *Declared : declarationsOf(*Kernels.front().Function))
      for (const Invocation *Each : Declared->Attributes)
        if (auto Most = constantOf((*Each->Arguments)[0], Kernels.front().In);
            Each->name()->Spelling == "__launch_bounds__" && Most > 0 &&
            Threads > uint64_t(*Most))
          return {Each, *Most};
  return {};
}

/// Whether this use of a kernel's name, or of a copy of its address, may hand
/// it to code that raises its limit.
static bool mayHandOn(const Name &Use, Code &In) {
  if (Use.isDeclared() ||
      llvm::any_of(In.launches(), [&](const LaunchSite &Each) {
        return Each.Kernel && Each.Kernel->contains(Use);
      }))
    return false;
  if (const auto *Call = enclosing<Invocation>(Use))
    return !Call->foreignName().starts_with("cudaOccupancy") &&
           Call->foreignName() != "cudaFuncGetAttributes";
  const auto *Copy = enclosing<Variable>(Use);
  return !Copy || !Copy->isLocal() ||
         llvm::any_of(In.tree().namesOf(Copy->Spelling), [&](const Name *Next) {
           return Next->Meant == Copy && Next->At > Use.At &&
                  mayHandOn(*Next, In);
         });
}

static bool mayBeRaised(const LaunchSite &Site, Code &In, const Frame &With) {
  SmallVector<Callee, 1> Kernels = Site.kernels(With);
  auto IsNamesake = [&](const Name *Use) {
    return as<Routine>(Use->Meant) &&
           llvm::none_of(calleesOf(Use, nullptr, With), [](const Callee &Each) {
             return specifiersOf(*Each.Function) & Global;
           });
  };
  return Kernels.empty() ||
         llvm::any_of(In.tree().namesOf(Kernels.front().Function->Spelling),
                      [&](const Name *Use) {
                        return !IsNamesake(Use) && mayHandOn(*Use, In);
                      });
}

static std::optional<Excess> findExcess(const LaunchSite &Site, Code &In,
                                        const Frame &With) {
  Sizes Block = LaunchSite::valuesOf(Site.Block, With),
        Grid = LaunchSite::valuesOf(Site.Grid, With);
  LaunchSite::Size Bytes = LaunchSite::valueOf(Site.SharedBytes, With);
  uint64_t Threads = leastThreads(Block);
  std::string Kernel = Site.kernelName(With), Problem;
  StringRef WayOut = "change the dimensions";
  Excess Result{{Site.Where}};
  if (Threads > uint64_t(MaxBlockThreads)) {
    Problem = llvm::formatv("a block has {0} threads, where the limit is {1}",
                            Threads, MaxBlockThreads);
  } else if (auto [Bounds, Most] = exceededBounds(Site, With, Threads);
             Bounds) {
    Problem = llvm::formatv(
        "a block has {0} threads, where __launch_bounds__ allows {1}", Threads,
        Most);
    Result.Found.Notes.push_back(
        {In.place(*Bounds->Callee), "the bounds are set here"});
  }
  if (Problem.empty())
    Problem = checkDimensions("block", Block, MaxBlock);
  if (Problem.empty())
    Problem = checkDimensions("grid", Grid, MaxGrid);
  if (Problem.empty()) {
    if (Bytes <= MaxSharedByDefault || mayBeRaised(Site, In, With))
      return std::nullopt;
    Problem = llvm::formatv(
        "a block asks for {0} bytes of shared memory, where the default "
        "limit is {1}",
        *Bytes, MaxSharedByDefault);
    WayOut = "raise cudaFuncAttributeMaxDynamicSharedMemorySize with "
             "cudaFuncSetAttribute";
    Result.UnlessRaised = Kernel;
  }
  Result.Found.Cause = Problem;
  Result.Found.Message =
      llvm::formatv("{0}, so the launch of '{1}' fails with "
                    "\"invalid argument\" and nothing runs; {2}",
                    Problem, Kernel, WayOut);
  return Result;
}

static Excesses read(Code &In) {
  Excesses Found;
  for (const LaunchSite &Site : In.launches()) {
    if (In.isSpared(Site.Whole->At) || isInDeviceCode(*Site.Whole))
      continue;
    size_t Before = Found.All.size();
    In.instances().forEach(*Site.Whole, [&](const FunctionInstance &Each) {
      std::optional<Excess> Past = Each.MayRun && Found.All.size() == Before
                                       ? findExcess(Site, In, Each.In)
                                       : std::nullopt;
      if (!Past || mayBeRuledOut(*Site.Whole, Each.In))
        return;
      if (Each.Site)
        Past->Found.Notes.push_back(
            {In.place(*Each.Site), "with the arguments that are given here"});
      Found.All.push_back(std::move(*Past));
    });
  }
  for (const Invocation *Call : In.tree().callsOf("cudaFuncSetAttribute"))
    walk((*Call->Arguments)[0], [&](const Node &Each) {
      if (const auto *Named = as<Name>(&Each))
        Found.Raised.push_back(Named->Spelling.str());
      return true;
    });
  return Found;
}

static void judge(RuleContext &Context) {
  llvm::StringSet<> Raised;
  for (const Unit &Each : Context.Sources.Units)
    Raised.insert_range(Context.factsOf<read>(Each).Raised);
  for (const Unit &Each : Context.Sources.Units)
    for (const Excess &Past : Context.factsOf<read>(Each).All)
      if (!Raised.contains(Past.UnlessRaised)) {
        if (!Past.UnlessRaised.empty())
          Context.Wanted.askForMentions(Past.UnlessRaised);
        Context.report(Past.Found);
      }
}

const RuleSteps LaunchInvalidConfig = {judge, Reading<read>};

} // namespace cudalint
