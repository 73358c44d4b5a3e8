// What the test of an `if` or a loop says about the paths through it.

#include "BodyParser.h"
#include "Constants.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint {

std::optional<bool> BodyParser::constantOutcome(Range Test) {
  // A named constant is a setting that users flip, so both sides count.
  std::optional<int64_t> Value = evaluateConstant(Tokens, Test);
  return Value ? std::optional(*Value != 0) : std::nullopt;
}

/// Whether a loop is sure to run once, like `for (int i = 0; i < 2; ++i)`.
bool BodyParser::holdsAtFirst(Range Test, Range LoopHeader) {
  // The search for assignments is too slow to make for every loop.
  if (Test.empty() || Result.Launches.empty())
    return false;
  return evaluateConstant(Tokens, Test,
                          [&](StringRef Name) {
                            const Variable *Local = findLocal(Name);
                            bool IsCounter =
                                Local && Local->Syntax.Name > LoopHeader.Begin;
                            return IsCounter ? Local->Syntax.Initializer
                                             : constantValue(Name);
                          })
      .value_or(0);
}

static bool isSuccessCode(const TokenList &Tokens, Range Operand) {
  StringRef Name = Tokens[Tokens.stripParentheses(Operand).End - 1].Text;
  return Name.ends_with("Success") || Name.ends_with("_SUCCESS");
}

static bool isErrorCode(const TokenList &Tokens, Range Operand) {
  StringRef Name = Tokens[Operand.Begin].Text;
  return Operand.size() == 1 &&
         (Name.starts_with("cudaError") || Name.starts_with("CUDA_ERROR_")) &&
         !Name.contains("Ready") && !Name.contains("READY");
}

/// Whether the test has this outcome only if a call has returned an error.
bool BodyParser::meansFailure(Range Test, bool Outcome) {
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  Test = Tokens.stripParentheses(Test);
  if (Test.empty() || isTooDeep())
    return false;
  auto Sides = [&](uint32_t At) {
    return std::pair<Range, Range>({Test.Begin, At}, {At + 1, Test.End});
  };
  for (StringRef Operator : {"||", "&&"}) {
    if (uint32_t At = Tokens.find(Test, Operator); At != Test.End) {
      bool Left = meansFailure(Sides(At).first, Outcome);
      bool Right = meansFailure(Sides(At).second, Outcome);
      bool BothHaveOutcome = (Operator == "&&") == Outcome;
      return BothHaveOutcome ? Left || Right : Left && Right;
    }
  }
  for (StringRef Operator : {"!=", "=="}) {
    if (uint32_t At = Tokens.find(Test, Operator); At != Test.End) {
      auto [Left, Right] = Sides(At);
      if ((Operator == "!=") != Outcome)
        return isErrorCode(Tokens, Left) || isErrorCode(Tokens, Right);
      return isSuccessCode(Tokens, Left) || isSuccessCode(Tokens, Right) ||
             (constantOutcome(Right) == false && meansFailure(Left, true));
    }
  }
  const Token &First = Tokens[Test.Begin];
  if (First.is("!"))
    return meansFailure({Test.Begin + 1, Test.End}, !Outcome);
  if (uint32_t At = Tokens.find(Test, "="); At != Test.End)
    return meansFailure(Sides(At).second, Outcome);
  if (Tokens.opens(Test.Begin + 1, "(")) {
    Range Inner = Tokens.inside(Test.Begin + 1);
    if (First.Text.ends_with_insensitive("likely") ||
        First.is("__builtin_expect"))
      return meansFailure({Inner.Begin, Tokens.find(Inner, ",")}, Outcome);
    return Outcome && libraryOfFunction(First.Text);
  }
  const Declarator *Status =
      Test.size() == 1 ? findVariable(First.Text) : nullptr;
  return Outcome && Status &&
         (Tokens[Status->Name - 1].isAny(
              {"cudaError_t", "cudaError", "CUresult"}) ||
          (!Status->Initializer.empty() &&
           libraryOfFunction(Tokens[Status->Initializer.Begin].Text)));
}

/// Two tests count as one if they have the same words, call nothing, and no
/// local variable in them was assigned in between.
BodyParser::TestIdentity BodyParser::identify(Range Test) {
  bool IsNegated = false;
  Test = Tokens.stripParentheses(Test);
  if (Tokens[Test.Begin].is("!") && Tokens.skip(Test.Begin + 1) == Test.End) {
    Test = Tokens.stripParentheses({Test.Begin + 1, Test.End});
    IsNegated = true;
  }
  uint32_t Seed = 0;
  for (uint32_t At = Test.Begin; At < Test.End; ++At) {
    if (!Tokens[At].isWord())
      continue;
    bool IsGetter = Tokens[At - 1].isAny({".", "->"}) && Tokens[At + 2].is(")");
    if (Tokens[At + 1].is("(") && !IsGetter && !Tokens[At].is("sizeof"))
      Seed = Seed * 31 + Flow.nodeCount();
    // A loop's own counter is a new variable in each loop.
    const Variable *Local = findLocal(Tokens[At].Text);
    if (Local && Local->Syntax.Name < Test.Begin)
      Seed = Seed * 31 + Local->Id * 1021 + Local->Version;
  }
  return {Tokens.hash(Test, Seed), IsNegated};
}

} // namespace cudalint
