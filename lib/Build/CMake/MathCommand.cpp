// math(EXPR).

#include "Commands.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::cmake {
namespace {

/// Arithmetic is unsigned, so that it wraps around.
class Calculator {
public:
  explicit Calculator(StringRef Expression) : Rest(Expression) {}

  std::optional<int64_t> evaluate() {
    uint64_t Result = readBinary(1);
    if (HasFailed || !Rest.trim().empty())
      return std::nullopt;
    return Result;
  }

private:
  bool consume(StringRef Token) {
    Rest = Rest.ltrim();
    return Rest.consume_front(Token);
  }

  uint64_t readOperand() {
    llvm::SaveAndRestore Deeper(Depth, Depth + 1);
    HasFailed |= Depth > MaxDepth;
    if (HasFailed)
      return 0;
    if (consume("-"))
      return -readOperand();
    if (consume("~"))
      return ~readOperand();
    if (consume("+"))
      return readOperand();
    uint64_t Value = 0;
    if (consume("(")) {
      Value = readBinary(1);
      HasFailed |= !consume(")");
    } else {
      HasFailed |= Rest.consumeInteger(consume("0x") ? 16 : 10, Value);
    }
    return Value;
  }

  /// 0 if no operator comes next.
  unsigned nextPrecedence() {
    Rest = Rest.ltrim();
    return llvm::StringSwitch<unsigned>(Rest.take_front())
        .Case("|", 1)
        .Case("^", 2)
        .Case("&", 3)
        .Cases({"<", ">"}, 4)
        .Cases({"+", "-"}, 5)
        .Cases({"*", "/", "%"}, 6)
        .Default(0);
  }

  uint64_t readBinary(unsigned Lowest) {
    uint64_t Left = readOperand();
    while (!HasFailed && nextPrecedence() >= Lowest) {
      unsigned Precedence = nextPrecedence();
      char Operator = Rest.front();
      Rest = Rest.substr(Operator == '<' || Operator == '>' ? 2 : 1);
      Left = apply(Left, Operator, readBinary(Precedence + 1));
    }
    return Left;
  }

  uint64_t apply(uint64_t Left, char Operator, uint64_t Right) {
    switch (Operator) {
    case '|':
      return Left | Right;
    case '^':
      return Left ^ Right;
    case '&':
      return Left & Right;
    case '<':
      return Left << (Right & 63);
    case '>':
      return int64_t(Left) >> (Right & 63);
    case '+':
      return Left + Right;
    case '-':
      return Left - Right;
    case '*':
      return Left * Right;
    default:
      HasFailed |= !Right || int64_t(Left) == INT64_MIN;
      if (HasFailed)
        return 0;
      return Operator == '/' ? int64_t(Left) / int64_t(Right)
                             : int64_t(Left) % int64_t(Right);
    }
  }

  StringRef Rest;
  unsigned Depth = 0;
  bool HasFailed = false;
};

} // namespace

static void runMath(Interpreter &CMake, const Call &C) {
  std::optional<int64_t> Number = Calculator(C.word(2)).evaluate();
  if (!Number)
    return CMake.assign(C.word(1), unknownFrom(C[2]), C);
  std::string Digits = C.word(4) == "HEXADECIMAL"
                           ? "0x" + llvm::utohexstr(*Number, true)
                           : std::to_string(*Number);
  CMake.assign(C.word(1), Digits == C.word(2) ? C[2] : computed(Digits, C[2]),
               C);
}

void addMathCommand(CommandTable &Table) { Table["math"] = runMath; }

} // namespace cudalint::cmake
