#include "Kernels/Trace.h"
#include "cudalint/Core/Strings.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint::kernels {

using Step = Kernel::Step;

Trace::Trace(const Scenarios &Setting, Scenario Given)
    : Setting(Setting), Chosen(std::move(Given)), Values(Setting, Chosen, All),
      Asker(All) {
  unfold(*this);
}

Test Trace::inOneWarp() {
  Term Warp = All.quotient(Values.rank(), WarpSize);
  return All.equal(Warp, All.twin(Warp));
}

/// The extents up to the last that is more than 1.
static size_t axesOf(Shape Block) {
  return Block[2] > 1 ? 3 : Block[1] > 1 ? 2 : 1;
}

std::string Trace::describeThread(Model &Found, bool IsTwin) {
  SmallVector<std::string> Parts;
  for (size_t Axis = 0; Axis < axesOf(Chosen.Block); ++Axis) {
    Term Index = Values.thread(Axis);
    Parts.push_back(std::to_string(Found(IsTwin ? All.twin(Index) : Index)));
  }
  return Parts.size() == 1 ? Parts.front()
                           : "(" + llvm::join(Parts, ", ") + ")";
}

std::string Trace::describeElement(const Event &Access, int64_t Offset) const {
  const Kernel::Memory &Whole = memoryOf(Access);
  if (Whole.ElementSize)
    return llvm::formatv(
        "{0}[{1}]", Whole.Name,
        llvm::divideFloorSigned(Offset, int64_t(Whole.ElementSize)));
  return Offset ? llvm::formatv("byte {0} of {1}", Offset, Whole.Name).str()
                : Whole.Name;
}

std::string Trace::describeBlock() const {
  SmallVector<std::string> Parts;
  for (size_t Axis = 0; Axis < axesOf(Chosen.Block); ++Axis)
    Parts.push_back(std::to_string(Chosen.Block[Axis]));
  bool IsShown = !llvm::is_contained(Setting.Launch.Block, std::nullopt);
  return llvm::formatv("in a block of {0}{1} threads", IsShown ? "" : "say ",
                       llvm::join(Parts, " x "));
}

SmallVector<const Scope *> scopesOf(const Event &Each) {
  SmallVector<const Scope *> Chain;
  for (const Scope *Around = Each.In; Around; Around = Around->Outer)
    Chain.insert(Chain.begin(), Around);
  return Chain;
}

static std::optional<Event::Kind> orderingOfCall(StringRef Name,
                                                 StringRef Library) {
  if (Name.starts_with("atomicCAS") || Name.starts_with("atomicExch"))
    return Event::Kind::Lock;
  if (Library == "cuda" ||
      (Library == "cub" && !Name.starts_with("__") &&
       !Name.starts_with("Shuffle")) ||
      (Library == "cooperative_groups" &&
       isOneOf(Name, {"sync", "wait", "wait_prior"})))
    return Event::Kind::Unclear;
  if (Name.ends_with("_sync") || Name == "__syncwarp" ||
      containsAny(Name, {"shfl", "SHFL", "Shuffle", "ballot"}) ||
      isOneOf(Name, {"__any", "__all"}) ||
      (Library == "cooperative_groups" &&
       isOneOf(Name,
               {"any", "all", "reduce", "inclusive_scan", "exclusive_scan"})))
    return Event::Kind::WarpBarrier;
  return std::nullopt;
}

std::optional<Event::Kind> orderingOf(const Step &Each) {
  if (Each.Does == Step::Kind::Barrier)
    return Event::Kind::Barrier;
  if (Each.Does == Step::Kind::Unknown)
    return Event::Kind::Unclear;
  if (Each.Does == Step::Kind::Call)
    return orderingOfCall(Each.Name, Each.Library);
  std::optional<Event::Kind> Found;
  for (const PtxInstruction &One : Each.Instructions) {
    // AMD's instructions have no semicolons, so those after the first are
    // unseen.
    if ((One.mnemonic().contains("bar") && One.mnemonic() != "membar") ||
        One.mnemonic().starts_with("s_"))
      return Event::Kind::Unclear;
    // It stands in for what the target lacks, and no thread gets past it.
    if (One.mnemonic() == "brkpt")
      return Event::Kind::Unclear;
    if (One.hasModifier("sync") || One.mnemonic() == "shfl")
      Found = Event::Kind::WarpBarrier;
  }
  // Assembly whose text is put together may be anything.
  if (Each.Does == Step::Kind::Assembly && Each.Instructions.empty())
    return Event::Kind::Unclear;
  return Found;
}

} // namespace cudalint::kernels
