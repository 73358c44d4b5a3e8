#include "Kernels/Solver.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

namespace cudalint::kernels {

/// The budgets count steps, so that no result depends on the machine.
static constexpr unsigned MaxSamples = 600;
static constexpr unsigned MaxOperations = 20'000;
static constexpr size_t MaxAtoms = 40;
static constexpr unsigned MaxComparisons = 200;

static isl_ctx *context() {
  static isl_ctx *const Only = [] {
    isl_ctx *Fresh = isl_ctx_alloc();
    isl_options_set_on_error(Fresh, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(Fresh, MaxOperations);
    return Fresh;
  }();
  return Only;
}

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

namespace {

/// Some tests as a set of isl's, with a dimension for each atom.
class Problem {
public:
  Problem(const Terms &All, ArrayRef<Test> Parts) : All(All), Parts(Parts) {
    for (Test Each : Parts)
      note(Each);
  }

  bool isTooLarge() const {
    return Atoms.size() > MaxAtoms || Comparisons > MaxComparisons;
  }
  ArrayRef<AtomId> atoms() const { return Atoms.getArrayRef(); }

  /// Null if isl gives up.
  isl_set *build() {
    std::vector<Row> Rows;
    SmallVector<AtomId> Choices;
    for (AtomId Id : Atoms) {
      const Atom &Each = All.atom(Id);
      Rows.push_back(rowOf({}, 0, Id, 1, -Each.Range.Least));
      Rows.push_back(rowOf({}, 0, Id, -1, Each.Range.Most));
      if (Each.Is == Atom::Kind::Choice)
        Choices.push_back(Id);
      if (Each.Is != Atom::Kind::Quotient)
        continue;
      Rows.push_back(rowOf(Each.Left, 1, Id, -Each.Number, 0));
      Rows.push_back(rowOf(Each.Left, -1, Id, Each.Number, Each.Number - 1));
    }
    isl_set *Result = conjunction(Parts, std::move(Rows));
    for (AtomId Id : Choices) {
      const Atom &Each = All.atom(Id);
      auto Side = [&](Test Taken, Term Value) {
        return conjunction(
            Taken, {rowOf(Value, 1, Id, -1, 0), rowOf(Value, -1, Id, 1, 0)});
      };
      Result = isl_set_intersect(Result,
                                 isl_set_union(Side(Each.Holds, Each.Left),
                                               Side(!Each.Holds, Each.Right)));
    }
    return Result;
  }

private:
  /// A constant and a factor for each atom, whose sum is not negative.
  using Row = SmallVector<int64_t, 12>;

  void note(Term Value) {
    for (auto [Id, Factor] : All[Value].Parts) {
      const Atom &Each = All.atom(Id);
      if (isTooLarge() || !Atoms.insert(Id) ||
          (Each.Is != Atom::Kind::Quotient && Each.Is != Atom::Kind::Choice))
        continue;
      note(Each.Left);
      note(Each.Right);
      note(Each.Holds);
    }
  }

  void note(Test Holds) {
    if (Holds == Test::False || Holds == Test::True || isTooLarge())
      return;
    ++Comparisons;
    note(All[Holds].Value);
    note(All[Holds].Left);
    note(All[Holds].Right);
  }

  Row rowOf(Term Value, int64_t Sign, int64_t Added) const {
    Row Result(Atoms.size() + 1);
    Result[0] = Sign * All[Value].Constant + Added;
    for (auto [Id, Factor] : All[Value].Parts)
      Result[columnOf(Id)] = Sign * Factor;
    return Result;
  }

  Row rowOf(Term Value, int64_t Sign, AtomId Own, int64_t Factor,
            int64_t Added) const {
    Row Result = rowOf(Value, Sign, Added);
    Result[columnOf(Own)] += Factor;
    return Result;
  }

  size_t columnOf(AtomId Id) const {
    return llvm::find(Atoms, Id) - Atoms.begin() + 1;
  }

  isl_set *setOf(ArrayRef<Row> Rows) const {
    size_t Width = Atoms.size() + 1;
    isl_mat *Matrix = isl_mat_alloc(context(), Rows.size(), Width);
    for (auto [Y, Each] : llvm::enumerate(Rows))
      for (auto [X, Number] : llvm::enumerate(Each))
        Matrix =
            llvm::isInt<32>(Number)
                ? isl_mat_set_element_si(Matrix, int(Y), int(X), int(Number))
                : isl_mat_set_element_val(
                      Matrix, int(Y), int(X),
                      isl_val_int_from_si(context(), Number));
    return isl_set_from_basic_set(isl_basic_set_from_constraint_matrices(
        isl_space_set_alloc(context(), 0, Atoms.size()),
        isl_mat_alloc(context(), 0, Width), Matrix, isl_dim_cst, isl_dim_set,
        isl_dim_div, isl_dim_param));
  }

  isl_set *conjunction(ArrayRef<Test> Tests, std::vector<Row> Rows = {}) const {
    Conjuncts Flat;
    for (Test Each : Tests)
      addConjuncts(All, Each, Flat);
    for (Test Each : Flat)
      if (All[Each].isComparison())
        Rows.push_back(Terms::isNegated(Each) ? rowOf(All[Each].Value, -1, -1)
                                              : rowOf(All[Each].Value, 1, 0));
    isl_set *Result = setOf(Rows);
    for (Test Each : Flat)
      if (!All[Each].isComparison())
        Result = isl_set_intersect(
            Result, isl_set_union(conjunction(!All[Each].Left),
                                  conjunction(!All[Each].Right)));
    return Result;
  }

  const Terms &All;
  ArrayRef<Test> Parts;
  llvm::SmallSetVector<AtomId, 16> Atoms;
  unsigned Comparisons = 0;
};

} // namespace

bool Solver::isExhausted() const { return Samples > MaxSamples; }

Solution Solver::sample(ArrayRef<Test> Parts) {
  Problem Asked(All, Parts);
  if (Asked.isTooLarge() || ++Samples > MaxSamples)
    return {std::nullopt, true};
  isl_ctx_reset_operations(context());
  std::unique_ptr<isl_point, decltype(&isl_point_free)> Point(
      isl_set_sample_point(Asked.build()), isl_point_free);
  if (isl_bool IsVoid = isl_point_is_void(Point.get()))
    return {std::nullopt, IsVoid == isl_bool_error};
  isl_ctx_reset_operations(context());
  llvm::DenseMap<AtomId, int64_t> Chosen;
  for (auto [Index, Id] : llvm::enumerate(Asked.atoms())) {
    isl_val *Value =
        isl_point_get_coordinate_val(Point.get(), isl_dim_set, int(Index));
    Chosen[Id] = isl_val_get_num_si(Value);
    isl_val_free(Value);
  }
  return {Model(All, std::move(Chosen))};
}

Solution Solver::solve(Test Core, Test Rest) {
  Conjuncts Asked, Others;
  addConjuncts(All, Core, Asked);
  addConjuncts(All, Rest, Others);
  auto IsContradicted = [&](Test Each) {
    return Each == Test::False || Asked.contains(!Each) ||
           Others.contains(!Each);
  };
  if (llvm::any_of(llvm::concat<const Test>(Asked, Others), IsContradicted))
    return {};
  auto [Known, IsNew] = OfCore.try_emplace(Core);
  if (IsNew)
    Known->second = sample(Asked.getArrayRef());
  for (Solution Next = Known->second;; Next = sample(Asked.getArrayRef())) {
    if (!Next.Found)
      return Next;
    Model &Values = *Next.Found;
    size_t Before = Asked.size();
    bool Passes = Values(Core);
    for (Test Each : Others)
      if (!Values(Each)) {
        Passes = false;
        Asked.insert(Each);
      }
    if (Values.Clash) {
      // This rules out some solutions too, which only makes the rules quieter.
      Test Apart = !All.equal(Values.Clash->first, Values.Clash->second);
      if (Apart == Test::False)
        return {};
      Asked.insert(Apart);
    } else if (Passes && Values.isDefined()) {
      return Next;
    }
    // What fails now is not linear, so isl cannot see it.
    if (Asked.size() == Before)
      return {std::nullopt, true};
  }
}

} // namespace cudalint::kernels
