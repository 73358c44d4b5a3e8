#include "cudalint/Source/Constants.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/Templates.h"
#include "cudalint/Source/Variables.h"

namespace cudalint::syntax {

using llvm::APSInt;

static APSInt integer(int64_t Value, unsigned Bits = 32,
                      bool IsUnsigned = false) {
  return APSInt(APSInt::get(Value).extOrTrunc(Bits), IsUnsigned);
}

static APSInt promote(const APSInt &Value) {
  return Value.getBitWidth() < 32 ? APSInt(Value.extend(32), false) : Value;
}

static void convertAlike(APSInt &Left, APSInt &Right) {
  unsigned Bits = std::max(Left.getBitWidth(), Right.getBitWidth());
  bool IsUnsigned = (Left.isUnsigned() && Left.getBitWidth() == Bits) ||
                    (Right.isUnsigned() && Right.getBitWidth() == Bits);
  Left = APSInt(Left.extOrTrunc(Bits), IsUnsigned);
  Right = APSInt(Right.extOrTrunc(Bits), IsUnsigned);
}

static Number shift(bool IsLeft, const APSInt &Value, const APSInt &By) {
  if (By.isNegative() || By >= Value.getBitWidth())
    return std::nullopt;
  return IsLeft ? Value << By.getZExtValue() : Value >> By.getZExtValue();
}

Number applyOperator(StringRef Operator, APSInt Left, APSInt Right) {
  Left = promote(Left);
  Right = promote(Right);
  if (Operator == "<<" || Operator == ">>")
    return shift(Operator == "<<", Left, Right);
  convertAlike(Left, Right);
  for (auto [Spelling, Holds] : {std::pair("<", Left < Right),
                                 {">", Left > Right},
                                 {"<=", Left <= Right},
                                 {">=", Left >= Right},
                                 {"==", Left == Right},
                                 {"!=", Left != Right}})
    if (Operator == Spelling)
      return integer(Holds);
  bool IsUnsigned = Left.isUnsigned(), Overflows = false;
  llvm::APInt Result;
  switch (Operator.size() == 1 ? Operator.front() : 0) {
  case '+':
    Result = Left.sadd_ov(Right, Overflows);
    break;
  case '-':
    Result = Left.ssub_ov(Right, Overflows);
    break;
  case '*':
    Result = Left.smul_ov(Right, Overflows);
    break;
  case '/':
  case '%':
    if (Right.isZero() || (!IsUnsigned && Left.isMinSignedValue()))
      return std::nullopt;
    return Operator == "/" ? Left / Right : Left % Right;
  case '&':
    return Left & Right;
  case '|':
    return Left | Right;
  case '^':
    return Left ^ Right;
  default:
    return std::nullopt;
  }
  return Overflows && !IsUnsigned ? Number() : APSInt(Result, IsUnsigned);
}

Number convert(const Number &Value, const Type &To) {
  std::optional<APSInt> Zero = Value ? zeroOf(To) : std::nullopt;
  if (!Zero)
    return std::nullopt;
  if (Zero->getBitWidth() == 1)
    return integer(!Value->isZero(), 1, true);
  return APSInt(Value->extOrTrunc(Zero->getBitWidth()), Zero->isUnsigned());
}

static Number parseLiteral(StringRef Text) {
  if (Text == "true" || Text == "false")
    return integer(Text == "true", 1, true);
  if (Text.size() == 3 && Text.front() == '\'')
    return integer(Text[1]);
  StringRef Suffix = Text.substr(Text.rtrim("uUlLzZ").size());
  std::string Digits = Text.drop_back(Suffix.size()).str();
  llvm::erase(Digits, '\'');
  uint64_t Value = 0;
  if (!llvm::isDigit(Text.front()) || StringRef(Digits).getAsInteger(0, Value))
    return std::nullopt;
  bool IsUnsigned = Suffix.contains_insensitive('u');
  // Octal and hexadecimal numbers take an unsigned type before a wider one.
  bool MayBeUnsigned = IsUnsigned || Digits.front() == '0';
  bool IsWide = Suffix.size() > IsUnsigned ||
                Value > (MayBeUnsigned ? UINT32_MAX : INT32_MAX);
  return integer(Value, IsWide ? 64 : 32,
                 IsUnsigned || Value > (IsWide ? INT64_MAX : INT32_MAX));
}

/// `std::is_same_v<A, B>` and `std::is_same<A, B>::value`.
static Number applyTrait(const Name &Named, const Frame &In) {
  const Name *Trait = Named.Spelling == "value" ? Named.Qualifier : &Named;
  if (!Trait || Trait->Meant || !Trait->Arguments ||
      Trait->Arguments->size() != 2 ||
      Trait->Spelling != (Trait == &Named ? "is_same_v" : "is_same"))
    return std::nullopt;
  std::vector<Argument> Both = templateArguments(Trait->Arguments, In);
  std::optional<bool> Same = areSame(Both[0].Of, Both[1].Of);
  return Same ? Number(integer(*Same, 1, true)) : std::nullopt;
}

static Number numberOfSource(const Source &From) {
  if (From.Implied)
    return integer(*From.Implied);
  return From.Expression ? numberOf(From.Expression, From.In) : std::nullopt;
}

static Number numberOfName(const Name &Named, const Frame &In) {
  Entity Found = resolve(Named, In);
  const auto *Object = as<Variable>(Found.Meant);
  if (!Object)
    return applyTrait(Named, In);
  if (const Argument *Bound = Found.In.find(*Object)) {
    Number Value = Bound->Expression
                       ? convert(numberOf(Bound->Expression, Bound->Caller),
                                 typeOf(*Object, Found.In))
                       : Bound->Number;
    In.effort().Bound += Value.has_value();
    return Value;
  }
  if (Object->Use == Variable::Role::Enumerator) {
    Number Last = Object->Initializer ? numberOf(Object->Initializer, Found.In)
                                      : integer(0);
    return Last ? applyOperator("+", *Last, integer(Object->Position)) : Last;
  }
  Number Value = numberOfSource(sourceOf(&Named, {}, In));
  return !Value || Object->Type.isAuto()
             ? Value
             : convert(Value, typeOf(*Object, Found.In));
}

static Number sizeOfOperand(const Node *Operand, const Frame &In) {
  // A string has the type of a pointer here, and the size of an array.
  if (as<Literal>(Operand) && as<Literal>(Operand)->Text.ends_with("\""))
    return std::nullopt;
  const auto *Named = as<Name>(Operand);
  Entity Found = Named ? resolve(*Named, In) : Entity();
  const auto *Object = as<Variable>(Found.Meant);
  Type Whole = Named && !Object ? typeNamed(*Named, In) : typeOf(Operand, In);
  ArrayRef<const Node *> Extents;
  if (Object && Object->Use != Variable::Role::Parameter)
    Extents = Object->Type.Extents;
  std::optional<uint64_t> Each =
      sizeOf(Extents.empty() ? Whole : Whole.element());
  Number Size = Each ? Number(integer(*Each, 64, true)) : std::nullopt;
  for (const Node *Extent : Extents) {
    Number Count = numberOf(Extent, Found.In);
    Size = Size && Count ? applyOperator("*", *Size, *Count) : std::nullopt;
  }
  return Size;
}

static Number numberOfUnary(const Unary &Applied, const Frame &In) {
  if (Applied.Operator == "sizeof")
    return sizeOfOperand(Applied.Operand, In);
  if (!isOneOf(Applied.Operator, {"+", "-", "~", "!"}))
    return std::nullopt;
  Number Value = numberOf(Applied.Operand, In);
  if (!Value)
    return std::nullopt;
  if (Applied.Operator == "~")
    return ~promote(*Value);
  return applyOperator(Applied.Operator == "!" ? "==" : Applied.Operator,
                       integer(0), *Value);
}

static Number numberOfBinary(const Binary &Joined, const Frame &In) {
  if (Joined.IsAssignment)
    return std::nullopt;
  if (Joined.isLogical()) {
    bool Decides = Joined.Operator == "||";
    std::optional<bool> Left = outcomeOf(Joined.Left, In);
    std::optional<bool> Right =
        Left == Decides ? Left : outcomeOf(Joined.Right, In);
    return Right == Decides || (Left && Right) ? Number(integer(*Right))
                                               : std::nullopt;
  }
  // Both are read, so that the effort tells what the value leans on.
  Number Left = numberOf(Joined.Left, In), Right = numberOf(Joined.Right, In);
  return Left && Right ? applyOperator(Joined.Operator, *Left, *Right)
                       : std::nullopt;
}

static Number numberOfCall(const Invocation &Call, const Frame &In) {
  const List &Arguments = *Call.Arguments;
  StringRef Function = Call.foreignName();
  if (isOneOf(Function, {"min", "max", "MIN", "MAX"}) &&
      Arguments.size() == 2) {
    Number First = numberOf(Arguments[0], In),
           Second = numberOf(Arguments[1], In);
    if (!First || !Second)
      return std::nullopt;
    bool IsLess = APSInt::compareValues(*First, *Second) < 0;
    return IsLess == Function.equals_insensitive("min") ? First : Second;
  }
  if (const auto *Named = as<Name>(Call.Callee);
      Named && Arguments.size() == 1 && (!Named->Meant || isType(Named->Meant)))
    if (Type Target = typeNamed(*Named, In); zeroOf(Target))
      return convert(numberOf(Arguments[0], In), Target);
  Operand Returned = returnedBy(Call, In);
  if (!Returned.Expression)
    return std::nullopt;
  Number Value = numberOf(Returned.Expression, Returned.In);
  const WrittenType &Result = enclosing<Routine>(*Returned.Expression)->Result;
  return Result.isAuto() ? Value : convert(Value, resolve(Result, Returned.In));
}

Number numberOf(const Node *Expression, const Frame &In) {
  auto Deeper = In.step();
  if (!Expression || In.isExhausted())
    return std::nullopt;
  switch (Expression->Is) {
  case Kind::Literal:
    return parseLiteral(as<Literal>(Expression)->Text);
  case Kind::Name:
    return numberOfName(*as<Name>(Expression), In);
  case Kind::Member: {
    Number Value = numberOfSource(sourceOf(Expression, {}, In));
    Type Field = Value ? typeOf(Expression, In) : Type();
    return Field.isKnown() ? convert(Value, Field) : Value;
  }
  case Kind::Unary:
    return numberOfUnary(*as<Unary>(Expression), In);
  case Kind::Binary:
    return numberOfBinary(*as<Binary>(Expression), In);
  case Kind::Conditional: {
    const auto &Choice = *as<Conditional>(Expression);
    std::optional<bool> Holds = outcomeOf(Choice.Test, In);
    return Holds ? numberOf(*Holds ? Choice.Then : Choice.Else, In)
                 : std::nullopt;
  }
  case Kind::List:
    return Expression->Children.size() == 1
               ? numberOf(Expression->Children.front(), In)
               : std::nullopt;
  case Kind::Invocation:
    return numberOfCall(*as<Invocation>(Expression), In);
  case Kind::Cast:
    return convert(numberOf(as<Cast>(Expression)->Operand, In),
                   typeOf(Expression, In));
  default:
    return std::nullopt;
  }
}

std::optional<int64_t> constantOf(const Node *Expression, const Frame &In) {
  Number Value = numberOf(Expression, In);
  return Value ? Value->tryExtValue() : std::nullopt;
}

std::optional<bool> outcomeOf(const Node *Test, const Frame &In) {
  if (const auto *Own = as<Declaration>(Test))
    Test = Own->Declared.size() == 1 && as<Variable>(Own->Declared.front())
               ? as<Variable>(Own->Declared.front())->Initializer
               : nullptr;
  Number Value = numberOf(Test, In);
  return Value ? std::optional(!Value->isZero()) : std::nullopt;
}

} // namespace cudalint::syntax
