#include "Kernels/Valuation.h"
#include "Kernels/Arithmetic.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::kernels {

using Value = Kernel::Value;

static constexpr unsigned MaxSteps = 60'000;
static constexpr unsigned MaxDepth = 400;
/// A variable that is halved or doubled is through by then.
static constexpr unsigned MaxRounds = 33;
/// A witness has sizes and data from this range.
static constexpr Interval Sensible = {0, 1 << 20};

Valuation::Valuation(const Scenarios &Setting, const Scenario &Chosen,
                     Terms &All)
    : Setting(Setting), Form(Setting.Form), Chosen(Chosen), All(All),
      Known(Form.Values.size()) {
  for (auto [Id, Each] : llvm::enumerate(Form.Values))
    if (Each.Is == Value::Kind::Carried)
      VariablesOfLoop[Each.Number].push_back(Id);
}

bool Valuation::isExhausted() const { return Steps > MaxSteps; }

ArrayRef<Kernel::ValueId> Valuation::variablesOf(uint32_t Loop) const {
  auto Found = VariablesOfLoop.find(Loop);
  return Found == VariablesOfLoop.end() ? ArrayRef<ValueId>() : Found->second;
}

Valuation::Round::Round(Valuation &Values, uint32_t Loop, ArrayRef<Term> Given)
    : Values(Values), Variables(Values.variablesOf(Loop)),
      Mark(Values.Trail.size()) {
  for (auto [Id, Each] : llvm::zip(Variables, Given)) {
    Values.Known[Id] = Each;
    Values.Trail.push_back(Id);
  }
  ++Values.Steps;
}

Valuation::Round::~Round() {
  for (ValueId Id : llvm::drop_begin(Values.Trail, Mark))
    Values.Known[Id].reset();
  Values.Trail.resize(Mark);
}

Valuation::Carried Valuation::Round::next() const {
  Carried Result;
  for (ValueId Id : Variables)
    Result.push_back(Values(Values.Form.Values[Id].Operands[1]));
  return Result;
}

Valuation::Carried Valuation::start(uint32_t Loop) {
  Carried Result;
  for (ValueId Id : variablesOf(Loop))
    Result.push_back((*this)(Form.Values[Id].Operands[0]));
  return Result;
}

Term Valuation::thread(size_t Axis) {
  return All.variable(OnThreadX << Axis, 0, {0, Chosen.Block[Axis] - 1});
}

Term Valuation::block(size_t Axis) {
  return All.variable(OnBlockX << Axis, 0,
                      {0, Setting.Launch.Grid[Axis].value_or(2) - 1});
}

Term Valuation::rank() {
  Term Row = All.add(thread(1), thread(2), Chosen.Block[1]);
  return All.add(thread(0), Row, Chosen.Block[0]);
}

/// Whether the test, once it has failed, fails for all larger values of \p Of.
static bool onlyFalls(const Terms &All, Test Holds, Term Of) {
  const TestNode &Node = All[Holds];
  if (!(Node.Traits & OnRound))
    return true;
  if (!Node.isComparison())
    return !Terms::isNegated(Holds) && onlyFalls(All, Node.Left, Of) &&
           onlyFalls(All, Node.Right, Of);
  return llvm::all_of(All[Node.Value].Parts,
                      [&](Sum::Part Each) {
                        return All.atom(Each.first).Is == Atom::Kind::Free ||
                               !(All.atom(Each.first).Traits & OnRound);
                      }) &&
         All.factorOf(Node.Value, Of) * (Terms::isNegated(Holds) ? -1 : 1) <= 0;
}

std::optional<Valuation::Progression> Valuation::progression(uint32_t Loop,
                                                             ValueId Holds) {
  Progression Moving{start(Loop)};
  Carried Any;
  for (Term Each : Moving.Start) {
    Any.push_back(All.fresh(OnSharedUnknown, Sensible));
    Moving.Traits |= All[Each].Traits;
  }
  for (auto [Now, Next] : llvm::zip(Any, Round(*this, Loop, Any).next())) {
    Moving.Strides.push_back(All.constantOf(All.add(Next, Now, -1)));
    Moving.Traits |= All[Next].Traits;
  }
  auto TestAfter = [&](Term Rounds) {
    Round Then(*this, Loop, after(Moving, Rounds));
    return test(Holds);
  };
  // A variable that falls must not seem to wrap around, so this looks near.
  Term Some = All.fresh(OnRound, {0, 1});
  Test Near = TestAfter(Some);
  if ((All[Near].Traits & OnUnknown) || !onlyFalls(All, Near, Some))
    return std::nullopt;
  if (Setting.leaningOf(Holds).OnUnshown)
    return Moving;
  int64_t Beyond = 1;
  for (; TestAfter(All.constant(Beyond)) != Test::False; Beyond *= 2)
    if (Beyond >= Sensible.Most)
      return std::nullopt;
  Moving.Count = *llvm::partition_point(
      llvm::seq_inclusive(Beyond / 2, Beyond), [&](int64_t Rounds) {
        return TestAfter(All.constant(Rounds)) != Test::False;
      });
  Some = All.fresh(OnRound, {0, *Moving.Count});
  Test Far = TestAfter(Some);
  return onlyFalls(All, Far, Some) && !(All[Far].Traits & OnUnknown)
             ? std::optional(Moving)
             : std::nullopt;
}

