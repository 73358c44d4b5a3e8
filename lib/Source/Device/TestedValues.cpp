#include "Device/TestedValues.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/Constants.h"
#include "cudalint/Source/Exits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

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
    if (alwaysLeaves(Branch->Then, Tokens) && alwaysPrecedes(*Branch, Place))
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

std::optional<int64_t> testedValueOf(const Operand &Given) {
  const Variable *Holder = localOf(Given);
  if (!Holder)
    return std::nullopt;
  auto Mentions = mentionsOf(*Holder, Given.In);
  for (const Name *Each : llvm::reverse(Mentions)) {
    const auto *Test = as<Binary>(Each->Parent);
    if (!Test || !isOneOf(Test->Operator, {"==", "!="}) ||
        outcomeAt(*Test, *Given.Expression, Given.In.tree().Tokens) !=
            (Test->Operator == "=="))
      continue;
    // A loop may bring a later change round to the use.
    const Node *Reach = Given.Expression;
    while (!Reach->Parent->contains(*Test))
      Reach = Reach->Parent;
    if (llvm::any_of(Mentions, [&](const Name *Other) {
          return Other->At > Test->At && Other->At < Reach->Tokens.End &&
                 classify(*Other, Given.In).How != Use::Kind::Read;
        }))
      continue;
    if (std::optional<int64_t> Value =
            constantOf(Test->Left == Each ? Test->Right : Test->Left, Given.In))
      return Value;
  }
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

bool isTestedForRemainder(const Operand &Given, int64_t Divisor) {
  const Variable *Holder = localOf(Given);
  return Holder &&
         llvm::any_of(mentionsOf(*Holder, Given.In), [&](const Name *Each) {
           const auto *Rest = as<Binary>(Each->Parent);
           if (!Rest || Rest->Operator != "%" || Rest->Left != Each ||
               constantOf(Rest->Right, Given.In).value_or(0) %
                   std::max<int64_t>(Divisor, 1))
             return false;
           const TokenList &Tokens = Given.In.tree().Tokens;
           const auto *Test = as<Binary>(Rest->Parent);
           return Test && isOneOf(Test->Operator, {"==", "!="})
                      ? outcomeAt(*Test, *Given.Expression, Tokens) ==
                            (Test->Operator == "==")
                      : outcomeAt(*Rest, *Given.Expression, Tokens) == false;
         });
}

/// Whether each value that the local variable gets is such a multiple.
static bool staysMultipleOf(const Variable &Holder, const Frame &In,
                            int64_t Divisor) {
  return Holder.Use == Variable::Role::Local && !Holder.IsElement &&
         isMultipleOf({Holder.Initializer, In}, Divisor) &&
         llvm::all_of(mentionsOf(Holder, In), [&](const Name *Each) {
           const auto *Change = as<Binary>(Each->Parent);
           return classify(*Each, In).How == Use::Kind::Read ||
                  (Change && (isOneOf(Change->Operator, {"*=", "<<="}) ||
                              (isOneOf(Change->Operator, {"=", "+=", "-="}) &&
                               isMultipleOf({Change->Right, In}, Divisor))));
         });
}

bool isMultipleOf(const Operand &Given, int64_t Divisor) {
  auto Deeper = Given.In.step();
  const auto [Value, In] = originalOf(Given);
  if (!Value || In.isExhausted())
    return false;
  auto Is = [&](const Node *Part) { return isMultipleOf({Part, In}, Divisor); };
  if (std::optional<int64_t> Number = constantOf(Value, In))
    return *Number % Divisor == 0;
  if (const auto *Choice = as<Conditional>(Value))
    return Is(Choice->Then) && Is(Choice->Else);
  if (const auto *Joined = as<Binary>(Value))
    return isOneOf(Joined->Operator, {"*", "&"})
               ? Is(Joined->Left) || Is(Joined->Right)
               : isOneOf(Joined->Operator, {"+", "-"}) && Is(Joined->Left) &&
                     Is(Joined->Right);
  if (const auto *Call = as<Invocation>(Value)) {
    if (Operand Returned = returnedBy(*Call, In); Returned.Expression)
      return isMultipleOf(Returned, Divisor);
    static const llvm::Regex Rounds("(^|_)(round|align|pad)");
    return Call->name() &&
           Rounds.match(
               llvm::convertToSnakeFromCamelCase(Call->name()->Spelling)) &&
           llvm::any_of(Call->Arguments->Children, [&](const Node *Each) {
             return constantOf(Each, In) != 0 && Is(Each);
           });
  }
  const Variable *Holder = localOf({Value, In});
  return Holder && staysMultipleOf(*Holder, In, Divisor);
}

} // namespace cudalint
