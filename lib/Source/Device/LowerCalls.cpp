// Which function a call means. One with a body is run in place.

#include "Device/LibraryCalls.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace cudalint {

using namespace clang;
using ValueId = Kernel::ValueId;
using Step = Kernel::Step;

static constexpr unsigned MaxCallDepth = 32;

std::string spellingOf(QualType Type) {
  Type = Type.getNonReferenceType().getCanonicalType().getUnqualifiedType();
  if (const TagDecl *Named = Type->getAsTagDecl())
    return Named->getNameAsString();
  return Type->isBuiltinType() && !Type->isDependentType() ? Type.getAsString()
                                                           : "";
}

static void bindValues(Lowering &L, const TemplateParameterList *Parameters,
                       ArrayRef<TemplateArgument> Arguments) {
  for (auto [Parameter, Argument] : llvm::zip(*Parameters, Arguments)) {
    if (Argument.getKind() == TemplateArgument::Integral)
      L.Bound[Parameter] = L.Build.constant(
          Argument.getAsIntegral().extOrTrunc(64).getSExtValue(),
          L.widthOf(Argument.getIntegralType()));
    else if (Argument.getKind() == TemplateArgument::Expression && L.Current) {
      ValueId Value = lowerValue(L, Argument.getAsExpr());
      L.Bound[Parameter] = Value;
    }
  }
}

/// Another call's arguments must not stay bound to a template's parameters.
static void unbindValues(Lowering &L, const FunctionDecl &Pattern) {
  auto Unbind = [&](const TemplateParameterList *Parameters) {
    for (const NamedDecl *Each :
         Parameters ? Parameters->asArray() : ArrayRef<const NamedDecl *>())
      L.Bound.erase(Each);
  };
  Unbind(Pattern.getDescribedTemplateParams());
  const auto *Class = dyn_cast<CXXRecordDecl>(Pattern.getDeclContext());
  if (Class && !(L.Current && L.Current->Function->getDeclContext() == Class))
    Unbind(Class->getDescribedTemplateParams());
}

const FunctionDecl *definitionToRun(Lowering &L, const FunctionDecl &Function) {
  const FunctionDecl *Defined = nullptr;
  if (Function.hasBody(Defined) && Defined->getBody())
    return Defined;
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  if (!Pattern || !Pattern->hasBody(Defined) || !Defined->getBody())
    return nullptr;
  unbindValues(L, *Defined);
  if (const TemplateArgumentList *Arguments =
          Function.getTemplateSpecializationArgs();
      Arguments && Defined->getDescribedTemplateParams())
    bindValues(L, Defined->getDescribedTemplateParams(), Arguments->asArray());
  return Defined;
}

/// The one function that a name which Clang has not resolved can mean. Of the
/// prelude's overloads, any will do.
static const FunctionDecl *
soleCandidate(Lowering &L, const OverloadExpr &Overloads, size_t Arguments) {
  const FunctionDecl *Found = nullptr;
  for (const NamedDecl *Each : Overloads.decls()) {
    const FunctionDecl *Function = Each->getUnderlyingDecl()->getAsFunction();
    if (!Function || Arguments < Function->getMinRequiredArguments() ||
        (Arguments > Function->getNumParams() && !Function->isVariadic() &&
         llvm::none_of(Function->parameters(),
                       std::mem_fn(&ParmVarDecl::isParameterPack))))
      continue;
    if (Found && (!L.Input.isBuiltin(*Found) || !L.Input.isBuiltin(*Function)))
      return nullptr;
    Found = Function;
  }
  // A specialisation may do something else.
  const FunctionTemplateDecl *Template =
      Found ? Found->getDescribedFunctionTemplate() : nullptr;
  if (Template &&
      llvm::any_of(Template->specializations(), [](const FunctionDecl *Each) {
        return Each->getTemplateSpecializationKind() ==
               TSK_ExplicitSpecialization;
      }))
    return nullptr;
  return Found;
}

