#include "RuleContext.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace cudalint {

using Sizes = ArrayRef<LaunchShape::Size>;

// These hold for every GPU that a toolkit in the tables can target.
static constexpr uint64_t MaxGrid[] = {0x7fffffff, 65535, 65535};
static constexpr uint64_t MaxBlock[] = {1024, 1024, 64};
static constexpr uint64_t MaxThreads = 1024;
static constexpr uint64_t MaxSharedByDefault = 48 << 10;

static std::string checkDimensions(StringRef What, Sizes Given,
                                   ArrayRef<uint64_t> Limits) {
  for (auto [Size, Limit, Axis] : llvm::zip(Given, Limits, StringRef("xyz"))) {
    if (Size == 0U)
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
  for (LaunchShape::Size Size : Block)
    Threads = llvm::SaturatingMultiply(Threads, Size.value_or(1));
  return Threads;
}

static std::string findExcess(const LaunchShape &Shape) {
  uint64_t Threads = leastThreads(Shape.Block);
  if (Threads > MaxThreads)
    return llvm::formatv("a block has {0} threads, where the limit is {1}",
                         Threads, MaxThreads);
  if (Shape.MaxThreads.value_or(0) && Threads > *Shape.MaxThreads)
    return llvm::formatv(
        "a block has {0} threads, where __launch_bounds__ allows {1}", Threads,
        *Shape.MaxThreads);
  std::string Excess = checkDimensions("block", Shape.Block, MaxBlock);
  return Excess.empty() ? checkDimensions("grid", Shape.Grid, MaxGrid) : Excess;
}

void checkLaunchInvalidConfig(RuleContext &Context) {
  llvm::StringSet<> OptedIn;
  for (const Unit &Each : Context.Sources.Units)
    OptedIn.insert_range(Each.Uses.SharedMemoryOptIns);
  for (const Unit &Each : Context.Sources.Units) {
    for (const LaunchShape &Shape : Each.Uses.Launches) {
      std::string Excess = findExcess(Shape);
      StringRef WayOut = "change the dimensions";
      if (Excess.empty() && Shape.SharedBytes > MaxSharedByDefault &&
          !Shape.MayOptIn && !OptedIn.contains(Shape.Kernel)) {
        Excess = llvm::formatv(
            "a block asks for {0} bytes of shared memory, where the default "
            "limit is {1}",
            *Shape.SharedBytes, MaxSharedByDefault);
        WayOut = "raise cudaFuncAttributeMaxDynamicSharedMemorySize with "
                 "cudaFuncSetAttribute";
      }
      if (Excess.empty())
        continue;
      Finding Found{Shape.Where,
                    llvm::formatv("{0}, so the launch of '{1}' fails with "
                                  "\"invalid argument\" and nothing runs; {2}",
                                  Excess, Shape.Kernel, WayOut)};
      if (StringRef(Excess).contains("__launch_bounds__"))
        Found.Notes.push_back({Shape.Bounds, "the bounds are set here"});
      Context.report(std::move(Found));
    }
  }
}

} // namespace cudalint
