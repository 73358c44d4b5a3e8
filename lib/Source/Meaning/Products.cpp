#include "cudalint/Source/Products.h"

namespace cudalint::syntax {

static void addFactors(const Operand &Given, Product &Into) {
  auto Deeper = Given.In.step();
  Operand Value = originalOf(Given);
  if (!Value.Expression)
    return;
  const auto *Joined = as<Binary>(Value.Expression);
  if (Joined && Joined->Operator == "*" && !Given.In.isExhausted()) {
    addFactors({Joined->Left, Value.In}, Into);
    addFactors({Joined->Right, Value.In}, Into);
    return;
  }
  if (const auto *Size = as<Unary>(Value.Expression);
      Size && Size->Operator == "sizeof")
    Into.Sizes.push_back(Value);
  std::optional<int64_t> Number = constantOf(Value.Expression, Value.In);
  if (int64_t Both = 0;
      Number && !llvm::MulOverflow(Into.Constant, *Number, Both))
    Into.Constant = Both;
  else
    Into.Unknowns.push_back(Value);
}

Product Product::of(const Operand &Whole) {
  Product Result;
  addFactors(Whole, Result);
  return Result;
}

/// The same words, which name nothing that changes.
static bool isSame(const Operand &Left, const Operand &Right) {
  const TokenList &Tokens = Left.In.tree().Tokens;
  if (Left.Expression == Right.Expression)
    return true;
  bool IsSteady = enclosingFunction(*Left.Expression) ==
                      enclosingFunction(*Right.Expression) &&
                  Tokens.hash(Left.Expression->Tokens) ==
                      Tokens.hash(Right.Expression->Tokens);
  if (!IsSteady)
    return false;
  walk(Left.Expression, [&](const Node &Each) {
    const auto *Named = as<Name>(&Each);
    const auto *Object = Named ? as<Variable>(Named->Meant) : nullptr;
    IsSteady &= !Object || !Object->isLocal() ||
                Each.Parent->Is == Kind::Member ||
                isNeverChanged(*Object, Left.In);
    return IsSteady;
  });
  return IsSteady;
}

std::optional<int64_t> Product::over(const Product &Other) const {
  if (Other.Constant <= 0 || Constant % Other.Constant ||
      !std::ranges::is_permutation(Unknowns, Other.Unknowns, isSame))
    return std::nullopt;
  return Constant / Other.Constant;
}

} // namespace cudalint::syntax
