// A kernel's values as terms, in one scenario and in one round of each loop.

#ifndef CUDALINT_LIB_RULES_KERNELS_VALUATION_H
#define CUDALINT_LIB_RULES_KERNELS_VALUATION_H

#include "Kernels/Scenario.h"
#include "Kernels/Terms.h"

namespace cudalint::kernels {

class Valuation {
public:
  using ValueId = Kernel::ValueId;
  /// A term for each value that a loop carries.
  using Carried = SmallVector<Term, 4>;

  /// While it lives, the loop's variables have these values.
  class Round {
  public:
    Round(Valuation &Values, uint32_t Loop, ArrayRef<Term> Given);
    Round(const Round &) = delete;
    ~Round();

    /// Those of the next round.
    Carried next() const;

  private:
    Valuation &Values;
    ArrayRef<ValueId> Variables;
    size_t Mark;
  };

  /// A loop whose test reads only variables that move by a constant.
  struct Progression {
    Carried Start;
    /// Nothing for a variable that moves otherwise.
    SmallVector<std::optional<int64_t>, 4> Strides;
    /// What such a variable may be computed from.
    unsigned Traits = 0;
    /// The rounds that some thread runs, if the arguments do not decide that.
    std::optional<int64_t> Count;
  };

  Valuation(const Scenarios &Setting, const Scenario &Chosen, Terms &All);

  /// For an address, its offset.
  Term operator()(ValueId Id);
  Test test(ValueId Id) { return All.isTrue((*this)(Id)); }
  Term thread(size_t Axis);
  Term block(size_t Axis);
  /// The thread's number within its block.
  Term rank();

  Carried start(uint32_t Loop);
  /// Nothing unless the test holds up to some round, and then no more.
  std::optional<Progression> progression(uint32_t Loop, ValueId Holds);
  Carried after(const Progression &Moving, Term Rounds);
  /// Past its budget, every value is unknown.
  bool isExhausted() const;

private:
  Term compute(ValueId Id);
  Term afterLoop(const Kernel::Value &Final);
  /// Gives the variables values that may be any, and says what all that the
  /// loop computes is made of.
  unsigned traitsWithin(uint32_t Loop, ArrayRef<ValueId> Others);
  ArrayRef<ValueId> variablesOf(uint32_t Loop) const;

  const Scenarios &Setting;
  const Kernel &Form;
  const Scenario &Chosen;
  Terms &All;
  std::vector<std::optional<Term>> Known;
  /// The values that are known, in the order in which they became so.
  std::vector<ValueId> Trail;
  llvm::DenseMap<uint32_t, SmallVector<ValueId, 2>> VariablesOfLoop;
  unsigned Depth = 0, Steps = 0;
};

} // namespace cudalint::kernels

#endif
