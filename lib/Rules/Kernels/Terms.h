// Integers and tests as the solver takes them: sums of multiples of atoms, and
// conjunctions of their signs. Equal ones have equal numbers.

#ifndef CUDALINT_LIB_RULES_KERNELS_TERMS_H
#define CUDALINT_LIB_RULES_KERNELS_TERMS_H

#include "cudalint/Core/LLVM.h"
#include "llvm/ADT/CachedHashString.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"
#include <array>
#include <deque>
#include <optional>

namespace cudalint::kernels {

using AtomId = uint32_t;
enum class Term : uint32_t { Zero };
/// The lowest bit negates it.
enum class Test : uint32_t { False, True };

inline Test operator!(Test Given) { return Test(uint32_t(Given) ^ 1); }

/// What a term or a test is made of.
enum Trait : unsigned {
  /// These two are shifted by an axis.
  OnThreadX = 1 << 0,
  OnBlockX = 1 << 3,
  OnRound = 1 << 6,
  OnArgument = 1 << 7,
  OnData = 1 << 8,
  /// Something that is not followed, but is the same for the whole block.
  OnSharedUnknown = 1 << 9,
  OnOwnUnknown = 1 << 10,
  /// Data at a place that differs between threads.
  OnOwnData = 1 << 11,
  IsNonlinear = 1 << 12,

  OnThread = OnThreadX * 7,
  OnBlock = OnBlockX * 7,
  OnUnknown = OnSharedUnknown | OnOwnUnknown,
  PerThread = OnThread | OnRound | OnOwnUnknown,
};

struct Interval {
  int64_t Least = 0, Most = 0;
};

struct Atom {
  enum class Kind : uint8_t {
    /// The solver chooses it. Number tells it from others with its traits.
    Free,
    /// Likewise, but one place, Left in the memory Number, has one value.
    Loaded,
    /// Left divided by Number, and rounded down.
    Quotient,
    /// Left if Holds, and else Right.
    Choice,
    /// The operator whose first character is Number, on Left and Right.
    Nonlinear,
  };

  Kind Is = Kind::Free;
  /// It is the second thread's.
  bool IsTwin = false;
  unsigned Traits = 0;
  int64_t Number = 0;
  Term Left = {}, Right = {};
  Test Holds = {};
  Interval Range;
};

struct Sum {
  using Part = std::pair<AtomId, int64_t>;

  int64_t Constant = 0;
  /// Ascending, with no factor of 0.
  SmallVector<Part, 3> Parts;
  Interval Range;
  unsigned Traits = 0;
};

/// `Value >= 0`, or else `Left && Right`.
struct TestNode {
  Term Value = {};
  Test Left = {}, Right = {};
  unsigned Traits = 0;

  bool isComparison() const { return Value != Term::Zero; }
};

class Terms {
public:
  /// No sum that is followed goes beyond this, so none overflows.
  static constexpr int64_t Largest = int64_t(1) << 60;

  Terms();

  const Atom &atom(AtomId Id) const { return Atoms[Id]; }
  const Sum &operator[](Term Id) const { return Sums[uint32_t(Id)]; }
  /// The same for a test and its negation.
  const TestNode &operator[](Test Id) const { return Tests[uint32_t(Id) / 2]; }
  static bool isNegated(Test Id) { return !(uint32_t(Id) & 1); }
  std::optional<int64_t> constantOf(Term Id) const;
  /// 0 unless \p Of is one atom, and that is a part of \p Whole.
  int64_t factorOf(Term Whole, Term Of) const;
  /// How much has been made, as a measure of work.
  size_t size() const { return Sums.size() + Tests.size(); }

  Term constant(int64_t Number);
  Term termOf(AtomId Id) { return intern(Sum{0, {{Id, 1}}}); }
  Term variable(unsigned Traits, int64_t Number, Interval Range);
  /// A variable that equals no other.
  Term fresh(unsigned Traits, Interval Range);
  /// What is not followed, and is computed from things with these traits.
  Term unknown(unsigned From = OnOwnUnknown);
  Term loaded(int64_t Memory, Term Place, Interval Range);

  /// `Left + Factor * Right`
  Term add(Term Left, Term Right, int64_t Factor = 1);
  Term plus(Term Left, int64_t Number) { return add(Left, constant(Number)); }
  Term times(Term Left, int64_t Factor) { return add({}, Left, Factor); }
  /// These two round down, and take a positive divisor.
  Term quotient(Term Left, int64_t Divisor);
  Term remainder(Term Left, int64_t Divisor);
  Term choice(Test Holds, Term Then, Term Else);
  Term nonlinear(char Operator, Term Left, Term Right);
  Term asNumber(Test Holds) { return choice(Holds, constant(1), {}); }

  Test atLeast(Term Left, Term Right);
  Test less(Term Left, Term Right) { return !atLeast(Left, Right); }
  Test equal(Term Left, Term Right);
  Test isTrue(Term Value) { return !equal(Value, {}); }
  Test both(Test Left, Test Right);
  Test either(Test Left, Test Right) { return !both(!Left, !Right); }
  Test all(std::initializer_list<Test> Each);

  /// The same for a second thread of the block.
  Term twin(Term Own);
  Test twin(Test Own);

private:
  Term intern(Sum Fresh);
  Term intern(Atom Fresh);
  Test intern(TestNode Fresh);
  Test notNegative(Term Value);
  /// Gives the number of what has this key, or else \p Next.
  uint32_t numberOf(ArrayRef<int64_t> Key, size_t Next);

  std::deque<Atom> Atoms;
  std::deque<Sum> Sums;
  std::deque<TestNode> Tests;
  llvm::BumpPtrAllocator Keys;
  llvm::DenseMap<llvm::CachedHashStringRef, uint32_t> Numbers;
  llvm::DenseMap<Term, Term> TwinOfTerm;
  llvm::DenseMap<Test, Test> TwinOfTest;
  int64_t FreshOnes = 0;
};

} // namespace cudalint::kernels

#endif
