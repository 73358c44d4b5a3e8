#include "Analysis/ElementCounts.h"
#include "Analysis/Arguments.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudalint {

using namespace syntax;

/// That one search follows a number into.
static constexpr unsigned MaxVariables = 40;

Type measuredBy(const Node &Size, const Frame &In) {
  const Node *Operand = as<Unary>(&Size)->Operand;
  const auto *Named = as<Name>(Operand);
  const Variable *Object = variableOf(Named, In);
  Type Measured =
      Named && !Object ? typeNamed(*Named, In) : typeOf(Operand, In);
  // A parameter that is written as an array is a pointer.
  if (Object && Object->Use == Variable::Role::Parameter &&
      !Object->Type.IsReference && Object->Type.Extents.size() == 1) {
    Measured = Measured.element();
    ++Measured.Pointers;
  }
  return Measured;
}

bool isLargerThanByte(const Type &Element) {
  return sizeOf(Element).value_or(0) > 1 ||
         (Element.isPlain() && Element.Record && !Element.Record->IsEnum &&
          Element.Record->Body.size() > 4);
}

namespace {

class CountFinder {
public:
  CountFinder(const Code &In, function_ref<bool(const Type &)> Fits)
      : In(In), Empty(In.frame()), Fits(Fits) {}

  bool holdsBytesElsewhere(const Variable &Object) const {
    return llvm::any_of(usesOf(Object),
                        [&](const Node *Each) { return isUsedAsBytes(*Each); });
  }

  const Node *find(const Node &Number) {
    if (const auto *Call = as<Invocation>(&Number))
      return isLength(*Call) ? Call : nullptr;
    SmallVector<const Node *> Uses;
    if (const Variable *Object = variableOf(&Number, Empty)) {
      Followed.insert(Object);
      Uses = usesOf(*Object);
      if (mayBeBytes(Object->Initializer))
        return nullptr;
    } else if (as<Literal>(&Number)) {
      Uses = usesOfMacro(Number);
    }
    if (llvm::any_of(Uses,
                     [&](const Node *Each) { return isUsedAsBytes(*Each); }))
      return nullptr;
    for (const Node *Each : Uses)
      if (Each != &Number && counts(Each))
        return Each;
    return nullptr;
  }

private:
  bool isLength(const Invocation &Call) const {
    const auto *Method = as<Member>(Call.Callee);
    if (!Method || Call.Arguments->size())
      return false;
    Type Object = typeOf(Method->Object, Empty);
    if (Object.isForeign("Tensor"))
      return Method->Field->Spelling == "numel" && Fits({"float"});
    return Method->Field->Spelling == "size" && holdsElements(Object);
  }

  bool holdsElements(const Type &Container) const {
    return Container.Foreign && Container.isPlain() &&
           (Container.Spelling.ends_with("vector") ||
            Container.Spelling == "array") &&
           Fits(Container.element());
  }

  SmallVector<const Node *> usesOf(const Variable &Object) const {
    SmallVector<const Node *> Uses;
    for (const Name *Each : mentionsOf(Object, Empty))
      if (!Each->isMember())
        Uses.push_back(Each);
      else if (variableOf(Each->Parent, Empty) == &Object)
        Uses.push_back(Each->Parent);
    return Uses;
  }

  /// The numbers in the same function that are spelt in the same place.
  SmallVector<const Node *> usesOfMacro(const Node &Number) const {
    SmallVector<const Node *> Uses;
    const Routine *Function = enclosingFunction(Number);
    if (Function && In.source().isInMacroDefinition(In.tokens()[Number.At]))
      walk(Function->body(), [&](const Node &Each) {
        if (as<Literal>(&Each) &&
            In.spelling(Each.At) == In.spelling(Number.At))
          Uses.push_back(&Each);
        return true;
      });
    return Uses;
  }

