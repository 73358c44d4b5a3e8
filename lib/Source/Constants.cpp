#include "Constants.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace cudalint {

using Value = std::optional<int64_t>;

/// Bounds the work on one expression, the variables that it names included.
static constexpr unsigned MaxOperands = 200;

static int precedenceOf(const Token &Operator) {
  return llvm::StringSwitch<int>(Operator.Text)
      .Cases({"*", "/", "%"}, 7)
      .Cases({"+", "-"}, 6)
      .Cases({"<<", ">>"}, 5)
      .Cases({"<", ">", "<=", ">="}, 4)
      .Cases({"==", "!="}, 3)
      .Case("&&", 2)
      .Case("||", 1)
      .Default(0);
}

static Value apply(StringRef Operator, int64_t Left, int64_t Right) {
  if (Operator == "/" || Operator == "%") {
    if (Right <= 0)
      return std::nullopt;
    return Operator == "/" ? Left / Right : Left % Right;
  }
  if (Operator == "<<" || Operator == ">>") {
    if (Right < 0 || Right > 62)
      return std::nullopt;
    return Operator == ">>" ? Left >> Right
                            : llvm::checkedMul(Left, int64_t(1) << Right);
  }
  return llvm::StringSwitch<Value>(Operator)
      .Case("*", llvm::checkedMul(Left, Right))
      .Case("+", llvm::checkedAdd(Left, Right))
      .Case("-", llvm::checkedSub(Left, Right))
      .Case("<", Left < Right)
      .Case(">", Left > Right)
      .Case("<=", Left <= Right)
      .Case(">=", Left >= Right)
      .Case("==", Left == Right)
      .Case("!=", Left != Right)
      .Case("&&", Left && Right)
      .Default(Left || Right);
}

static Value parseInteger(StringRef Literal) {
  std::string Digits = Literal.rtrim("uUlLzZ").str();
  llvm::erase(Digits, '\'');
  int64_t Result = 0;
  return StringRef(Digits).getAsInteger(0, Result) ? Value() : Result;
}

/// Knows only the built-in types whose size is the same on every system.
static Value sizeOfType(const TokenList &Tokens, Range Type) {
  Type.Begin += Type.size() == 2 && Tokens[Type.Begin].is("unsigned");
  if (Type.size() != 1)
    return std::nullopt;
  return llvm::StringSwitch<Value>(Tokens[Type.Begin].Text)
      .Cases({"char", "int8_t", "uint8_t"}, 1)
      .Cases({"short", "int16_t", "uint16_t", "half", "__half"}, 2)
      .Cases({"int", "unsigned", "float", "int32_t", "uint32_t"}, 4)
      .Cases({"double", "int64_t", "uint64_t", "float2", "int2"}, 8)
      .Cases({"float4", "int4", "double2"}, 16)
      .Default(std::nullopt);
}

/// The arguments of `dim3(x, y)`, `(x, y)` or `{x, y}`; none for anything else.
static SmallVector<Range> dimensionsIn(const TokenList &Tokens, Range Value) {
  Value.Begin += !Value.empty() && Tokens[Value.Begin].is("dim3");
  if (Value.empty() || !Tokens.opensGroup(Value.Begin) ||
      Tokens.skip(Value.Begin) != Value.End)
    return {};
  return Tokens.splitAtCommas(Tokens.inside(Value.Begin));
}

namespace {

class Evaluator {
public:
  Evaluator(const TokenList &Tokens, ConstantLookup Lookup)
      : Tokens(Tokens), Lookup(Lookup) {}

  Value evaluate(Range Rest) {
    Value Result = binary(Rest, 1);
    skipBlanks(Rest);
    return Rest.empty() ? Result : std::nullopt;
  }

private:
  /// What is left of spaced chevrons.
  void skipBlanks(Range &Rest) const {
    while (!Rest.empty() && Tokens[Rest.Begin].Text.empty())
      ++Rest.Begin;
  }

  Value binary(Range &Rest, int Lowest) {
    Value Left = operand(Rest);
    while (Left && !Rest.empty() &&
           precedenceOf(Tokens[Rest.Begin]) >= Lowest) {
      const Token &Operator = Tokens[Rest.Begin++];
      Value Right = binary(Rest, precedenceOf(Operator) + 1);
      Left = Right ? apply(Operator.Text, *Left, *Right) : std::nullopt;
    }
    return Left;
  }

