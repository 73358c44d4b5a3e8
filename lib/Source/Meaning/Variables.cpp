#include "cudalint/Source/Variables.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Source/Calls.h"

namespace cudalint::syntax {

static bool isThis(const Node *Expression) {
  return as<Literal>(Expression) && as<Literal>(Expression)->Text == "this";
}

Place Place::of(const Node *Expression, const Frame &In) {
  Place Result;
  const Member *Access = nullptr;
  for (; (Access = as<Member>(Expression)) && !isThis(Access->Object);
       Expression = Access->Object)
    Result.Path.insert(Result.Path.begin(), Access->Field->Spelling);
  if (const Name *Named = Access ? Access->Field : as<Name>(Expression))
    Result.Root = as<Variable>(resolve(*Named, In).Meant);
  return Result;
}

/// The tokens in which a local variable is in scope.
static Range reachOf(const Variable &Local) {
  const Node *Around = Local.Parent;
  while (Around && Around->Parent && !as<Block>(Around) && !as<Routine>(Around))
    Around = Around->Parent;
  return {Local.At + 1, Around ? Around->Tokens.End : Local.At};
}

SmallVector<const Name *> mentionsOf(const Variable &Object, const Frame &In) {
  SmallVector<const Name *> Found;
  if (Object.Word == NoIndex)
    return Found;
  bool IsField = Object.Use == Variable::Role::Field;
  for (const Name *Each : In.tree().namesOf(
           Object.Spelling,
           Object.isLocal() ? reachOf(Object) : Range{0, NoIndex})) {
    if (Each->isDeclared())
      continue;
    const Decl *Meant = Each->Meant;
    if (IsField && Each->isMember()) {
      const Decl *Resolved = resolve(*Each, In).Meant;
      Meant = Resolved ? Resolved : &Object;
    }
    // A global may be declared more than once.
    if (Meant == &Object || (as<Variable>(Meant) && !Object.isLocal() &&
                             Meant->Owner == Object.Owner))
      Found.push_back(Each);
  }
  return Found;
}

/// Whether a function that the project does not declare is known to leave its
/// arguments alone.
static bool takesValues(const Invocation &Call, const Frame &In) {
  StringRef Function = Call.foreignName();
  return libraryOfFunction(Function) || Function.ends_with("printf") ||
         isOneOf(Function,
                 {"dim3", "min", "max", "MIN", "MAX", "ceil", "assert",
                  "malloc", "calloc", "free", "memcpy", "memset"}) ||
         (!Function.empty() && zeroOf(typeNamed(*as<Name>(Call.Callee), In)));
}

static bool isWritableReference(const Variable &Holder) {
  return Holder.Type.IsReference && !Holder.Type.IsConst;
}

static Use::Kind passing(const Invocation &Call, size_t Position,
                         const Frame &In) {
  SmallVector<Callee, 1> Callees = calleesOf(Call, In);
  if (Callees.empty())
    return takesValues(Call, In) ? Use::Kind::Read : Use::Kind::Passed;
  for (const Callee &Each : Callees) {
    ArrayRef<const Variable *> Parameters = Each.Function->Parameters;
    if (!Parameters.empty() &&
        isWritableReference(
            *Parameters[std::min(Position, Parameters.size() - 1)]))
      return Use::Kind::Exposed;
  }
  return Use::Kind::Read;
}

/// The call that \p Value is an argument of, with or without casts; or null.
static const Invocation *takerOf(const Node *Value) {
  while (as<Cast>(Value->Parent))
    Value = Value->Parent;
  return as<List>(Value->Parent) ? as<Invocation>(Value->Parent->Parent)
                                 : nullptr;
}

static void classifyItem(const List &Items, const Frame &In, Use &Result) {
  Result.Taker = as<Invocation>(Items.Parent);
  if (Result.Taker) {
    Result.How = passing(
        *Result.Taker,
        llvm::find(Items.Children, Result.Whole) - Items.Children.begin(), In);
  } else if (const auto *Made = as<Variable>(Items.Parent)) {
    // A constructor of the project's may keep a reference.
    Type Holder = typeOf(*Made, In);
    if (isWritableReference(*Made) || (Holder.Record && Holder.isPlain()))
      Result.How = Use::Kind::Passed;
  }
}

static Use classifyObject(const Node &Object, const Frame &In) {
  Use Result{.Whole = &Object};
  const Node *Above = Result.Whole->Parent;
  for (; as<Member>(Above); Above = Above->Parent) {
    const Name &Field = *as<Member>(Above)->Field;
    if (const Invocation *Method = invocationOf(Field)) {
      Result.How =
          as<Member>(Above)->IsArrow ? Use::Kind::Read : Use::Kind::Exposed;
      Result.Taker = Method;
      return Result;
    }
    Result.Path.push_back(Field.Spelling);
    Result.Whole = Above;
  }
  if (const auto *Joined = as<Binary>(Above)) {
    if (Joined->Left == Result.Whole && Joined->Operator == "=") {
      Result.How = Use::Kind::Assigned;
      Result.Value = Joined->Right;
    } else if (Joined->Left == Result.Whole
                   ? Joined->IsAssignment
                   : Joined->Operator == ">>" && !numberOf(Joined->Left, In) &&
                         !zeroOf(typeOf(Joined->Left, In))) {
      Result.How = Use::Kind::Updated;
    }
  } else if (const auto *Applied = as<Unary>(Above)) {
    if (Applied->Operator == "++" || Applied->Operator == "--")
      Result.How = Use::Kind::Updated;
    if (Applied->Operator == "&") {
      Result.How = Use::Kind::Exposed;
      Result.Taker = takerOf(Applied);
    }
  } else if (const auto *Items = as<List>(Above)) {
    classifyItem(*Items, In, Result);
  } else if (as<Unparsed>(Above) ||
             (as<Variable>(Above) &&
              isWritableReference(*as<Variable>(Above))) ||
             (as<Cast>(Above) && as<Cast>(Above)->Target->Type.IsReference)) {
    Result.How = Use::Kind::Exposed;
  }
  return Result;
}

Use classify(const Name &Mention, const Frame &In) {
  return classifyObject(Mention.isMember() ? *Mention.Parent : Mention, In);
}

Use classify(const Subscript &Element, const Frame &In) {
  return classifyObject(Element, In);
}

bool isNeverChanged(const Variable &Object, const Frame &In) {
  if (Object.Type.IsConst && Object.Use != Variable::Role::Field)
    return true;
  return Object.isLocal() &&
         llvm::all_of(mentionsOf(Object, In), [&](const Name *Each) {
           return classify(*Each, In).How == Use::Kind::Read;
         });
}

bool alwaysPrecedes(const Node &First, const Node &Second) {
  const Node *Inner = &First;
  for (const Node *Around = First.Parent; Around;
       Inner = std::exchange(Around, Around->Parent)) {
    if (Around->contains(Second)) {
      // A label between them may be jumped to.
      return Inner->Tokens.End <= Second.At &&
             (!as<If>(Around) || Inner != as<If>(Around)->Then) &&
             llvm::none_of(Around->Children, [&](const Node *Each) {
               return as<Label>(Each) && First.At < Each->At &&
                      Each->At < Second.At;
             });
    }
    const auto *Repeated = as<Loop>(Around);
    const auto *Branch = as<If>(Around);
    const auto *Joined = as<Binary>(Around);
    if (as<Routine>(Around) || as<Switch>(Around) || as<Try>(Around) ||
        as<Conditional>(Around) || (Branch && Inner != Branch->Test) ||
        (Repeated && !Repeated->TestsLast) ||
        (Joined && Joined->isLogical() && Inner == Joined->Right) ||
        (as<Evaluation>(Around) && Inner == as<Evaluation>(Around)->Owned))
      return false;
  }
  return false;
}

} // namespace cudalint::syntax
