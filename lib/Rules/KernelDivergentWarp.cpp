#include "Kernels/Divergence.h"
#include "Kernels/KernelChecks.h"
#include "cudalint/Rules/Causes.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint::kernels {

using Step = Kernel::Step;

static constexpr StringRef Words[] = {
    "__shfl_sync",       "__shfl_up_sync",    "__shfl_down_sync",
    "__shfl_xor_sync",   "__all_sync",        "__any_sync",
    "__ballot_sync",     "__match_any_sync",  "__match_all_sync",
    "__reduce_add_sync", "__reduce_min_sync", "__reduce_max_sync",
    "__reduce_and_sync", "__reduce_or_sync",  "__reduce_xor_sync",
    "__syncwarp"};

static Test isNamedBy(Terms &All, uint32_t Mask, Term Lane) {
  Test Any = Test::False;
  for (uint64_t Left = Mask; Left;) {
    int Low = llvm::countr_zero(Left),
        End = Low + llvm::countr_one(Left >> Low);
    Any = All.either(Any, All.both(All.atLeast(Lane, All.constant(Low)),
                                   All.less(Lane, All.constant(End))));
    Left = Left >> End << End;
  }
  return Any;
}

static std::optional<Parting> partingAt(Trace &In, const Event &Call) {
  Terms &All = In.All;
  std::optional<int64_t> Mask = All.constantOf(Call.Operand);
  if (Call.Is != Event::Kind::WarpBarrier || !Mask ||
      !(All[Call.On.Holds].Traits & OnThread) ||
      !llvm::is_contained(Words, Call.From->Name))
    return std::nullopt;
  Test IsNamed =
      isNamedBy(All, *Mask, All.remainder(In.Values.rank(), WarpSize));
  return findParting(
      In, Call, All.all({In.inOneWarp(), IsNamed, All.twin(IsNamed)}),
      [&](const Scope &Each) {
        // The host may see to it that a bound is a multiple of the warp's size.
        // Since Volta, the lanes may meet at the same operation in two
        // branches.
        Leaning On = In.Setting.leaningOf(Each.Of->Operand);
        return !On.OnUnshown && !On.OnSupposedShape &&
               !hasAny(takenInstead(In.Setting.Form, Each),
                       [&](const Step &Other) {
                         return Other.Name == Call.From->Name ||
                                Other.Does == Step::Kind::Unknown;
                       });
      });
}

static bool neverWaits(const Step &Next) {
  return !hasAny(Next,
                 [](const Step &Each) { return orderingOf(Each).has_value(); });
}

static void run(Launched &Judged, std::vector<Finding> &Found) {
  Trace &In = Judged.generous();
  // The calls under one test have one cause.
  llvm::SmallDenseSet<const Step *, 4> Told;
  for (const Event &Each : In.Events) {
    std::optional<Parting> Parted =
        Told.contains(Each.From) ? std::nullopt : partingAt(In, Each);
    auto PartsToo = [&](const Event &Same) {
      return Same.From == Each.From && partingAt(Judged.modest(), Same);
    };
    if (!Parted || !Told.insert(Each.From).second ||
        llvm::none_of(Judged.modest().Events, PartsToo) ||
        !Told.insert(Parted->At.Of).second)
      continue;
    Found.push_back({Parted->Call.Where,
                     llvm::formatv("the mask of '{0}' names lanes that do not "
                                   "get here, so the warp may hang or "
                                   "read garbage; let the whole warp make the "
                                   "call, or narrow the mask",
                                   Each.From->Name),
                     {Parted->describe(In)}});
    // The other operations would take values from the absent lanes.
    bool IsHarmless = Each.From->Name == "__syncwarp" &&
                      othersLeave(In.Setting.Form, Parted->At, neverWaits);
    Found.back().Cause = IsHarmless ? StringRef(OthersLeaveKernel)
                                    : "Masks name lanes that are absent";
    Judged.attach(Found.back(), In, Parted->Values, Parted->Asked, "synccheck");
  }
}

static void findSuspects(Code &Device,
                         llvm::SmallVectorImpl<uint32_t> &Tokens) {
  findCallsUnderTests(Device.tree(), Words, Tokens);
}

const Check DivergentWarps = {Words, findSuspects, run};

} // namespace cudalint::kernels

const cudalint::RuleSteps cudalint::KernelDivergentWarp =
    kernels::StepsOf<kernels::DivergentWarps>;