  Value operand(Range &Rest) {
    skipBlanks(Rest);
    if (Rest.empty() || ++Operands > MaxOperands)
      return std::nullopt;
    uint32_t At = Rest.Begin;
    const Token &Tok = Tokens[At];
    Rest.Begin = Tokens.skip(At);
    if (Tok.Type == Token::Kind::Number)
      return parseInteger(Tok.Text);
    if (Tok.is("sizeof") && Tokens.opens(At + 1, "(")) {
      Rest.Begin = Tokens.skip(At + 1);
      return sizeOfType(Tokens, Tokens.inside(At + 1));
    }
    if (Tok.isAny({"true", "false"}))
      return Tok.is("true");
    if (uint32_t After = skipCast(At); After < Rest.End) {
      Rest.Begin = After;
      Value Cast = operand(Rest);
      return Cast >= 0 && Cast <= INT32_MAX ? Cast : std::nullopt;
    }
    if (Tokens.opens(At, "(") || Tokens.opens(At, "{"))
      return evaluate(Tokens.inside(At));
    if (Tok.isAny({"!", "-"})) {
      Value Inner = operand(Rest);
      return Inner ? apply(Tok.is("!") ? "==" : "-", 0, *Inner) : std::nullopt;
    }
    if (!Tok.isWord())
      return std::nullopt;
    if (Rest.size() < 2 || !Tokens[At + 1].isAny({"::", "."}))
      return evaluate(Lookup(Tok.Text));
    Rest.Begin = At + 3;
    StringRef Member = Tokens[At + 2].Text;
    if (Tokens[At + 1].is("::"))
      return evaluate(Lookup((Tok.Text + "::" + Member).str()));
    Range Object = Lookup(Tok.Text);
    if (Object.empty() || (!Tokens[Object.Begin].is("dim3") &&
                           !Tokens[Object.Begin - 2].is("dim3")))
      return std::nullopt;
    SmallVector<Range> Sizes = dimensionsIn(Tokens, Object);
    size_t Axis = Member.size() == 1 ? StringRef("xyz").find(Member) : 3;
    return Axis < Sizes.size() ? evaluate(Sizes[Axis]) : std::nullopt;
  }

  /// The index after a cast to an integer of 32 bits or more, or NoIndex.
  uint32_t skipCast(uint32_t At) const {
    auto SkipType = [&](uint32_t Index) {
      while (
          Tokens[Index].isAny({"int", "unsigned", "long", "size_t", "int32_t",
                               "uint32_t", "int64_t", "uint64_t"}))
        ++Index;
      return Index;
    };
    if (Tokens[At].is("static_cast") && Tokens[SkipType(At + 2)].is(">"))
      return SkipType(At + 2) + 1;
    if (Tokens[At].is("(") && Tokens[SkipType(At + 1)].is(")"))
      return SkipType(At + 1) + 1;
    return SkipType(At) == At + 1 && Tokens[At + 1].is("(") ? At + 1 : NoIndex;
  }

  const TokenList &Tokens;
  ConstantLookup Lookup;
  unsigned Operands = 0;
};

} // namespace

Value evaluateConstant(const TokenList &Tokens, Range Expression,
                       ConstantLookup Lookup) {
  auto NoValue = [](StringRef) { return Range(); };
  return Evaluator(Tokens, Lookup ? Lookup : NoValue).evaluate(Expression);
}

SmallVector<Value, 3> evaluateDimensions(const TokenList &Tokens,
                                         Range Expression,
                                         ConstantLookup Lookup) {
  while (!Expression.empty() && Tokens[Expression.Begin].Text.empty())
    ++Expression.Begin;
  if (Expression.size() == 1 && Tokens[Expression.Begin].isWord())
    Expression = Lookup(Tokens[Expression.Begin].Text);
  SmallVector<Range> Parts = dimensionsIn(Tokens, Expression);
  if (Parts.empty())
    Parts.push_back(Expression);
  SmallVector<Value, 3> Result;
  for (Range Part : Parts)
    Result.push_back(evaluateConstant(Tokens, Part, Lookup));
  return Result;
}

} // namespace cudalint
