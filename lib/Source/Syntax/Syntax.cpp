#include "cudalint/Core/Strings.h"
#include "cudalint/Source/SyntaxTree.h"

namespace cudalint::syntax {

void walk(const Node *Root, function_ref<bool(const Node &)> Visit) {
  SmallVector<const Node *, 32> Pending;
  if (Root)
    Pending.push_back(Root);
  while (!Pending.empty())
    if (const Node *Next = Pending.pop_back_val(); Visit(*Next))
      for (const Node *Child : llvm::reverse(Next->Children))
        Pending.push_back(Child);
}

StringRef Name::qualifier() const {
  const Name *Last = Qualifier;
  while (Last && as<Namespace>(Last->Meant) &&
         as<Namespace>(Last->Meant)->Aliased)
    Last = as<Namespace>(Last->Meant)->Aliased;
  return Last ? Last->Spelling : "";
}

bool Name::isDeclared() const {
  return as<Decl>(Parent) && as<Decl>(Parent)->Written == this;
}

bool Name::isMember() const {
  return as<Member>(Parent) && as<Member>(Parent)->Field == this;
}

bool Unary::isUnevaluated() const {
  return Operator.size() > 2 &&
         !isOneOf(Operator, {"...", "delete", "throw", "co_await", "co_yield"});
}

bool List::expandsPack() const {
  return llvm::any_of(Children, [](const Node *Item) {
    return as<Unary>(Item) && as<Unary>(Item)->Operator == "...";
  });
}

const Name *Invocation::name() const {
  const auto *Method = as<Member>(Callee);
  return Method ? Method->Field : as<Name>(Callee);
}

StringRef Invocation::foreignName() const {
  const auto *Called = as<Name>(Callee);
  return Called && !Called->Meant ? Called->Spelling : "";
}

bool Invocation::isInOtherNamespace() const {
  const Name *Space = name() ? name()->Qualifier : nullptr;
  return Space && (Space->Qualifier || name()->qualifier() != "std");
}

const Node *withoutCasts(const Node *Expression) {
  while (const auto *Converted = as<Cast>(Expression))
    Expression = Converted->Operand;
  return Expression;
}

const Invocation *invocationOf(const Name &Callee) {
  const Node *Whole = Callee.isMember() ? Callee.Parent : &Callee;
  const auto *Made = as<Invocation>(Whole->Parent);
  return Made && Made->Callee == Whole ? Made : nullptr;
}

bool isEvaluated(const Node &Expression) {
  for (const Node *Inner = &Expression; Inner->Parent; Inner = Inner->Parent) {
    const Node *Around = Inner->Parent;
    // What a declaration holds besides its declarators is their type.
    if ((as<Unary>(Around) && as<Unary>(Around)->isUnevaluated()) ||
        as<TypeId>(Around) || (as<Declaration>(Around) && !as<Decl>(Inner)))
      return as<New>(Around->Parent);
  }
  return true;
}

bool isNull(const Node *Expression) {
  if (const auto *Named = as<Name>(Expression))
    return Named->Spelling == "NULL" || Named->Spelling == "nullptr";
  const auto *Value = as<Literal>(Expression);
  return Value && isOneOf(Value->Text, {"0", "0L", "nullptr"});
}

bool Decl::isTemplated() const {
  if (Template && !Template->members().empty())
    return true;
  for (const Scope *Each = Owner; Each; Each = Each->Parent)
    if (Each->Is == Scope::Kind::Template && !Each->members().empty())
      return true;
  return false;
}

const Class *Decl::owningClass() const {
  return Owner ? as<Class>(Owner->Of) : nullptr;
}

const Class *Class::definition() const {
  if (Members) {
    // It counts as a lookup, since another unit may lack the definition.
    (void)Members->members();
    return this;
  }
  for (const Decl *Each :
       Written &&Owner ? Owner->named(Word) : ArrayRef<const Decl *>())
    if (as<Class>(Each) && as<Class>(Each)->Members && !Each->specialization())
      return as<Class>(Each)->definition();
  return nullptr;
}

const Node *Routine::body() const {
  if (Reader)
    Reader->readBody(*this);
  return Body;
}

ArrayRef<const Invocation *> Routine::initializers() const {
  body();
  return Initializers;
}

StringRef Routine::className() const {
  if (const Class *Record = owningClass())
    return Record->Spelling;
  const Name *Before = Written ? Written->Qualifier : nullptr;
  return Before && !as<Namespace>(Before->Meant) ? Before->Spelling : "";
}

const Routine *enclosingFunction(const Node &From) {
  const Routine *Found = enclosing<Routine>(From);
  while (Found && Found->IsLambda)
    Found = enclosing<Routine>(*Found);
  return Found;
}

} // namespace cudalint::syntax