static CallParts partsOf(Lowering &L, const Expr &Whole) {
  CallParts Parts;
  const auto *Call = dyn_cast<CallExpr>(&Whole);
  const Expr *Called = Call ? Call->getCallee() : nullptr;
  if (Call) {
    llvm::append_range(Parts.Arguments, Call->arguments());
    Parts.Callee = Call->getDirectCallee();
  } else {
    L.noteError(Whole.getBeginLoc());
    llvm::append_range(Parts.Arguments,
                       cast<RecoveryExpr>(Whole).subExpressions());
    if (!Parts.Arguments.empty() &&
        isa<OverloadExpr>(Parts.Arguments.front())) {
      Called = Parts.Arguments.front();
      Parts.Arguments.erase(Parts.Arguments.begin());
    }
  }
  Parts.Where = Whole.getBeginLoc();
  if (!Called)
    return Parts;
  Called = Called->IgnoreParenImpCasts();
  Parts.Where = Called->getExprLoc();
  if (const auto *Overloads = dyn_cast<OverloadExpr>(Called)) {
    Parts.Where = Overloads->getNameLoc();
    Parts.Explicit = Overloads->template_arguments();
    if (!isa<CXXOperatorCallExpr>(Whole))
      Parts.Callee = soleCandidate(L, *Overloads, Parts.Arguments.size());
    const auto *Method = dyn_cast<UnresolvedMemberExpr>(Called);
    if (Method && Method->isImplicitAccess())
      Parts.This = L.Current->This;
    else if (Method)
      Parts.This = Method->isArrow() ? lowerValue(L, Method->getBase())
                                     : lowerAddress(L, Method->getBase());
  } else if (const auto *Method = dyn_cast<MemberExpr>(Called)) {
    Parts.Object = Method->isArrow() ? nullptr : Method->getBase();
    Parts.This = Method->isArrow() ? lowerValue(L, Method->getBase())
                                   : lowerAddress(L, Method->getBase());
  } else if (const auto *Named = dyn_cast<DeclRefExpr>(Called);
             Named && Parts.Callee) {
    Parts.Where = Named->getLocation();
  } else {
    Parts.This = lowerAddress(L, Called);
  }
  if (isa<CXXOperatorCallExpr>(Whole) &&
      llvm::isa_and_present<CXXMethodDecl>(Parts.Callee)) {
    Parts.Where = Whole.getBeginLoc();
    Parts.Object = Parts.Arguments.front();
    Parts.This = lowerAddress(L, Parts.Object);
    Parts.Arguments.erase(Parts.Arguments.begin());
  }
  return Parts;
}

static void bindParameters(Lowering &L, const FunctionDecl &Function,
                           const CallParts &Parts) {
  // An argument may call the same function, so none is bound before all are
  // read.
  SmallVector<ValueId> Addresses;
  for (auto [Index, Parameter] : llvm::enumerate(Function.parameters())) {
    const Expr *Given =
        Index < Parts.Arguments.size() && !Parameter->isParameterPack()
            ? Parts.Arguments[Index]
            : nullptr;
    if (Parameter->getType()->isReferenceType()) {
      Addresses.push_back(lowerAddress(L, Given));
      continue;
    }
    Addresses.push_back(temporary(L));
    lowerInitializer(L, Addresses.back(), Parameter->getType(), Given);
  }
  for (auto [Parameter, Address] : llvm::zip(Function.parameters(), Addresses))
    L.Bound[Parameter] = Address;
  if (const TemplateParameterList *Head = Function.getDescribedTemplateParams();
      Head && Parts.Callee->isDependentContext()) {
    unbindValues(L, Function);
    bindValues(L, Head,
               llvm::map_to_vector(Parts.Explicit,
                                   [](const TemplateArgumentLoc &Each) {
                                     return Each.getArgument();
                                   }));
  }
}

