#include "Analysis/Arguments.h"
#include "Fixes/SourceEdits.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

using namespace syntax;

size_t positionOf(const Node &Item) {
  ArrayRef<const Node *> All = Item.Parent->Children;
  return llvm::find(All, &Item) - All.begin();
}

const Invocation *callTaking(const Node &Argument) {
  return as<List>(Argument.Parent) ? as<Invocation>(Argument.Parent->Parent)
                                   : nullptr;
}

/// Null unless the node is a call or a launch.
static std::pair<const Node *, const List *> partsOf(const Node *Whole) {
  if (const auto *Call = as<Invocation>(Whole))
    return {Call->Callee, Call->Arguments};
  if (const auto *Launch = as<Chevrons>(Whole))
    return {Launch->Kernel, Launch->Arguments};
  return {};
}

SmallVector<const Variable *, 1> parametersTaking(const Node &Argument,
                                                  const Frame &In) {
  SmallVector<const Variable *, 1> Found;
  const auto *Items = as<List>(Argument.Parent);
  auto [Called, Arguments] = partsOf(Items ? Items->Parent : nullptr);
  if (!Items || Items != Arguments || Items->expandsPack())
    return Found;
  size_t Position = positionOf(Argument);
  for (const Callee &Each : calleesOf(Called, Items, In)) {
    ArrayRef<const Variable *> All = Each.Function->Parameters;
    if (Position >= All.size() || All[Position]->IsPack)
      return {};
    Found.push_back(All[Position]);
  }
  return Found;
}

SmallVector<const Node *> argumentsGivenTo(const Variable &Parameter,
                                           const Frame &In) {
  SmallVector<const Node *> Found;
  const auto *Function = as<Routine>(Parameter.Owner->Of);
  if (!Function || Function->IsLambda)
    return Found;
  for (const Name *Each : In.tree().namesOf(Function->Spelling)) {
    const Node *Whole = Each->isMember() ? Each->Parent : Each;
    auto [Called, Arguments] = partsOf(Whole->Parent);
    const Node *Given = Called == Whole && Arguments
                            ? (*Arguments)[Parameter.Position]
                            : nullptr;
    if (Given && llvm::is_contained(parametersTaking(*Given, In), &Parameter))
      Found.push_back(Given);
  }
  return Found;
}

const Variable *variableOf(const Node *Expression, const Frame &In) {
  const auto *Access = as<Member>(Expression);
  const Name *Named = Access ? Access->Field : as<Name>(Expression);
  return Named ? as<Variable>(resolve(*Named, In).Meant) : nullptr;
}

const Binary *asOperation(const Node *Expression, Strings Operators) {
  const auto *Joined = as<Binary>(Expression);
  return Joined && Joined->Left && Joined->Right &&
                 isOneOf(Joined->Operator, Operators)
             ? Joined
             : nullptr;
}

bool isSizeof(const Node *Expression) {
  return as<Unary>(Expression) && as<Unary>(Expression)->Operator == "sizeof";
}

std::string quote(const Code &In, const Node &Part) {
  constexpr size_t MaxLength = 60;
  Span Typed = typedSpan(In, Part);
  std::string Text = Typed && !Typed.text().contains('\n') ? Typed.text().str()
                                                           : In.textOf(Part);
  return "'" +
         (Text.size() > MaxLength
              ? In.textOf(Part).substr(0, MaxLength - 3) + "..."
              : Text) +
         "'";
}

} // namespace cudalint
