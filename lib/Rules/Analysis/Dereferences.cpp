#include "Analysis/Dereferences.h"
#include "Analysis/Arguments.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

using namespace syntax;

/// A reference is an address. A kernel that is not in sight may take one.
static bool mayBindReference(const Code &In, const Node &Value) {
  if (const auto *Holder = as<Variable>(Value.Parent))
    return Holder->Type.IsReference;
  if (as<Jump>(Value.Parent))
    return enclosing<Routine>(Value)->Result.IsReference;
  auto Parameters = parametersTaking(Value, In.frame());
  if (!Parameters.empty())
    return llvm::any_of(Parameters, [](const Variable *Each) {
      return Each->Type.IsReference;
    });
  if (const Invocation *Taker = callTaking(Value))
    return isOneOf(Taker->foreignName(), {"addressof", "ref", "cref"});
  const auto *Launch = as<Chevrons>(Value.Parent->Parent);
  return as<Unparsed>(Value.Parent) || as<Declaration>(Value.Parent) ||
         (as<List>(Value.Parent) &&
          (!Launch || Launch->Arguments == Value.Parent));
}

/// As in `float (*rows)[8]`, where an element stands for its address.
static bool pointsToRows(const Code &In, const Variable &Pointer) {
  const auto *Other =
      Pointer.Type.Named ? as<Alias>(Pointer.Type.Named->Meant) : nullptr;
  return (Other && !Other->Type.Extents.empty()) ||
         (In.tokens()[Pointer.At + 1].is(")") &&
          In.tokens()[Pointer.At + 2].is("["));
}

/// Whether the function that gets the address stores a pointer there.
static bool isFilled(const Node *Address) {
  while (as<Cast>(Address->Parent))
    Address = Address->Parent;
  const Invocation *Taker = callTaking(*Address);
  return Taker && Taker->foreignName().starts_with("cudaMalloc") &&
         !positionOf(*Address);
}

/// Whether the code touches the object, or a field within it.
static bool isTouched(const Code &In, const Node *Object) {
  while (as<Member>(Object->Parent) && !as<Member>(Object->Parent)->IsArrow)
    Object = Object->Parent;
  // A field that is an array stands for its address, and a method may only
  // compute one.
  if (as<Member>(Object)) {
    const Variable *Field = variableOf(Object, In.frame());
    Type Held = Field ? typeOf(*Field, In.frame()) : Type();
    if (!Held.isKnown() || Held.IsArray ||
        Field->Use != Variable::Role::Field ||
        (Held.isPlain() && !sizeOf(Held)))
      return false;
  } else if (const auto *Row = as<Subscript>(Object->Parent);
             Row && Row->Object == Object) {
    return false;
  }
  while (as<Conditional>(Object->Parent) &&
         as<Conditional>(Object->Parent)->Test != Object)
    Object = Object->Parent;
  if (const auto *Applied = as<Unary>(Object->Parent);
      Applied && Applied->Operator == "&")
    return isFilled(Applied);
  return !mayBindReference(In, *Object);
}

bool isDereferenced(const Code &In, const Name &Pointer) {
  if (!isEvaluated(Pointer) || pointsToRows(In, *as<Variable>(Pointer.Meant)))
    return false;
  const Node *Access = Pointer.Parent;
  if (asOperation(Access, {"+"}))
    Access = Access->Parent;
  if (const auto *Taker =
          as<List>(Access) ? as<Invocation>(Access->Parent) : nullptr)
    return !Taker->isInOtherNamespace() &&
           isOneOf(Taker->foreignName(), {"memcpy", "memmove", "memset",
                                          "memcmp", "fread", "fwrite"});
  const auto *Element = as<Subscript>(Access);
  const auto *Applied = as<Unary>(Access);
  return ((Element && Element->Object->contains(Pointer)) ||
          (Applied && Applied->Operator == "*") ||
          (as<Member>(Access) && as<Member>(Access)->IsArrow)) &&
         isTouched(In, Access);
}

} // namespace cudalint
