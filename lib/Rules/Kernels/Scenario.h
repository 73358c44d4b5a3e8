// The numbers that a kernel is judged with: what a launch shows, and for the
// rest, sensible ones.

#ifndef CUDALINT_LIB_RULES_KERNELS_SCENARIO_H
#define CUDALINT_LIB_RULES_KERNELS_SCENARIO_H

#include "cudalint/Cuda/Architecture.h"
#include "cudalint/Source/Kernel.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint::kernels {

using Shape = std::array<int64_t, 3>;

/// What a value may be computed from, in any round and on any path.
struct Leaning {
  /// A bit for each axis.
  uint8_t ThreadAxes = 0, BlockAxes = 0;
  /// An argument or data that the launch does not show.
  bool OnUnshown = false;
  /// Such a value is a divisor, or the count of a shift.
  bool OnUnshownScale = false;
  bool OnLoop = false;
  /// An extent of the block that the launch does not show.
  bool OnSupposedShape = false;
  /// On a template's parameter that has stayed a symbol.
  bool OnTemplateValue = false;
  /// On an argument that the host may have fitted to the block.
  bool OnFitted = false;

  void add(Leaning Other);
  /// Of a test: it takes some blocks whole, in a way that is not shown.
  bool picksBlocks() const {
    return BlockAxes && OnUnshown && !ThreadAxes && !OnLoop;
  }
};

struct Scenario {
  Shape Block = {};
  /// Accesses to global memory are followed too.
  bool SeesGlobal = false;
  /// The parameters, symbols and indices that are given a number.
  llvm::DenseMap<Kernel::ValueId, int64_t> Numbers{0};

  int64_t threads() const { return Block[0] * Block[1] * Block[2]; }
  bool operator==(const Scenario &) const = default;
};

class Scenarios {
public:
  Scenarios(const Kernel &Form, const KernelLaunch &Launch, bool SeesGlobal);

  /// Two that differ in all that is supposed, so that no accident is in both:
  /// a large block with large arguments, and a small one with small ones. They
  /// are equal if the launch shows all that matters.
  Scenario generous() const { return make(true); }
  Scenario modest() const { return make(false); }
  /// Like the generous one, but for a template's parameter, which has a number
  /// that the kernel tests it for.
  std::vector<Scenario> specialCases() const;
  /// Whether it compares a supposed `threadIdx.y` with a supposed argument of
  /// its template. Those mostly give the shape of the block, which no scenario
  /// takes into account.
  bool testsRowAgainstTemplate() const;

  Leaning leaningOf(Kernel::ValueId Id) const { return Leanings[Id]; }
  /// Nothing unless the launch shows this parameter's value.
  KernelLaunch::Size shown(const Kernel::Value &Parameter) const;
  /// \p Number, or less if the host keeps this value below it.
  int64_t limited(const Kernel::Value &Given, int64_t Number) const;

  const Kernel &Form;
  const KernelLaunch &Launch;

private:
  Scenario make(bool IsGenerous) const;
  Shape shape(bool IsGenerous) const;
  void findLeanings();
  void findNeeds(ArrayRef<Kernel::Step> Steps);
  /// Has the unknowns of the value get numbers: all, or those that keep it from
  /// being linear.
  void need(Kernel::ValueId Id, bool All);

  bool SeesGlobal;
  std::vector<Leaning> Leanings;
  enum class Need : uint8_t { None, Linear, All };
  std::vector<Need> Needs;
  /// What is shifted by, and so must be small.
  llvm::SmallDenseSet<Kernel::ValueId> Shifts;
};

} // namespace cudalint::kernels

#endif
