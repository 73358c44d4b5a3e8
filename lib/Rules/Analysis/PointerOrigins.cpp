#include "Analysis/PointerOrigins.h"
#include "Analysis/Arguments.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringSwitch.h"

namespace cudalint {

using namespace syntax;

/// Of variables and functions that hand a pointer on.
static constexpr unsigned MaxHandovers = 12;
static constexpr Origin Unknown{Origin::Unknown};

const Node &PointerOrigins::subjectOf(const Node &Pointer) {
  const Node *Inner = withoutCasts(&Pointer);
  const auto *Call = as<Invocation>(Inner);
  if (Call && as<Member>(Call->Callee) && as<Member>(Call->Callee)->Object)
    return subjectOf(*as<Member>(Call->Callee)->Object);
  if (as<Unary>(Inner) || as<Subscript>(Inner) || as<Binary>(Inner))
    return subjectOf(*Inner->Children.front());
  return Call ? *Call->Callee : *Inner;
}

/// Whether the node is in no branch of its function, and after no return.
static bool isAlwaysReached(const Node &Within, const TokenList &Tokens) {
  const Node *Around = Within.Parent;
  for (; Around && !as<Routine>(Around); Around = Around->Parent)
    if (as<Switch>(Around) || as<Conditional>(Around) ||
        (as<If>(Around) && !as<If>(Around)->Test->contains(Within)))
      return false;
  return Around && !Tokens.mentions("return", {Around->At, Within.At});
}

/// Whether a test that does not look at \p Word leads to the node.
static bool isUnderOtherTest(const Node &Within, StringRef Word,
                             const TokenList &Tokens) {
  for (const If *Branch = enclosing<If>(Within); Branch;
       Branch = enclosing<If>(*Branch))
    if (!Branch->Test->contains(Within) &&
        llvm::any_of(
            Tokens.slice(Branch->Test->Tokens), [&](const Token &Each) {
              return Each.isIdentifier() && !Each.isAny({Word, "NULL"});
            }))
      return true;
  return false;
}

static bool hasUnseenMethod(const Scope &Members) {
  return llvm::any_of(Members.members(), [](const Decl *Each) {
    const auto *Method = as<Routine>(Each);
    return Method && !Method->IsConstructor && !Method->isDestructor() &&
           definitionOf(*Method).Definition.empty();
  });
}

/// Whether braces may fill the field, which then has no mention.
static bool mayBeSetUnseen(const Variable &Field, const TokenList &Tokens) {
  const Class *Owner = Field.owningClass();
  if (!Owner || llvm::any_of(Owner->Members->members(), [](const Decl *Each) {
        return as<Routine>(Each) && as<Routine>(Each)->IsConstructor;
      }))
    return false;
  return llvm::any_of(Tokens.find(Owner->Spelling), [&](uint32_t At) {
    uint32_t Next = At + 1 + Tokens[At + 1].isIdentifier();
    Next += Tokens[Next].is("=");
    return At != Owner->At && Tokens[Next].is("{") && !Tokens[Next + 1].is("}");
  });
}

Origin PointerOrigins::of(const Node *Pointer) {
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  Pointer = withoutCasts(Pointer);
  if (!Pointer || isNull(Pointer))
    return {};
  if (Depth > MaxHandovers)
    return Unknown;
  if (const auto *Items = as<List>(Pointer))
    return Items->size() <= 1 ? of((*Items)[0]) : Unknown;
  if (const auto *Made = as<syntax::New>(Pointer))
    return ofAllocation(*Made);
  if (const auto *Call = as<Invocation>(Pointer))
    return ofCall(*Call);
  if (const auto *Address = as<Unary>(Pointer))
    return Address->Operator == "&" ? ofAddress(Address->Operand) : Unknown;
  if (const auto *Sum = as<Binary>(Pointer))
    return Sum->Operator == "+" && !typeOf(Sum->Right, Empty).Pointers
               ? of(Sum->Left)
               : Unknown;

  if (const auto *Element = as<Subscript>(Pointer)) {
    const Variable *Pointers = variableOf(as<Name>(Element->Object), Empty);
    return Pointers ? ofElements(*Pointers) : Unknown;
  }

  Place Named = Place::of(Pointer, Empty);
  if (!Named.Root)
    return Unknown;
  if (!Named.Path.empty())
    return ofField(Named, *Pointer);
  const Variable &Object = *Named.Root;
  Type Held = typeOf(Object, Empty);
  bool IsParameter = Object.Use == Variable::Role::Parameter;
  if (Held.IsArray && !IsParameter)
    return ofStorage(Object);
  if ((!Held.Pointers && !Object.Type.isAuto()) || Object.Type.IsReference ||
      Object.IsElement ||
      Object.has(Extern | syntax::Device | syntax::Managed | Constant))
    return Unknown;
  // Another parameter may say which memory this one is in.
  if (IsParameter && !isAlwaysReached(*Pointer, In.tokens()))
    return Unknown;
  if (Object.Use == Variable::Role::Field &&
      (mayBeSetUnseen(Object, In.tokens()) ||
       (isUnderOtherTest(*Pointer, Object.Spelling, In.tokens()) &&
        hasUnseenMethod(*Object.Owner))))
    return Unknown;
  return ofVariable(Object);
}

/// A class may have its own `operator new`.
Origin PointerOrigins::ofAllocation(const syntax::New &Made) const {
  bool HasOwn =
      llvm::any_of(In.tree().declared("operator"), [](const Decl *Each) {
        return Each->Spelling.starts_with("operator new");
      });
  Type Object = resolve(Made.Made->Type, Empty);
  bool MayInherit = Object.Record ? !Object.Record->Bases.empty()
                                  : Object.Foreign && !sizeOf(Object);
  if (Made.Placement ||
      (!Object.Pointers && (MayInherit || (HasOwn && !sizeOf(Object)))))
    return Unknown;
  return {Origin::New, &Made};
}

Origin PointerOrigins::ofCall(const Invocation &Call) {
  if (isOneOf(Call.foreignName(), {"malloc", "calloc", "aligned_alloc"}))
    return Call.isInOtherNamespace() ? Unknown
                                     : Origin{Origin::Malloc, Call.Callee};
  SmallVector<Callee, 1> Callees = calleesOf(Call, Empty);
  if (const auto *Method = as<Member>(Call.Callee); Method && Callees.empty())
    return isOneOf(Method->Field->Spelling, {"data", "get"}) && !Method->IsArrow
               ? ofContainer(Method->Object)
               : Unknown;
  if (Callees.size() != 1 || !Callees.front().Function->body() ||
      Callees.front().Function->owningClass())
    return Unknown;
  Origin Found;
  walk(Callees.front().Function->body(), [&](const Node &Each) {
    if (const auto *Leap = as<Jump>(&Each))
      Found.add(of(Leap->Value));
    return !as<Routine>(&Each);
  });
  return Found;
}

static bool overloadsAddress(const Type &Object, const TokenList &Tokens) {
  uint32_t Word = Tokens.numberOf("operator");
  const Scope *Members = Object.isPlain() && Word != NoIndex
                             ? findMember(Object, Word).FoundIn
                             : nullptr;
  return Members && llvm::any_of(Members->named(Word), [](const Decl *Each) {
           return Each->Spelling == "operator&";
         });
}

Origin PointerOrigins::ofAddress(const Node *Object) {
  if (overloadsAddress(typeOf(Object, Empty), Empty.tree().Tokens))
    return Unknown;
  if (const auto *Element = as<Subscript>(Object))
    return typeOf(Element->Object, Empty).isPlain()
               ? ofContainer(Element->Object)
               : of(Element->Object);
  const auto *Named = as<Name>(Object);
  const auto *Whole = Named ? as<Variable>(Named->Meant) : nullptr;
  return Whole && Whole->isLocal() &&
                 (Whole->Type.Extents.empty() ||
                  Whole->Use == Variable::Role::Local)
             ? ofStorage(*Whole)
             : Unknown;
}

/// Of the bytes of a local variable, or of a global array. A field is wherever
/// its object is, and a macro may name a memory.
Origin PointerOrigins::ofStorage(const Variable &Object) const {
  if (Object.Type.IsReference || Object.owningClass() ||
      Object.has(Extern | syntax::Device | Shared | syntax::Managed | Constant |
                 UnknownMacro))
    return Unknown;
  return {Origin::Storage, &Object};
}

/// A container with an allocator or a deleter of its own may hold any memory.
Origin PointerOrigins::ofContainer(const Node *Container) {
  const auto *Access = as<Member>(Container);
  const Name *Named = Access ? Access->Field : as<Name>(Container);
  const auto *Object =
      Named ? as<Variable>(resolve(*Named, Empty).Meant) : nullptr;
  Type Held = Object ? typeOf(*Object, Empty) : Type();
  if (!Held.Foreign || !Held.isPlain() ||
      !isOneOf(Held.Foreign->qualifier(), {"", "std", "thrust"}))
    return Unknown;
  if (isOneOf(Held.Spelling, {"vector", "host_vector"}) &&
      Held.Arguments.size() == 1)
    return {Origin::Storage, Object};
  if (Held.Spelling == "array" && !Access && Object->isLocal())
    return ofStorage(*Object);
  if (!Held.Spelling.ends_with("_ptr") || Held.Arguments.size() != 1 ||
      Object->Use != Variable::Role::Local ||
      llvm::any_of(mentionsOf(*Object, Empty), [&](const Name *Each) {
        Use Mention = classify(*Each, Empty);
        return Mention.How != Use::Kind::Read &&
               !(Mention.Taker && Mention.Taker->name() &&
                 Mention.Taker->name()->Spelling == "get");
      }))
    return Unknown;
  const auto *Maker = as<Invocation>(Object->Initializer);
  if (Maker && Maker->foreignName().starts_with("make_"))
    return Held.element().Record ? Unknown : Origin{Origin::Storage, Object};
  return of(Object->Initializer).isFrom(Origin::New)
             ? Origin{Origin::Storage, Object}
             : Unknown;
}

/// What one mention of a pointer may give to it.
Origin PointerOrigins::ofUse(const Use &Mention) {
  StringRef Taker = Mention.Taker ? Mention.Taker->foreignName() : "";
  switch (Mention.How) {
  case Use::Kind::Read:
  case Use::Kind::Updated:
    return {};
  case Use::Kind::Assigned:
    return of(Mention.Value);
  case Use::Kind::Passed:
    return Taker.contains_insensitive("swap") ||
                   isOneOf(Taker, {"exchange", "tie"}) ||
                   Taker.contains_insensitive("alloc")
               ? Unknown
               : Origin();
  case Use::Kind::Exposed:
    return {llvm::StringSwitch<unsigned>(Taker)
                .Cases({"cudaMalloc", "cudaMallocAsync", "cudaMallocPitch",
                        "cudaMallocFromPoolAsync"},
                       Origin::Device)
                .Case("cudaMallocManaged", Origin::Managed)
                .Cases({"cudaMallocHost", "cudaHostAlloc", "cuMemAllocHost",
                        "cuMemHostAlloc"},
                       Origin::Pinned)
                .Case("posix_memalign", Origin::Malloc)
                .Default(Origin::Unknown),
            Mention.Taker ? Mention.Taker->Callee : nullptr};
  }
  llvm_unreachable("unknown use");
}

/// Of all the pointers in a local array.
Origin PointerOrigins::ofElements(const Variable &Pointers) {
  if (Pointers.Type.Extents.size() != 1 || Pointers.Type.Pointers != 1 ||
      Pointers.Use != Variable::Role::Local)
    return Unknown;
  if (auto [Entry, IsNew] = Known.try_emplace(&Pointers, Unknown); !IsNew)
    return Entry->second;
  Origin Found;
  if (Pointers.Initializer)
    for (const Node *Each : Pointers.Initializer->Children)
      Found.add(of(Each));
  for (const Name *Each : mentionsOf(Pointers, Empty)) {
    const auto *Element = as<Subscript>(Each->Parent);
    if (!Element)
      Found.add(Unknown);
    else if (Use Mention = classify(*Element, Empty); Mention.Path.empty())
      Found.add(ofUse(Mention));
  }
  return Known[&Pointers] = Found;
}

Origin PointerOrigins::ofArguments(const Variable &Parameter) {
  const auto *Function = as<Routine>(Parameter.Owner->Of);
  if (!Function || Function->IsLambda || (specifiersOf(*Function) & Virtual))
    return Unknown;
  Origin Found;
  bool IsCalled = false;
  for (const Name *Each : In.tree().namesOf(Function->Spelling)) {
    const Invocation *Call = invocationOf(*Each);
    if (Each->isDeclared() || as<Variable>(Each->Meant))
      continue;
    SmallVector<Callee, 1> Callees =
        Call ? calleesOf(*Call, Empty) : SmallVector<Callee, 1>();
    if (Callees.size() != 1)
      return Unknown;
    if (Callees.front().Function == Function)
      Found.add(of((*Call->Arguments)[Parameter.Position]));
    IsCalled |= Callees.front().Function == Function;
  }
  return IsCalled ? Found : Unknown;
}

/// Another object's field holds nothing but what this one may be given too.
static bool isSameField(const Node *Value, const Variable &Field,
                        const Frame &In) {
  return as<Member>(Value) && variableOf(Value, In) == &Field;
}

/// For a global or a field: of any object, and anywhere in the unit.
Origin PointerOrigins::ofVariable(const Variable &Pointer) {
  if (auto [Entry, IsNew] = Known.try_emplace(&Pointer, Unknown); !IsNew)
    return Entry->second;
  Origin Found = Pointer.Use == Variable::Role::Parameter
                     ? ofArguments(Pointer)
                     : of(Pointer.Initializer);
  // A member of an unknown type may only be a namesake, and shows nothing
  // alone.
  Origin Doubtful;
  for (const Name *Each : mentionsOf(Pointer, Empty)) {
    Origin &Into =
        Each->isMember() && !resolve(*Each, Empty).Meant ? Doubtful : Found;
    if (const Invocation *Listed = invocationOf(*Each)) {
      if (!isSameField((*Listed->Arguments)[0], Pointer, Empty))
        Into.add(of(Listed->Arguments));
    } else if (Use Mention = classify(*Each, Empty);
               Mention.Path.empty() &&
               !isSameField(Mention.Value, Pointer, Empty)) {
      Into.add(ofUse(Mention));
    }
  }
  if (Doubtful.Allocators)
    Found.add(Found.Allocators ? Doubtful : Unknown);
  return Known[&Pointer] = Found;
}

/// Another object's field of the same name may be in the other memory, so this
/// goes by what the function itself has just given to the same path.
Origin PointerOrigins::ofField(const Place &Field, const Node &Reader) {
  const Routine *Function = enclosing<Routine>(Reader);
  SmallVector<const Name *> Mentions = mentionsOf(*Field.Root, Empty);
  for (const Name *Each : llvm::reverse(Mentions)) {
    if (Each->At >= Reader.Tokens.Begin || !Function ||
        !Function->contains(*Each))
      continue;
    Use Mention = classify(*Each, Empty);
    if (!llvm::equal(Mention.Path,
                     ArrayRef(Field.Path).take_front(Mention.Path.size())))
      continue;
    // Whoever gets the whole object may change the field.
    if (Mention.Path.size() < Field.Path.size())
      break;
    if (Origin Given = ofUse(Mention); Given.Allocators || Mention.Value)
      return alwaysPrecedes(*Mention.Whole, Reader) ? Given : Unknown;
  }
  return Unknown;
}

} // namespace cudalint
