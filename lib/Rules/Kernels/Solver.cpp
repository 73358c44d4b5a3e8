#include "Kernels/Solver.h"
#include "Kernels/IntegerPoint.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace cudalint::kernels {

static constexpr unsigned MaxSamples = 2000;
static constexpr size_t MaxAtoms = 24;
/// Of the cases within cases of one question.
static constexpr unsigned MaxSplits = 12;

using Conjuncts = llvm::SmallSetVector<Test, 16>;

static void addConjuncts(const Terms &All, Test Whole, Conjuncts &Into) {
  llvm::SmallDenseSet<Test, 16> Seen;
  for (SmallVector<Test> Pending = {Whole}; !Pending.empty();) {
    Test Each = Pending.pop_back_val();
    if (Each == Test::True || !Seen.insert(Each).second)
      continue;
    if (Terms::isNegated(Each) || All[Each].isComparison())
      Into.insert(Each);
    else
      Pending.append({All[Each].Left, All[Each].Right});
  }
}

struct Solver::Case {
  /// All that must hold, and the comparisons among that which isl is given.
  Conjuncts Needed, Given;
  /// The choices that isl is told of, with the side that each takes.
  SmallVector<std::pair<AtomId, Term>> Sides;
  unsigned Splits = 0;

  void give(const Terms &All, Test More) {
    Conjuncts Parts;
    addConjuncts(All, More, Parts);
    for (Test Each : Parts) {
      Needed.insert(Each);
      if (All[Each].isComparison())
        Given.insert(Each);
    }
  }
};

namespace {

/// Inequalities over atoms.
class Inequalities {
public:
  explicit Inequalities(const Terms &All) : All(All) {}

  /// `Sign * Value + Added >= 0`, with a multiple of one more atom.
  void add(Term Value, int64_t Sign, int64_t Added, Sum::Part Other = {}) {
    Rows.push_back({Value, Sign, Added, Other});
    for (auto [Id, Factor] : All[Value].Parts)
      note(Id);
  }

  std::vector<int64_t> matrix() const {
    size_t Width = Atoms.size() + 1;
    std::vector<int64_t> Numbers(Rows.size() * Width);
    auto ColumnOf = [&](AtomId Id) {
      return llvm::find(Atoms, Id) - Atoms.begin() + 1;
    };
    for (auto [Index, Each] : llvm::enumerate(Rows)) {
      int64_t *Own = &Numbers[Index * Width];
      Own[0] = Each.Sign * All[Each.Value].Constant + Each.Added;
      for (auto [Id, Factor] : All[Each.Value].Parts)
        Own[ColumnOf(Id)] = Each.Sign * Factor;
      if (Each.Other.second)
        Own[ColumnOf(Each.Other.first)] += Each.Other.second;
    }
    return Numbers;
  }

  llvm::SmallSetVector<AtomId, 16> Atoms;

private:
  struct Row {
    Term Value;
    int64_t Sign, Added;
    Sum::Part Other;
  };

  void note(AtomId Id) {
    if (!Atoms.insert(Id))
      return;
    const Atom &Each = All.atom(Id);
    if (Each.Is == Atom::Kind::Quotient) {
      add(Each.Left, 1, 0, {Id, -Each.Number});
      add(Each.Left, -1, Each.Number - 1, {Id, Each.Number});
    } else {
      add({}, 0, -Each.Range.Least, {Id, 1});
      add({}, 0, Each.Range.Most, {Id, -1});
    }
  }

  const Terms &All;
  SmallVector<Row, 32> Rows;
};

} // namespace

bool Solver::isExhausted() const { return Samples > MaxSamples; }

Solution Solver::either(Case First, Case Second) {
  Second.Splits = ++First.Splits;
  Solution One = search(std::move(First));
  return One.Found || One.IsOpen ? One : search(std::move(Second));
}

Solution Solver::search(Case Asked) {
  if (llvm::any_of(Asked.Needed, [&](Test Each) {
        return Each == Test::False || Asked.Needed.contains(!Each);
      }))
    return {};
  Inequalities System(All);
  for (Test Each : Asked.Given)
    System.add(All[Each].Value, Terms::isNegated(Each) ? -1 : 1,
               Terms::isNegated(Each) ? -1 : 0);
  for (auto [Id, Side] : Asked.Sides)
    for (int64_t Sign : {1, -1})
      System.add(Side, Sign, 0, {Id, -Sign});
  if (System.Atoms.size() > MaxAtoms || Asked.Splits > MaxSplits ||
      ++Samples > MaxSamples)
    return {std::nullopt, true};
  IntegerPoint Point = findIntegerPoint(System.Atoms.size(), System.matrix());
  if (!Point.Coordinates)
    return {std::nullopt, Point.IsOpen};
  llvm::DenseMap<AtomId, int64_t> Chosen;
  for (auto [Id, Number] : llvm::zip(System.Atoms, *Point.Coordinates))
    Chosen[Id] = Number;
  Model Values(All, Chosen);
  auto Failed = llvm::filter_to_vector(
      Asked.Needed, [&](Test Each) { return !Values(Each); });
  if (Failed.empty() && !Values.Clash)
    return Values.isDefined() ? Solution{std::move(Values)}
                              : Solution{std::nullopt, true};

  size_t Before = Asked.Given.size();
  for (Test Each : Failed)
    Asked.give(All, Each);
  if (Asked.Given.size() > Before)
    return search(std::move(Asked));
  Case Other = Asked;
  for (AtomId Id : System.Atoms) {
    const Atom &Each = All.atom(Id);
    if (Each.Is != Atom::Kind::Choice || Values.valueOf(Id) == Chosen[Id] ||
        llvm::is_contained(llvm::make_first_range(Asked.Sides), Id))
      continue;
    Asked.give(All, Each.Holds);
    Asked.Sides.emplace_back(Id, Each.Left);
    Other.give(All, !Each.Holds);
    Other.Sides.emplace_back(Id, Each.Right);
    return either(std::move(Asked), std::move(Other));
  }
  for (Test Each : Failed) {
    if (All[Each].isComparison())
      continue;
    Asked.Needed.remove(Each);
    Other.Needed.remove(Each);
    Asked.give(All, !All[Each].Left);
    Other.give(All, !All[Each].Right);
    return either(std::move(Asked), std::move(Other));
  }
  // Keeping two places apart rules out some solutions too, which only makes the
  // rules quieter. What else fails is not linear, so isl cannot see it.
  if (!Values.Clash || !Asked.Needed.insert(!All.equal(Values.Clash->first,
                                                       Values.Clash->second)))
    return {std::nullopt, true};
  return search(std::move(Asked));
}

Solution Solver::solve(Test Core, Test Rest) {
  Case Asked;
  Asked.give(All, Core);
  auto [Known, IsNew] = MayHold.try_emplace(Core, true);
  if (IsNew) {
    Solution Alone = search(Asked);
    Known->second = Alone.Found || Alone.IsOpen;
  }
  if (!Known->second)
    return {};
  addConjuncts(All, Rest, Asked.Needed);
  return search(std::move(Asked));
}

} // namespace cudalint::kernels
