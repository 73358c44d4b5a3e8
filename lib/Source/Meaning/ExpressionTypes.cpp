// The types of expressions.

#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Source/Calls.h"
#include "cudalint/Source/Constants.h"
#include "cudalint/Source/Templates.h"

namespace cudalint::syntax {

static Type pointerTo(Type Pointee) {
  Pointee.Pointers += !Pointee.Callable;
  Pointee.IsArray = Pointee.IsConst = false;
  return Pointee;
}

static Type libraryType(StringRef Spelling, const Name &Near) {
  Type Result{Spelling};
  Result.Foreign = &Near;
  return Result;
}

static Type typeOfLiteral(const Literal &Value, const Frame &In) {
  StringRef Text = Value.Text;
  if (Text == "this") {
    const Routine *Method = enclosingFunction(Value);
    if (!Method || Method->className().empty())
      return {};
    return pointerTo({Method->className(), Method->owningClass(), In});
  }
  if (Text == "true" || Text == "false")
    return {"bool"};
  if (Text.contains('"'))
    return pointerTo({"char"});
  if (Text.ends_with("'"))
    return {"char"};
  if (Number Integer = numberOf(&Value, In))
    return {Integer->getBitWidth() > 32
                ? Integer->isSigned() ? "long" : "unsigned long"
            : Integer->isSigned() ? "int"
                                  : "unsigned int"};
  if (!Text.contains('.') || Text == "...")
    return {};
  return {Text.ends_with_insensitive("f") ? "float" : "double"};
}

static Type resultOf(const Callee &Called) {
  const Routine &Function = *Called.Function;
  if (!Function.Result.isAuto())
    return resolve(Function.Result, Called.In);
  const Node *Returned = nullptr;
  walk(Function.body(), [&](const Node &Each) {
    if (const auto *Leap = as<Jump>(&Each); Leap && !Returned)
      Returned = Leap->Value;
    return !Returned && !as<Routine>(&Each);
  });
  return typeOf(Returned, Called.In);
}

/// The result, if all overloads that may be meant agree on it.
static Type commonResult(ArrayRef<Callee> Callees) {
  Type Result = Callees.empty() ? Type() : resultOf(Callees.front());
  if (Callees.size() > 1 && !Result.isKnown())
    return {};
  for (const Callee &Other : Callees.drop_front(!Callees.empty()))
    if (Type Rival = resultOf(Other);
        Rival.Spelling != Result.Spelling || Rival.Pointers != Result.Pointers)
      return {};
  return Result;
}

static Type resultOfLibraryMethod(const Member &Access, const Frame &In) {
  StringRef Method = Access.Field->Spelling;
  std::vector<Argument> Arguments =
      templateArguments(Access.Field->Arguments, In);
  // A tensor's.
  if (isOneOf(Method, {"data_ptr", "data", "mutable_data_ptr"}) &&
      Arguments.size() == 1)
    return pointerTo(Arguments.front().Of);
  bool IsPointer = isOneOf(Method, {"get", "data", "release"});
  if (!IsPointer && !isOneOf(Method, {"at", "front", "back", "top", "value"}))
    return {};
  Type Object = typeOf(Access.Object, In);
  Type Inner = (Access.IsArrow ? Object.element() : Object).element();
  return IsPointer ? pointerTo(std::move(Inner)) : Inner;
}

static Type resultOfLibraryFunction(const Invocation &Call, const Name &Named,
                                    const Frame &In) {
  StringRef Function = Named.Spelling;
  if (isOneOf(Function, {"make_unique", "make_shared"})) {
    Type Owner = libraryType("unique_ptr", Named);
    Owner.Arguments = templateArguments(Named.Arguments, In);
    return Owner;
  }
  if (isOneOf(Function, {"move", "forward", "raw_pointer_cast"}))
    return typeOf((*Call.Arguments)[0], In);
  if (Function.ends_with("pointer_cast"))
    return Named.Arguments && Named.Arguments->size()
               ? pointerTo(templateArguments(Named.Arguments, In).front().Of)
               : Type();
  // PyTorch's.
  if (isOneOf(Function, {"getCurrentDeviceProperties", "getDeviceProperties"}))
    return pointerTo(libraryType("cudaDeviceProp", Named));
  if (libraryOfFunction(Function) == &runtimeLibrary() &&
      !Function.starts_with("cudaGetError") &&
      !Function.contains("ChannelDesc"))
    return libraryType("cudaError_t", Named);
  // Any other name may be a function's as well as a type's.
  Type Made = typeNamed(Named, In);
  return Call.Arguments->IsBraced || sizeOf(Made) ||
                 isOneOf(Function, {"dim3", "vector", "array", "string",
                                    "unique_ptr", "shared_ptr"})
             ? Made
             : Type();
}

static Type typeOfCall(const Invocation &Call, const Frame &In) {
  const auto *Named = as<Name>(Call.Callee);
  if (Named && isType(resolve(*Named, In).Meant))
    return typeNamed(*Named, In);
  // A specialisation's function may have another result.
  if (Named && Named->Qualifier && Named->Qualifier->Arguments &&
      typeNamed(*Named->Qualifier, In).IsUncertain)
    return {};
  if (auto Callees = calleesOf(Call, In); !Callees.empty())
    return commonResult(Callees);
  if (Named && !Named->Meant)
    return resultOfLibraryFunction(Call, *Named, In);
  const auto *Access = as<Member>(Call.Callee);
  return Access ? resultOfLibraryMethod(*Access, In) : Type();
}

/// What a class's own `operator[]` or the like gives.
static Type resultOfOperator(const Type &Object, StringRef Operator,
                             const Frame &In) {
  uint32_t Word = In.tree().Tokens.numberOf("operator");
  SmallVector<Callee, 2> Found;
  auto Add = [&](ArrayRef<const Decl *> Named, const Frame &Within, auto Fits) {
    for (const Decl *Each : Named)
      if (const auto *Function = as<Routine>(Each);
          Function && Function->Spelling == ("operator" + Operator).str() &&
          Fits(*Function))
        Found.push_back({Function, Within});
  };
  if (Entity Own = findMember(Object, Word); Own.Meant)
    Add(Own.FoundIn->named(Word), Own.In, [](const Routine &) { return true; });
  Add(Object.Record->Owner->named(Word), In, [&](const Routine &Function) {
    const Name *First = Function.Parameters.empty()
                            ? nullptr
                            : Function.Parameters.front()->Type.Named;
    return First && First->Spelling == Object.Spelling;
  });
  return commonResult(Found);
}

static Type elementOf(const Node *Whole, StringRef Operator, const Frame &In) {
  Type Object = typeOf(Whole, In);
  return Object.Record && Object.isPlain()
             ? resultOfOperator(Object, Operator, In)
             : Object.element();
}

static Type typeOfUnary(const Unary &Applied, const Frame &In) {
  if (Applied.Operator == "*")
    return elementOf(Applied.Operand, "*", In);
  if (Applied.Operator == "&")
    return pointerTo(typeOf(Applied.Operand, In));
  if (Applied.Operator == "!")
    return {"bool"};
  if (Applied.Operator.starts_with("sizeof"))
    return {"unsigned long"};
  return Applied.Operator.size() <= 2 ? typeOf(Applied.Operand, In) : Type();
}

static Type typeOfBinary(const Binary &Joined, const Frame &In) {
  if (Joined.Operator == ",")
    return typeOf(Joined.Right, In);
  if (Joined.isLogical() ||
      isOneOf(Joined.Operator, {"==", "!=", "<", ">", "<=", ">="}))
    return {"bool"};
  Type Left = typeOf(Joined.Left, In);
  if (Joined.IsAssignment)
    return Left;
  if (Left.Record && Left.isPlain())
    return resultOfOperator(Left, Joined.Operator, In);
  Type Right = typeOf(Joined.Right, In);
  if (Left.IsArray)
    return pointerTo(Left.element());
  if (Left.Pointers)
    return Right.isPlain() ? Left : Type{"long"};
  return areSame(Left, Right) == true ? Left : Type();
}

Type typeOf(const Node *Expression, const Frame &In) {
  auto Deeper = In.step();
  if (!Expression || In.isExhausted())
    return {};
  switch (Expression->Is) {
  case Kind::Literal:
    return typeOfLiteral(*as<Literal>(Expression), In);
  case Kind::Member:
    Expression = as<Member>(Expression)->Field;
    [[fallthrough]];
  case Kind::Name: {
    Entity Found = resolve(*as<Name>(Expression), In);
    const auto *Object = as<Variable>(Found.Meant);
    return Object ? typeOf(*Object, Found.In) : Type();
  }
  case Kind::Unary:
    return typeOfUnary(*as<Unary>(Expression), In);
  case Kind::Binary:
    return typeOfBinary(*as<Binary>(Expression), In);
  case Kind::Conditional: {
    const auto &Choice = *as<Conditional>(Expression);
    Type First = typeOf(Choice.Then, In);
    return isNull(Choice.Else) ||
                   areSame(First, typeOf(Choice.Else, In)) == true
               ? First
               : Type();
  }
  case Kind::Invocation:
    return typeOfCall(*as<Invocation>(Expression), In);
  case Kind::Subscript:
    return elementOf(as<Subscript>(Expression)->Object, "[]", In);
  case Kind::Cast:
    return resolve(as<Cast>(Expression)->Target->Type, In);
  case Kind::New:
    return pointerTo(resolve(as<New>(Expression)->Made->Type, In));
  case Kind::TypeId:
    return resolve(as<TypeId>(Expression)->Type, In);
  case Kind::Routine: {
    Type Closure;
    Closure.Lambda = as<Routine>(Expression);
    Closure.Members = In;
    return Closure;
  }
  default:
    return {};
  }
}

} // namespace cudalint::syntax
