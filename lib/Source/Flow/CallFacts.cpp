// What other units need to know of a call to find the function that it means.

#include "Flow/FunctionFlow.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/Support/DJB.h"

namespace cudalint {

using namespace syntax;

Call callOf(const Code &In, uint32_t At, Call::Kind How) {
  Call Made;
  Made.How = How;
  Made.Name = In.tokens()[At].Text;
  Made.Where = In.place(At);
  Made.NeedsUndefinedMacro = In.tokens()[At].NeedsUndefinedMacro;
  return Made;
}

std::string shapeOf(ArrayRef<const Variable *> Parameters) {
  std::string Shape;
  for (const Variable *Each : Parameters)
    Shape += Each->Type.IsReference ? 'r' : Each->Type.isPlain() ? 'v' : 'p';
  return Shape;
}

char typeCode(const Type &Passed) {
  return Passed.isKnown()
             ? char(llvm::djbHash(Passed.Spelling, !Passed.isPlain()) % 255 + 1)
             : 0;
}

StringRef lastWordOf(const WrittenType &Written) {
  return Written.Named ? Written.Named->Spelling : Written.Builtin;
}

std::string lambdaName(const Code &In, const Variable &Holder) {
  if (!as<Routine>(Holder.Initializer) ||
      Holder.Use == Variable::Role::Parameter ||
      Holder.Use == Variable::Role::Field)
    return {};
  // Other functions may have a lambda of the same name.
  return Holder.Spelling.str() + "@" + std::to_string(In.place(Holder).Begin);
}

static void describeReceiver(const Type &Object, Call &Made) {
  Made.How = Call::Kind::Member;
  Made.IsReceiverKnown = Object.isKnown();
  // A class that a missing header declares may be defined in another unit.
  if (Object.Record || (Object.Foreign && Object.Arguments.empty() &&
                        Object.Foreign->qualifier() != "std"))
    Made.ReceiverClasses = {Object.Spelling.str()};
}

/// A call of an object: of its `operator()`, or of the function it points to.
static void describeObjectCall(const Type &Object, Call &Made) {
  const WrittenType *Signature = Object.Callable;
  // `std::function<void(int)>`
  if (Object.Foreign && Object.Arguments.size() == 1)
    Signature = Object.Arguments.front().Of.Callable;
  Made.How = Call::Kind::Indirect;
  if (Signature) {
    Made.Shape = shapeOf(Signature->Parameters);
    Made.ReturnType = lastWordOf(*Signature);
  } else if (Object.Record || !Object.Arguments.empty()) {
    describeReceiver(Object, Made);
    Made.Name = "operator()";
  }
}

/// The namespace or the class that a qualified name leads into.
static void describeQualifier(const Code &In, const Name &Named, Call &Made) {
  const Name *Outer = Named.Qualifier;
  if (!Outer) {
    Made.Qualifier = Named.IsGlobal ? "::" : "";
  } else if (as<Alias>(Outer->Meant)) {
    describeReceiver(typeNamed(*Outer, In.frame()), Made);
  } else if (const Decl *Home =
                 as<Routine>(Named.Meant) ? Named.Meant->Owner->Of : nullptr;
             as<Namespace>(Home) && !Home->Spelling.empty()) {
    Made.Qualifier = Home->Spelling;
  } else {
    Made.Qualifier = Named.qualifier();
  }
}

static std::optional<Call> describeNamedCall(const Code &In,
                                             const Name &Named) {
  Call Made = callOf(In, Named.At);
  Made.Name = Named.Spelling;
  if (const auto *Object = as<Variable>(Named.Meant)) {
    if (std::string Lambda = lambdaName(In, *Object); !Lambda.empty()) {
      Made.Name = std::move(Lambda);
      return Made;
    }
    // A portability layer may give the runtime's functions other names.
    if (const auto *Meant =
            as<Name>(as<Unary>(Object->Initializer)
                         ? as<Unary>(Object->Initializer)->Operand
                         : Object->Initializer);
        Meant && !Meant->Meant && libraryOfFunction(Meant->Spelling) &&
        (Object->has(Constexpr) || Object->Type.IsConst ||
         Object->Type.IsReference)) {
      Made.Name = Meant->Spelling;
      return Made;
    }
    describeObjectCall(typeOf(&Named, In.frame()), Made);
    // What a parameter holds counts as called where it is passed.
    if (Object->Use == Variable::Role::Parameter &&
        Made.How == Call::Kind::Indirect && !Made.Shape)
      Made.How = Call::Kind::Callback;
    return Made;
  }
  bool Makes =
      !Named.Meant && isOneOf(Named.Spelling, {"make_unique", "make_shared"});
  if (!as<Alias>(Named.Meant) && !Makes) {
    describeQualifier(In, Named, Made);
    return Made;
  }
  Type Object = Makes ? typeOf(Named.Parent, In.frame()).element()
                      : typeNamed(Named, In.frame());
  Made.Name = Object.Spelling;
  return Object.Record || Object.Foreign ? std::optional(Made) : std::nullopt;
}

static Call describeMemberCall(const Code &In, const Member &Access) {
  const Name &Field = *Access.Field;
  Call Made = callOf(In, Field.At);
  Made.Name = Field.Spelling;
  Made.Qualifier = Field.qualifier();
  Type Object = typeOf(Access.Object, In.frame());
  if (Access.IsArrow)
    Object = Object.element();
  uint32_t Word = In.tokens()[Field.At].Word;
  Entity Found = findMember(Object, Word);
  // Whatever the object is, a name that only fields have is a field's.
  if (const Variable *Only =
          Object.isKnown() ? nullptr : Namesakes(In.tree(), Word).Object;
      Only && typeOf(*Only, In.frame()).Callable)
    Found = {Only, nullptr, In.frame()};
  if (const auto *Held = as<Variable>(Found.Meant))
    describeObjectCall(typeOf(*Held, Found.In), Made);
  else
    describeReceiver(Object, Made);
  return Made;
}

const Node *calledObject(const Node *Callee) {
  const auto *Access = as<Member>(Callee);
  const auto *Named = Access ? as<Name>(Access->Object) : nullptr;
  return Named && as<Variable>(Named->Meant) && !Access->IsArrow &&
                 Access->Field->Spelling == "operator()"
             ? Named
             : Callee;
}

/// Whether the call is all of a macro's argument, or comes from a macro's body.
static bool isLeftToMacro(const Code &In, const Invocation &Written,
                          const Call &Made) {
  if (!In.source().isFromMacro(In.tokens()[Written.Callee->At]) || !Made.Where)
    return false;
  StringRef Before = Made.Where.File->contents()
                         .take_front(Made.Where.Begin)
                         .rtrim(": \t\r\n");
  // A macro that is only another name for the function has no parenthesis.
  return In.source().isInMacroDefinition(
             In.tokens()[Written.Arguments->Tokens.Begin]) ||
         Before.ends_with("(") || Before.ends_with(",");
}

std::optional<Call> describeCall(Code &In, const Invocation &Written) {
  const Node *Callee = Written.Callee;
  while (as<Unary>(Callee) && as<Unary>(Callee)->Operator == "*")
    Callee = as<Unary>(Callee)->Operand;
  // A smart pointer's object is called, and not the pointer.
  if (Callee != Written.Callee && typeOf(Written.Callee, In.frame()).Record)
    Callee = Written.Callee;
  Callee = calledObject(Callee);
  std::optional<Call> Made;
  if (const auto *Named = as<Name>(Callee)) {
    Made = describeNamedCall(In, *Named);
  } else if (const auto *Access = as<Member>(Callee)) {
    Made = describeMemberCall(In, *Access);
  } else if (!as<Routine>(Callee)) {
    Made = callOf(In, Callee->Tokens.Begin + Callee->IsParenthesized);
    describeObjectCall(typeOf(Callee, In.frame()), *Made);
  }
  if (!Made)
    return Made;
  Made->IsDroppedOnPurpose = isLeftToMacro(In, Written, *Made);
  // A launch in a macro's body is judged there, as one with chevrons is.
  if (llvm::is_contained(launchFunctions(), Made->Name))
    for (const LaunchSite &Site : In.launches())
      if (Site.Whole == &Written && Site.Where.Begin != Made->Where.Begin) {
        Made->Where = In.spelling(Written.Callee->At);
        Made->IsDroppedOnPurpose = false;
      }
  // Only overloads need telling apart.
  const Name *Named = Written.name();
  if (Named && Namesakes(In.tree(), In.tokens()[Named->At].Word).AreSeveral)
    for (const Node *Each : Written.Arguments->Children)
      Made->ArgumentTypes += typeCode(typeOf(Each, In.frame()));
  return Made;
}

std::optional<Call> describeFunctor(const Code &In, const Node &Argument) {
  const auto *Made = as<Invocation>(&Argument);
  const auto *Id = as<TypeId>(&Argument);
  const Name *Named = Made ? as<Name>(Made->Callee)
                      : Id ? Id->Type.Named
                           : as<Name>(&Argument);
  if (!Named)
    return std::nullopt;
  const auto *Object = Made ? nullptr : as<Variable>(Named->Meant);
  const Name *OfClass = Object ? Object->Type.Named : Named;
  const auto *Record = OfClass ? as<Class>(OfClass->Meant) : nullptr;
  if (!Record || !Record->Members ||
      llvm::none_of(Record->Members->members(), [](const Decl *Each) {
        return Each->Spelling == "operator()" && !Each->has(Device);
      }))
    return std::nullopt;
  Call Run = callOf(In, Named->At, Call::Kind::Member);
  Run.Name = "operator()";
  Run.Arguments = NoIndex;
  Run.IsReceiverKnown = Run.MayBeDiscarded = true;
  Run.ReceiverClasses = {Record->Spelling.str()};
  return Run;
}

std::optional<Call> describeReference(const Code &In, const Name &Named) {
  const auto *Function = as<Routine>(Named.Meant);
  const auto *Holder = as<Variable>(Named.Meant);
  std::string Lambda = Holder ? lambdaName(In, *Holder) : "";
  bool IsFunction = !Lambda.empty() || (Function && !isDeviceCode(*Function));
  if (!Named.Meant && !Named.Qualifier && Named.Spelling.size() > 4 &&
      libraryOfFunction(Named.Spelling)) {
    // As the argument of an unknown macro, the name may just be a string.
    const auto *Taker = as<Invocation>(Named.Parent->Parent);
    const auto *Assigned = as<Binary>(Named.Parent);
    IsFunction = !(Taker && looksLikeMacro(Taker->foreignName())) &&
                 !(Assigned && Assigned->Left == &Named) &&
                 !as<Unparsed>(Named.Parent) &&
                 !Namesakes(In.tree(), In.tokens()[Named.At].Word).Exist;
  }
  if (!IsFunction)
    return std::nullopt;
  Call Made = callOf(In, Named.At, Call::Kind::AddressTaken);
  Made.Arguments = NoIndex;
  if (!Lambda.empty())
    Made.Name = std::move(Lambda);
  else if (!Named.Qualifier || !as<Alias>(Named.Qualifier->Meant))
    describeQualifier(In, Named, Made);
  return Made;
}

} // namespace cudalint
