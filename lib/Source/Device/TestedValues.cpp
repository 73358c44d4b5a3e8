#include "Device/TestedValues.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/Constants.h"

namespace cudalint {

using namespace syntax;

/// Null for any other variable, which a call may change.
static const Variable *localOf(const Operand &Given) {
  const auto *Named = as<Name>(Given.Expression);
  const auto *Holder = Named ? as<Variable>(Named->Meant) : nullptr;
  return Holder && Holder->isLocal() && !Holder->has(Static) &&
                 !Holder->Type.IsReference
             ? Holder
             : nullptr;
}

std::optional<int64_t> testedValueOf(const Operand &Given) {
  const Variable *Holder = localOf(Given);
  if (!Holder)
    return std::nullopt;
  for (const If *Branch = enclosing<If>(*Given.Expression); Branch;
       Branch = enclosing<If>(*Branch))
    if (const Binary *Test = as<Binary>(Branch->Test);
        Test && Test->Operator == "==" && Branch->Then &&
        Branch->Then->contains(*Given.Expression) && as<Name>(Test->Left) &&
        as<Name>(Test->Left)->Meant == Holder &&
        llvm::all_of(mentionsOf(*Holder, Given.In), [&](const Name *Each) {
          return !Branch->Then->contains(*Each) ||
                 classify(*Each, Given.In).How == Use::Kind::Read;
        }))
      return constantOf(Test->Right, Given.In);
  return std::nullopt;
}

/// Whether the statement ends in a jump, a throw or the end of the program.
static bool leaves(const Node *Statement, const TokenList &Tokens) {
  while (as<Block>(Statement) && !Statement->Children.empty())
    Statement = Statement->Children.back();
  return as<Jump>(Statement) ||
         (Statement && Tokens[Statement->Tokens.Begin].isAny(
                           {"throw", "exit", "abort", "AT_ERROR"}));
}

/// How the test must have come out for \p Place to be reached.
static std::optional<bool> outcomeAt(const Node &Test, const Node &Place,
                                     const TokenList &Tokens) {
  const Node *Around = Test.Parent;
  if (as<Unary>(Around) && as<Unary>(Around)->Operator == "!") {
    std::optional<bool> Whole = outcomeAt(*Around, Place, Tokens);
    return Whole ? std::optional(!*Whole) : std::nullopt;
  }
  if (const auto *Joined = as<Binary>(Around); Joined && Joined->isLogical()) {
    std::optional<bool> Whole = outcomeAt(*Around, Place, Tokens);
    return Whole == (Joined->Operator == "&&") ? Whole : std::nullopt;
  }
  if (const auto *Branch = as<If>(Around); Branch && Branch->Test == &Test) {
    if (Branch->contains(Place))
      return Branch->Then && Branch->Then->contains(Place);
    if (leaves(Branch->Then, Tokens) && alwaysPrecedes(*Branch, Place))
      return false;
  }
  if (const auto *Call =
          as<List>(Around) ? as<Invocation>(Around->Parent) : nullptr;
      Call && Call->name() && (*Call->Arguments)[0] == &Test &&
      containsAnyInsensitive(Call->name()->Spelling,
                             {"assert", "check", "enforce", "expects"}) &&
      alwaysPrecedes(*Call, Place))
    return true;
  return std::nullopt;
}

std::optional<int64_t> testedLimitOf(const Operand &Given) {
  const Variable *Holder = localOf(Given);
  std::optional<int64_t> Most;
  if (!Holder)
    return Most;
  for (const Name *Each : mentionsOf(*Holder, Given.In)) {
    const auto *Test = as<Binary>(Each->Parent);
    if (!Test || !isOneOf(Test->Operator, {"<", "<=", ">", ">="}))
      continue;
    bool IsLeft = Test->Left == Each;
    // As `a >= b` is `!(a < b)`.
    bool AsksIfLess = Test->Operator.starts_with("<") == IsLeft;
    bool IsStrict = Test->Operator.ends_with("=") != AsksIfLess;
    if (outcomeAt(*Test, *Given.Expression, Given.In.tree().Tokens) !=
        AsksIfLess)
      continue;
    if (std::optional<int64_t> Limit =
            constantOf(IsLeft ? Test->Right : Test->Left, Given.In);
        Limit > 1)
      Most = std::min(Most.value_or(*Limit), *Limit - IsStrict);
  }
  return Most && isNeverChanged(*Holder, Given.In) ? Most : std::nullopt;
}

} // namespace cudalint
