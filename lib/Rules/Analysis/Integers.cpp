#include "Analysis/Integers.h"
#include "Analysis/Arguments.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

using namespace syntax;

static constexpr unsigned MaxDepth = 40;
static constexpr Growth Small{0, 2}, Any{1};

/// The "blockIdx" of `blockIdx.x` and the like, or "".
static StringRef builtinOf(const Node *Expression) {
  const auto *Access = as<Member>(Expression);
  const auto *Object = Access ? as<Name>(Access->Object) : nullptr;
  return Object && !Object->Meant &&
                 isOneOf(Object->Spelling,
                         {"threadIdx", "blockIdx", "blockDim", "gridDim"})
             ? Object->Spelling
             : "";
}

static bool isExtremum(const Invocation &Call) {
  return isOneOf(Call.foreignName(), {"min", "max"}) &&
         Call.Arguments->size() == 2;
}

static Width common(Width Left, Width Right) {
  return Left == Width::Unknown || Right == Width::Unknown
             ? Width::Unknown
             : std::max(Left, Right);
}

Width Integers::widthOf(const Type &Integer) {
  std::optional<llvm::APSInt> Zero = zeroOf(Integer);
  if (!Zero || Integer.Record)
    return Width::Unknown;
  return Zero->getBitWidth() > 32 ? Width::Wide : Width::Narrow;
}

Width Integers::widthOf(const Variable &Object) {
  if (auto [Known, IsNew] = Widths.try_emplace(&Object); !IsNew)
    return Known->second;
  Width Found = Object.Type.isAuto() && Object.Type.isPlain() &&
                        Object.Use == Variable::Role::Local && !Object.IsElement
                    ? widthOf(Object.Initializer)
                    : widthOf(typeOf(Object, Empty));
  return Widths[&Object] = Found;
}

Width Integers::widthOfCall(const Invocation &Call) {
  if (isExtremum(Call))
    return common(widthOf((*Call.Arguments)[0]), widthOf((*Call.Arguments)[1]));
  const auto *Method = as<Member>(Call.Callee);
  if (Method && isOneOf(Method->Field->Spelling, {"size", "numel", "stride"})) {
    Type Object = typeOf(Method->Object, Empty);
    if (Object.isForeign("Tensor") || Object.Spelling.ends_with("vector"))
      return Object.Record ? widthOf(typeOf(&Call, Empty)) : Width::Wide;
  }
  return widthOf(typeOf(&Call, Empty));
}

Width Integers::widthOf(const Node *Expression) {
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  if (!Expression || Depth > MaxDepth)
    return Width::Unknown;
  if (const Binary *Shift = asOperation(Expression, {"<<", ">>"}))
    return widthOf(Shift->Left);
  if (const Binary *Joined =
          asOperation(Expression, {"+", "-", "*", "/", "%", "&", "|", "^"})) {
    Width Left = widthOf(Joined->Left);
    return Left == Width::Unknown ? Left : common(Left, widthOf(Joined->Right));
  }
  if (const auto *Choice = as<Conditional>(Expression))
    return common(widthOf(Choice->Then), widthOf(Choice->Else));
  if (const auto *Call = as<Invocation>(Expression))
    return widthOfCall(*Call);
  if (const auto *Named = as<Name>(Expression);
      Named && !Named->Qualifier && as<Variable>(Named->Meant))
    return widthOf(*as<Variable>(Named->Meant));
  const auto *Access = as<Member>(Expression);
  if (!builtinOf(Expression).empty() ||
      (Access && Access->Field->Spelling.size() == 1 &&
       typeOf(Access->Object, Empty).isForeign("dim3")))
    return Width::Narrow;
  return widthOf(typeOf(Expression, Empty));
}

static Growth larger(Growth First, Growth Second) {
  if (std::pair(First.Unlimited, First.Scale) <
      std::pair(Second.Unlimited, Second.Scale))
    std::swap(First, Second);
  First.Traits |= Second.Traits & Growth::FromGrid;
  return First;
}

/// A value that a variable holds has fitted into it, whatever it is made of.
static Growth stored(Growth Value) {
  if (!Value.Unlimited)
    return Value;
  if (Value.Unlimited > 1 || Value.Scale > 1)
    Value.Traits &= Growth::FromGrid;
  return {1, 1, Value.Traits};
}

Growth Integers::growthOfOperation(const Binary &Joined) {
  Growth Left = growthOf(Joined.Left), Right = growthOf(Joined.Right);
  if (Joined.Operator == "*")
    return {Left.Unlimited + Right.Unlimited, Left.Scale * Right.Scale,
            Left.Traits | Right.Traits};
  if (isOneOf(Joined.Operator, {"+", "-", "|", "^"}))
    return larger(Left, Right);
  if (!Left.Unlimited ||
      (isOneOf(Joined.Operator, {"%", "&"}) && !Right.Unlimited))
    return Small;
  if (isOneOf(Joined.Operator, {"%", "&"}))
    return Any;
  return {1, 1, Left.Traits & ~Growth::AlongX};
}

