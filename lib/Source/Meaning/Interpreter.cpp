// Runs the statements of a function that only computes with integers.

#include "cudalint/Source/Calls.h"
#include "cudalint/Source/Variables.h"

namespace cudalint::syntax {
namespace {

class Interpreter {
public:
  explicit Interpreter(Frame Start) : In(std::move(Start)) {}

  Operand call(const Routine &Function) {
    return run(Function.body()) == Flow::Return ? Operand{Returned, In}
                                                : Operand();
  }

private:
  enum class Flow { Next, Break, Continue, Return, Unknown };

  Flow run(const Node *Statement) {
    auto Deeper = In.step();
    if (!Statement || In.isExhausted())
      return Flow::Unknown;
    switch (Statement->Is) {
    case Kind::Block:
      return runAll(Statement->Children);
    case Kind::Declaration:
      return declare(*as<Declaration>(Statement));
    case Kind::Evaluation: {
      const auto &Simple = *as<Evaluation>(Statement);
      return Simple.Owned ? Flow::Unknown : perform(Simple.Expression);
    }
    case Kind::If:
      return runIf(*as<If>(Statement));
    case Kind::Switch:
      return runSwitch(*as<Switch>(Statement));
    case Kind::Loop:
      return runLoop(*as<Loop>(Statement));
    case Kind::Label:
      return Flow::Next;
    case Kind::Jump:
      return leap(*as<Jump>(Statement));
    default:
      return Flow::Unknown;
    }
  }

  Flow runAll(ArrayRef<const Node *> Statements) {
    for (const Node *Each : Statements)
      if (Flow Result = run(Each); Result != Flow::Next)
        return Result;
    return Flow::Next;
  }

  Flow leap(const Jump &Leap) {
    Returned = Leap.Value;
    switch (Leap.Where) {
    case Jump::To::Return:
      return Flow::Return;
    case Jump::To::Break:
      return Flow::Break;
    case Jump::To::Continue:
      return Flow::Continue;
    case Jump::To::Goto:
      return Flow::Unknown;
    }
    llvm_unreachable("unknown jump");
  }

  void assign(const Variable &Object, const Number &Value) {
    Type Held = typeOf(Object, In);
    In = In.with(Object, {Held.isKnown() ? convert(Value, Held) : Value, Held});
  }

  /// An initialiser that is not understood may change other variables.
  Flow declare(const Declaration &Statement) {
    for (const Decl *Each : Statement.Declared) {
      const auto *Object = as<Variable>(Each);
      if (!Object)
        continue;
      Number Value = numberOf(Object->Initializer, In);
      if (Object->Type.IsReference || (Object->Initializer && !Value) ||
          (Object->has(Static) && !Object->Type.IsConst))
        return Flow::Unknown;
      assign(*Object, Value);
    }
    return Flow::Next;
  }

  Flow perform(const Node *Effect) {
    const auto *Joined = as<Binary>(Effect);
    const auto *Step = as<Unary>(Effect);
    if (!Effect || (as<Invocation>(Effect) &&
                    as<Invocation>(Effect)->foreignName() == "assert"))
      return Flow::Next;
    if (Joined && Joined->Operator == ",")
      return perform(Joined->Left) == Flow::Next ? perform(Joined->Right)
                                                 : Flow::Unknown;
    bool IsStep = Step && (Step->Operator == "++" || Step->Operator == "--");
    if (!IsStep && !(Joined && Joined->IsAssignment))
      return Flow::Unknown;
    const auto *Target = as<Name>(IsStep ? Step->Operand : Joined->Left);
    const auto *Object = Target ? as<Variable>(Target->Meant) : nullptr;
    if (!Object || !Object->isLocal() || Object->Type.IsReference)
      return Flow::Unknown;
    Number Value = IsStep ? llvm::APSInt(llvm::APInt(32, 1), false)
                          : numberOf(Joined->Right, In);
    StringRef Operator =
        (IsStep ? Step->Operator : Joined->Operator).drop_back();
    if (Value && !Operator.empty()) {
      Number Old = numberOf(Target, In);
      Value = Old ? applyOperator(Operator, *Old, *Value) : Old;
    }
    assign(*Object, Value);
    return Value ? Flow::Next : Flow::Unknown;
  }

  Flow runIf(const If &Branch) {
    if (Branch.Setup && run(Branch.Setup) != Flow::Next)
      return Flow::Unknown;
    std::optional<bool> Holds = outcomeOf(Branch.Test, In);
    if (!Holds)
      return Flow::Unknown;
    const Node *Taken = *Holds ? Branch.Then : Branch.Else;
    return Taken ? run(Taken) : Flow::Next;
  }

  Flow runSwitch(const Switch &Choice) {
    Number Value = Choice.Setup ? std::nullopt : numberOf(Choice.Test, In);
    if (!Value || !as<Block>(Choice.Body))
      return Flow::Unknown;
    ArrayRef<const Node *> Statements = Choice.Body->Children, Taken;
    for (auto [Index, Each] : llvm::enumerate(Statements)) {
      const auto *Case = as<Label>(Each);
      if (!Case || !Case->Spelling.empty())
        continue;
      Number Own = Case->Value ? numberOf(Case->Value, In) : Value;
      if (!Own)
        return Flow::Unknown;
      if (!llvm::APSInt::isSameValue(*Own, *Value))
        continue;
      Taken = Statements.drop_front(Index);
      if (Case->Value)
        break;
    }
    Flow Result = runAll(Taken);
    return Result == Flow::Break ? Flow::Next : Result;
  }

  Flow runLoop(const Loop &Repeated) {
    if (Repeated.IsOverRange ||
        (Repeated.Setup && run(Repeated.Setup) != Flow::Next))
      return Flow::Unknown;
    for (bool IsTested = !Repeated.TestsLast;; IsTested = true) {
      std::optional<bool> Holds =
          IsTested && Repeated.Test ? outcomeOf(Repeated.Test, In) : true;
      if (Holds != true)
        return Holds ? Flow::Next : Flow::Unknown;
      Flow Result = run(Repeated.Body);
      if (Result != Flow::Next && Result != Flow::Continue)
        return Result == Flow::Break ? Flow::Next : Result;
      if (perform(Repeated.Step) != Flow::Next)
        return Flow::Unknown;
    }
  }

  Frame In;
  const Node *Returned = nullptr;
};

} // namespace

Operand returnedBy(const Invocation &Call, const Frame &In) {
  auto Deeper = In.step();
  SmallVector<Callee, 1> Callees = calleesOf(Call, In);
  if (Callees.size() != 1 || Call.Arguments->expandsPack())
    return {};
  auto &[Function, Inner] = Callees.front();
  if (Function->Definition.empty() || (specifiersOf(*Function) & Virtual))
    return {};
  for (const Variable *Parameter : Function->Parameters) {
    const Node *Given = (*Call.Arguments)[Parameter->Position];
    Argument Bound;
    Bound.Caller = Given ? In : Inner;
    if (!Given)
      Given = defaultArgument(*Function, Parameter->Position);
    // A number is worked out once, however often the function reads it.
    Bound.Number = numberOf(Given, Bound.Caller);
    Bound.Of = Parameter->Type.isAuto() ? typeOf(Given, Bound.Caller)
                                        : resolve(Parameter->Type, Inner);
    if (Bound.Of.isKnown())
      Bound.Number = convert(Bound.Number, Bound.Of);
    if (!Bound.Number)
      Bound.Expression = Given;
    Inner = Inner.with(*Parameter, std::move(Bound));
  }
  return Interpreter(Inner).call(*Function);
}

} // namespace cudalint::syntax