static void initializeMembers(Lowering &L,
                              const CXXConstructorDecl &Constructor) {
  ValueId This = L.Current->This;
  for (const CXXCtorInitializer *Each : Constructor.inits()) {
    const Expr *Value = Each->getInit();
    const FieldDecl *Field = Each->getMember();
    ValueId Part =
        Field ? addressOfField(L, This, *Field)
        : Each->isBaseInitializer()
            ? addressOfBase(L, This, Constructor.getParent(),
                            Each->getBaseClass()->getAsCXXRecordDecl())
        : Each->isDelegatingInitializer()
            ? This
            : L.Build.advance(This, Kernel::Unknown);
    if (Field && Field->getType()->isReferenceType())
      bindReference(L, Part, Value);
    else if (Value)
      lowerInitializer(L, Part, Field ? Field->getType() : Value->getType(),
                       Value);
  }
}

static ValueId runInPlace(Lowering &L, const FunctionDecl &Function,
                          const CallParts &Parts) {
  KernelBuilder &Build = L.Build;
  Step Helper = L.step(Step::Kind::Helper, Parts.Where);
  Lowering::Activation Own{&Function, L.Current, Parts.This};
  Own.Site = L.Input.tokenAt(Parts.Where);
  Own.Site = Own.Site == NoIndex ? L.Current->Site : Own.Site;
  Own.Path = Build.constant(1, Width::boolean());
  Lowering::Closure Captured;
  if (auto Made =
          L.Closures.find(dyn_cast<CXXRecordDecl>(Function.getDeclContext()));
      Made != L.Closures.end()) {
    Captured = Made->second;
    Own.This = Captured.This;
  }
  auto SwapCaptures = [&] {
    for (auto &[Variable, Address] : Captured.Captures)
      std::swap(L.Bound[Variable], Address);
  };
  if (isAggregate(Function.getReturnType()))
    Own.Result = temporary(L);
  bindParameters(L, Function, Parts);

  size_t FirstLocal = Build.Result.Memories.size();
  llvm::SaveAndRestore Inside(L.Current, &Own);
  SwapCaptures();
  takeOperatorsAsBuiltIn(Function);
  Helper.Body = Build.collect([&] {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
      initializeMembers(L, *Constructor);
    lowerStatement(L, Function.getBody());
  });
  SwapCaptures();
  ValueId Result = join(Build, Own.Exits);
  Build.Now.IsReachable = true;
  Build.release(FirstLocal);
  if (!Helper.Body.empty() && Helper.Body.back().Does == Step::Kind::Return)
    Helper.Body.pop_back();
  Helper.Name = Function.getNameAsString();
  Helper.Other = L.Input.In.place(L.Input.tokenAt(Function.getLocation()));
  if (!Helper.Body.empty())
    Build.add(std::move(Helper));
  return Result;
}

static ValueId call(Lowering &L, const CallParts &Parts) {
  const FunctionDecl *Callee = Parts.Callee;
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
  const FunctionDecl *Defined = Callee && !(Method && Method->isVirtual())
                                    ? definitionToRun(L, *Callee)
                                    : nullptr;
  unsigned Depth = 0;
  for (const Lowering::Activation *Each = L.Current; Each && Defined;
       Each = Each->Caller)
    if (Each->Function == Defined || ++Depth > MaxCallDepth)
      Defined = nullptr;
  if (!L.Build.Now.IsReachable)
    return Kernel::Unknown;
  // The prelude's friends have a body only because C++ wants one.
  if (Defined &&
      !(L.Input.isBuiltin(*Defined) && Defined->getFriendObjectKind()))
    return runInPlace(L, *Defined, Parts);
  if (Callee && (L.Input.isBuiltin(*Callee) || Callee->isImplicit() ||
                 Callee->isDefaulted()))
    return callLibrary(L, Parts);
  passAway(L, Parts);
  L.addUnknown(Parts.Where);
  return Kernel::Unknown;
}