Growth Integers::growthOfCall(const Invocation &Call) {
  const List &Arguments = *Call.Arguments;
  if (isExtremum(Call)) {
    Growth First = growthOf(Arguments[0]), Second = growthOf(Arguments[1]);
    return Call.foreignName() == "min" && !(First.Unlimited && Second.Unlimited)
               ? Small
               : stored(larger(First, Second));
  }
  // What is computed from small numbers alone is taken to be small.
  if (as<Name>(Call.Callee) && Arguments.size() &&
      llvm::all_of(Arguments.Children,
                   [&](const Node *Each) { return !growthOf(Each).Unlimited; }))
    return Small;
  for (const Callee &Each : calleesOf(Call, Empty))
    if (Each.Function->has(Constexpr) && !Arguments.size())
      return Small;
  return Any;
}

Growth Integers::growthOfParameter(const Variable &Parameter) {
  SmallVector<const Node *> Given = argumentsGivenTo(Parameter, Empty);
  Growth Found = Given.empty() ? Any : Growth();
  unsigned Traits = 0;
  for (const Node *Each : Given) {
    Growth One = stored(growthOf(Each));
    Found = larger(Found, One);
    if (One.Unlimited &&
        (One.has(Growth::Narrowed) ||
         (widthOf(Each) == Width::Wide && widthOf(Parameter) == Width::Narrow)))
      Traits |= Growth::Narrowed;
  }
  if (Found.Unlimited)
    Found.Traits = (Found.Traits & Growth::FromGrid) | Traits;
  return Found;
}

/// The `n` of the `for (int i = 0; i < n; ...)` that declares the variable.
static const Node *limitOf(const Variable &Counter) {
  const auto *Repeated = as<Loop>(Counter.Parent->Parent);
  const Binary *Test =
      Repeated ? asOperation(Repeated->Test, {"<", "<=", "!="}) : nullptr;
  return Test && as<Name>(Test->Left) && as<Name>(Test->Left)->Meant == &Counter
             ? Test->Right
             : nullptr;
}

Growth Integers::growthOfVariable(const Node &Mention, const Variable &Object) {
  if (Object.Use >= Variable::Role::Enumerator || Object.has(Constexpr) ||
      (Object.Type.IsConst && Object.Use == Variable::Role::Global))
    return Small;
  if (std::optional<uint64_t> Bytes = sizeOf(typeOf(Object, Empty));
      Bytes && *Bytes < 4)
    return Small;
  if (!Object.isLocal())
    return Any;
  bool IsParameter = Object.Use == Variable::Role::Parameter;
  const Node *Limit = IsParameter ? nullptr : limitOf(Object);
  if (!Limit && !isNeverChanged(Object, Empty)) {
    const Node *Last = sourceOf(&Mention, {}, Empty).Expression;
    return Last ? stored(growthOf(Last)) : Any;
  }
  if (auto [Known, IsNew] = Growths.try_emplace(&Object, Any); !IsNew)
    return Known->second;
  if (IsParameter) {
    Growth Found = growthOfParameter(Object);
    return Growths[&Object] = Found;
  }
  Growth Found = Object.IsElement ? Any : stored(growthOf(Object.Initializer));
  if (Limit)
    Found = growthOf(Limit).Unlimited
                ? Growth{1, 1, Found.Traits & Growth::FromGrid}
                : Small;
  return Growths[&Object] = Found;
}

Growth Integers::growthOf(const Node *Expression) {
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  Expression = withoutCasts(Expression);
  if (!Expression || Depth > MaxDepth)
    return Any;
  if (as<Literal>(Expression) || isSizeof(Expression))
    return {0, std::abs(double(constantOf(Expression, Empty).value_or(2)))};
  if (const Binary *Joined = asOperation(
          Expression, {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"})) {
    Growth Found = growthOfOperation(*Joined);
    if (!Found.Unlimited && Joined->Operator != "*")
      Found.Scale = std::abs(double(constantOf(Joined, Empty).value_or(2)));
    return Found;
  }
  if (as<Binary>(Expression))
    return as<Binary>(Expression)->IsAssignment ? Any : Small;
  if (const auto *Choice = as<Conditional>(Expression))
    return stored(larger(growthOf(Choice->Then), growthOf(Choice->Else)));
  if (const auto *Call = as<Invocation>(Expression))
    return growthOfCall(*Call);
  if (const auto *Element = as<Subscript>(Expression))
    return {1, 1,
            larger(growthOf(Element->Index), growthOf(Element->Object))
                    .has(Growth::FromGrid)
                ? Growth::Loaded
                : 0U};
  if (StringRef Builtin = builtinOf(Expression); !Builtin.empty()) {
    bool IsX = as<Member>(Expression)->Field->Spelling == "x";
    return Builtin == "blockIdx"
               ? Growth{1, 1, Growth::FromGrid | (IsX ? Growth::AlongX : 0U)}
               : Small;
  }
  if (const Variable *Object = variableOf(Expression, Empty))
    return growthOfVariable(*Expression, *Object);
  // A name that is not declared here is a library's constant, or a template's.
  if (as<Name>(Expression))
    return Small;
  if (Expression->Children.size() == 1 &&
      (as<List>(Expression) ||
       (as<Unary>(Expression) && as<Unary>(Expression)->Operator != "*")))
    return growthOf(Expression->Children.front());
  const Node *Given = sourceOf(Expression, {}, Empty).Expression;
  return Given ? stored(growthOf(Given)) : Any;
}

} // namespace cudalint
