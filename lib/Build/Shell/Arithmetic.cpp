// The arithmetic that the shell, expr, bc and awk have in common.

#include "Utilities.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

namespace cudalint::shell {

/// Longer formulas are unknown, which bounds the recursion.
static constexpr size_t MaxFormulaSize = 500;

namespace {
/// What is not understood gives NAN, which every operator passes on.
class Calculator {
public:
  Calculator(StringRef Formula, bool DividesWhole)
      : Rest(Formula), DividesWhole(DividesWhole) {}

  double run() {
    double Result = readLevel(0);
    return Rest.trim().empty() ? Result : NAN;
  }

private:
  /// From the loosest operators to the tightest.
  static constexpr StringRef Levels[] = {
      "||", "&&", "== !=", "<= >= < >", "+ -", "* / %"};

  bool consume(StringRef Token) {
    Rest = Rest.ltrim();
    return Rest.consume_front(Token);
  }

  double readOperand() {
    if (consume("-"))
      return -readOperand();
    if (consume("!"))
      return apply(readOperand(), "==", 0);
    if (consume("(")) {
      double Inner = readLevel(0);
      return consume(")") ? Inner : NAN;
    }
    StringRef Digits = Rest.take_front(Rest.find_first_not_of("0123456789."));
    Rest = Rest.drop_front(Digits.size());
    double Number = 0;
    return !Digits.empty() && llvm::to_float(Digits, Number) ? Number : NAN;
  }

  StringRef takeOperator(size_t Level) {
    for (StringRef Operator : llvm::split(Levels[Level], ' '))
      if (consume(Operator))
        return Operator;
    return {};
  }

  double readLevel(size_t Level) {
    if (Level == std::size(Levels))
      return readOperand();
    double Left = readLevel(Level + 1);
    for (StringRef Operator; !(Operator = takeOperator(Level)).empty();)
      Left = apply(Left, Operator, readLevel(Level + 1));
    return Left;
  }

  double apply(double Left, StringRef Operator, double Right) const {
    if (std::isnan(Left) || std::isnan(Right))
      return NAN;
    if (std::optional<bool> Holds = compare(Left, Operator, Right))
      return *Holds;
    double Quotient = Right != 0 ? Left / Right : NAN;
    return llvm::StringSwitch<double>(Operator)
        .Case("||", Left != 0 || Right != 0)
        .Case("&&", Left != 0 && Right != 0)
        .Case("+", Left + Right)
        .Case("-", Left - Right)
        .Case("*", Left * Right)
        .Case("/", DividesWhole ? std::trunc(Quotient) : Quotient)
        .Default(std::fmod(Left, Right));
  }

  StringRef Rest;
  bool DividesWhole;
};
} // namespace

std::optional<int64_t> calculate(StringRef Formula, bool DividesWhole) {
  double Result = Formula.size() > MaxFormulaSize
                      ? NAN
                      : Calculator(Formula, DividesWhole).run();
  if (Result != std::floor(Result) || std::abs(Result) > 1e15)
    return std::nullopt;
  return int64_t(Result);
}

} // namespace cudalint::shell