ValueId lowerCall(Lowering &L, const Expr &Whole) {
  CallParts Parts = partsOf(L, Whole);
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Parts.Callee);
  if (Method && Method->isTrivial() && Parts.Arguments.size() == 1 &&
      (Method->isCopyAssignmentOperator() ||
       Method->isMoveAssignmentOperator())) {
    write(L, Parts.This, Whole.getType(),
          lowerValue(L, Parts.Arguments.front()), Parts.Where);
    return Parts.This;
  }
  ValueId Result = call(L, Parts);
  // In a template, a reference that is returned is taken as a value.
  if (Whole.isTypeDependent() && Parts.Callee &&
      Parts.Callee->getReturnType()->isReferenceType())
    return read(L, Result, Whole);
  return Result;
}

void lowerConstruction(Lowering &L, ValueId Address,
                       const CXXConstructExpr &Construction) {
  const CXXConstructorDecl &Constructor = *Construction.getConstructor();
  if (Constructor.isTrivial() && Construction.getNumArgs() == 1)
    L.Build.copy(Address, lowerValue(L, Construction.getArg(0)),
                 L.sizeOf(Construction.getType()));
  else if (Constructor.isInheritingConstructor())
    call(L,
         {Constructor.getInheritedConstructor().getConstructor(),
          Construction.getLocation(), L.Build.advance(Address, Kernel::Unknown),
          llvm::to_vector_of<const Expr *>(Construction.arguments())});
  else if (!Constructor.isTrivial())
    call(L, {&Constructor, Construction.getLocation(),
             Construction.getType()->isArrayType()
                 ? L.Build.advance(Address, Kernel::Unknown)
                 : Address,
             llvm::to_vector_of<const Expr *>(Construction.arguments())});
}

ValueId lowerLambda(Lowering &L, const LambdaExpr &Lambda) {
  Lowering::Closure Made{L.Current->This};
  for (const LambdaCapture &Each : Lambda.captures()) {
    if (!Each.capturesVariable())
      continue;
    const ValueDecl *Variable = Each.getCapturedVar();
    if (Variable->isInitCapture())
      lowerVariable(L, *cast<VarDecl>(Variable));
    ValueId Address = L.Bound.lookup(Variable);
    QualType Type = Variable->getType().getNonReferenceType();
    if (Each.getCaptureKind() == LCK_ByRef) {
      Made.Captures.push_back({Variable, Address});
      // Whoever gets the lambda may change it.
      if (!Type.isConstQualified())
        L.Build.escape(Address);
    } else if (L.Build.isPrivate(Address)) {
      ValueId Copy = temporary(L);
      Made.Captures.push_back({Variable, Copy});
      L.Build.copy(Copy, Address, L.sizeOf(Type) ? L.sizeOf(Type) : UINT32_MAX);
      // A loop does not look for changes to a copy.
      if (Lambda.isMutable())
        L.Build.forget(Copy);
    }
  }
  L.Closures[Lambda.getLambdaClass()] = std::move(Made);
  return temporary(L);
}

void lowerDestruction(Lowering &L, ValueId Address, const CXXRecordDecl *Class,
                      SourceLocation Where) {
  if (!Class || !Class->hasDefinition() || Class->hasTrivialDestructor() ||
      L.isExhausted())
    return;
  if (const CXXDestructorDecl *Destructor = Class->getDestructor();
      Destructor && Destructor->isUserProvided() &&
      definitionToRun(L, *Destructor))
    call(L, {Destructor, Where, Address});
  if (Class->isUnion() || Class->isInvalidDecl())
    return;
  auto Fields = llvm::to_vector(Class->fields());
  for (const FieldDecl *Field : llvm::reverse(Fields))
    lowerDestruction(L, addressOfField(L, Address, *Field),
                     Field->getType()->getAsCXXRecordDecl(), Where);
  for (const CXXBaseSpecifier &Each : llvm::reverse(Class->bases())) {
    const CXXRecordDecl *Base = Each.getType()->getAsCXXRecordDecl();
    lowerDestruction(L, addressOfBase(L, Address, Class, Base), Base, Where);
  }
}

} // namespace cudalint