Valuation::Carried Valuation::after(const Progression &Moving, Term Rounds) {
  Carried Result;
  for (auto [Start, Stride] : llvm::zip(Moving.Start, Moving.Strides))
    Result.push_back(Stride                 ? All.add(Start, Rounds, *Stride)
                     : Rounds == Term::Zero ? Start
                                            : All.unknown(Moving.Traits));
  return Result;
}

unsigned Valuation::traitsWithin(uint32_t Loop, ArrayRef<ValueId> Roots) {
  unsigned Traits = 0;
  Carried Any;
  for (Term Each : start(Loop))
    Any.push_back(All.unknown(All[Each].Traits));
  // One variable may hand the thread's index on to another.
  for (bool IsNew = true; IsNew && !isExhausted();) {
    IsNew = false;
    Round Some(*this, Loop, Any);
    for (auto [Own, Next] : llvm::zip(Any, Some.next()))
      if (All[Next].Traits & PerThread && !(All[Own].Traits & PerThread)) {
        Own = All.unknown();
        IsNew = true;
      }
    for (ValueId Each : Roots)
      Traits |= All[(*this)(Each)].Traits;
  }
  return isExhausted() ? unsigned(OnOwnUnknown) : Traits;
}

Term Valuation::afterLoop(const Value &Final) {
  auto [Variable, Left, Holds] = Final.Operands;
  uint32_t Loop = Final.Number;
  size_t Index =
      llvm::find(variablesOf(Loop), Variable) - variablesOf(Loop).begin();
  if (Left == Variable) {
    Carried Now = start(Loop);
    for (unsigned Count = 0; Count < MaxRounds && !isExhausted(); ++Count) {
      Round Each(*this, Loop, Now);
      Test GoesOn = test(Holds);
      if (GoesOn == Test::False)
        return Now[Index];
      if (GoesOn != Test::True)
        break;
      Now = Each.next();
    }
  }
  return All.unknown(traitsWithin(Loop, Final.Operands));
}

Term Valuation::compute(ValueId Id) {
  const Value &Each = Form.Values[Id];
  auto Operand = [&](size_t Index) { return (*this)(Each.Operands[Index]); };
  Interval Range = {0, Each.Bits && Each.Bits < 16
                           ? (1 << (Each.Bits - !Each.IsUnsigned)) - 1
                           : Sensible.Most};
  if (auto Given = Chosen.Numbers.find(Id); Given != Chosen.Numbers.end())
    return All.constant(Given->second);
  switch (Each.Is) {
  case Value::Kind::Constant:
    return All.constant(Each.Number);
  case Value::Kind::ThreadIndex:
    return thread(Each.Number);
  case Value::Kind::BlockIndex:
    return block(Each.Number);
  case Value::Kind::BlockSize:
    return All.constant(Chosen.Block[Each.Number]);
  case Value::Kind::Parameter:
  case Value::Kind::Symbol:
    return All.variable(OnArgument, Id, {0, Setting.limited(Each, Range.Most)});
  case Value::Kind::Final:
    return afterLoop(Each);
  case Value::Kind::Loaded: {
    const Value &Place = Form.Values[Each.Operands[0]];
    Term Offset = Operand(0);
    if (!Each.Operands[0])
      return Offset;
    return All.loaded(Place.Is == Value::Kind::Address ? Place.Number : -1,
                      Offset, Range);
  }
  case Value::Kind::Operation: {
    // A template's constants fit each other in a way that is not supposed.
    auto IsSupposed = [&](size_t Index) {
      ValueId Side = unconverted(Form, Each.Operands[Index]);
      return Form.Values[Side].Is == Value::Kind::Symbol &&
             Form.Values[Side].Number != Kernel::SizeOfType;
    };
    if (Each.Operator == "/" && IsSupposed(0) && IsSupposed(1))
      return All.unknown(OnSharedUnknown);
    Term Left = Operand(0);
    return apply(All, Each, {Left, Form.Values[Each.Operands[0]]},
                 {Operand(1), Form.Values[Each.Operands[1]]});
  }
  case Value::Kind::Choice: {
    Test Holds = test(Each.Operands[0]);
    Term Then = Holds == Test::False ? Term::Zero : Operand(1);
    return All.choice(Holds, Then,
                      Holds == Test::True ? Term::Zero : Operand(2));
  }
  case Value::Kind::Derived: {
    // A function of data is data, at a place that its operands make up.
    Term Left = Operand(0);
    Term Place = All.add(Left, Operand(1), 3);
    unsigned Traits = All[Place].Traits;
    if (Traits & PerThread && !(Traits & OnOwnData))
      return All.unknown();
    return All.loaded(Each.Number | INT64_MIN / 2, Place, Range);
  }
  case Value::Kind::Address:
    return Operand(0);
  default:
    return All.unknown();
  }
}

Term Valuation::operator()(ValueId Id) {
  if (Known[Id])
    return *Known[Id];
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  if (!Id || ++Steps > MaxSteps || Depth > MaxDepth ||
      Form.Values[Id].Is == Value::Kind::Carried)
    return All.unknown();
  Term Result = compute(Id);
  Known[Id] = Result;
  Trail.push_back(Id);
  return Result;
}

} // namespace cudalint::kernels