  bool mayBeBytes(const Node *Value) const {
    auto Has = [&](StringRef Word) {
      return In.tokens().mentions(Word, Value->Tokens);
    };
    auto IsPageSize = [&](uint32_t At) {
      return containsAnyInsensitive(In.place(At).text(),
                                    {"page_size", "pagesize", "granularity"});
    };
    return Value &&
           (llvm::any_of(
                Strings{"sizeof", "st_size", "ftell", "tellg", "file_size"},
                Has) ||
            llvm::any_of(llvm::seq(Value->Tokens.Begin, Value->Tokens.End),
                         IsPageSize)) &&
           !asOperation(withoutCasts(Value), {"/"});
  }

  bool isUsedAsBytes(const Node &Use) const {
    const Binary *Joined = asOperation(Use.Parent, {"/", "=", "*=", "+="});
    return Joined && Joined->Left == &Use &&
           (mayBeBytes(Joined->Right) ||
            (Joined->Operator == "*=" && constantOf(Joined->Right, Empty)));
  }

  bool counts(const Variable *Object) {
    return Object && Followed.size() < MaxVariables &&
           Followed.insert(Object).second &&
           llvm::any_of(
               usesOf(*Object), [&](const Node *Each) { return counts(Each); });
  }

  bool countsInOperation(const Binary &Joined, const Node *Value) {
    const Node *Other = otherOperand(Joined, Value);
    if (Joined.Operator == "*")
      return isSizeof(Other) ? Fits(measuredBy(*Other, Empty))
                             : counts(&Joined);
    // A limit counts what the index does that is held below it.
    bool IsLimit = Joined.Right == Value
                       ? isOneOf(Joined.Operator, {"<", ">="})
                       : isOneOf(Joined.Operator, {">", "<="});
    if (IsLimit)
      return counts(variableOf(Other, Empty));
    if (!isOneOf(Joined.Operator, {"+", "-"}))
      return false;
    if (Type Moved = typeOf(Other, Empty); !Moved.isPlain())
      return Fits(Moved.element());
    // `first, first + count`
    size_t Position = as<List>(Joined.Parent) ? positionOf(Joined) : 0;
    if (Position && Joined.Right == Value && !zeroOf(typeOf(Other, Empty)) &&
        In.textOf(*Joined.Parent->Children[Position - 1]) == In.textOf(*Other))
      return Fits({"int"});
    return counts(&Joined);
  }

  bool counts(const Node *Value) {
    const Node *Above = Value->Parent;
    if (as<Cast>(Above))
      return counts(Above);
    if (const auto *Joined = as<Binary>(Above))
      return Joined->Left && Joined->Right && countsInOperation(*Joined, Value);
    if (const auto *Element = as<Subscript>(Above))
      return Element->Index == Value &&
             Fits(typeOf(Element->Object, Empty).element());
    if (const auto *Made = as<TypeId>(Above))
      return Fits(resolve(Made->Type, Empty).element());
    if (const auto *Holder = as<Variable>(Above))
      return Holder->Initializer == Value
                 ? counts(Holder)
                 : Fits(typeOf(*Holder, Empty).element());
    if (!as<List>(Above))
      return false;
    if (const auto *Made = as<Variable>(Above->Parent))
      return positionOf(*Value) == 0 && holdsElements(typeOf(*Made, Empty));
    SmallVector<const Variable *, 1> Takers = parametersTaking(*Value, Empty);
    return Takers.size() == 1 && counts(Takers.front());
  }

  const Code &In;
  const Frame &Empty;
  function_ref<bool(const Type &)> Fits;
  llvm::SmallPtrSet<const Variable *, 8> Followed;
};

} // namespace

bool holdsBytesElsewhere(const Code &In, const Node &Number) {
  const Variable *Object = variableOf(&Number, In.frame());
  return Object && CountFinder(In, nullptr).holdsBytesElsewhere(*Object);
}

const Node *findCounting(const Code &In, const Node &Number,
                         function_ref<bool(const Type &)> Fits) {
  return CountFinder(In, Fits).find(Number);
}

} // namespace cudalint
