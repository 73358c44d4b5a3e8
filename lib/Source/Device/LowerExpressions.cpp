#include "Device/Lowering.h"
#include "clang/AST/DeclTemplate.h"

namespace cudalint {

using namespace clang;
using ValueId = Kernel::ValueId;
using Step = Kernel::Step;

/// Of the elements in braces, this many are followed.
static constexpr unsigned MaxElements = 16;

/// Takes off the nodes that only wrap another.
static const Expr *unwrap(const Expr *Outer) {
  while (Outer) {
    const Expr *Inner = nullptr;
    if (isa<ParenExpr, FullExpr, CXXBindTemporaryExpr,
            SubstNonTypeTemplateParmExpr>(Outer))
      Inner = cast<Expr>(*Outer->child_begin());
    else if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Outer))
      Inner = Argument->getExpr();
    else if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(Outer))
      Inner = Member->getExpr();
    else if (const auto *Rewritten =
                 dyn_cast<CXXRewrittenBinaryOperator>(Outer))
      Inner = Rewritten->getSemanticForm();
    else if (const auto *List = dyn_cast<ParenListExpr>(Outer);
             List && List->getNumExprs() == 1)
      Inner = List->getExpr(0);
    if (!Inner)
      break;
    Outer = Inner;
  }
  return Outer;
}

static ValueId lowerOperands(Lowering &L, const Expr &Whole) {
  for (const Stmt *Each : Whole.children())
    if (const auto *Operand = dyn_cast_if_present<Expr>(Each)) {
      ValueId Value = lowerValue(L, Operand);
      L.Build.escape(Value);
      L.Build.lose(Value);
    }
  return Kernel::Unknown;
}

/// Clang's own evaluation, for names and calls that are constant.
static ValueId evaluate(Lowering &L, const Expr &Constant) {
  Expr::EvalResult Result;
  if (Constant.isInstantiationDependent() || Constant.containsErrors() ||
      !L.widthOf(Constant.getType()).Bits ||
      !Constant.EvaluateAsInt(Result, L.Context))
    return Kernel::Unknown;
  return L.Build.constant(Result.Val.getInt().extOrTrunc(64).getSExtValue(),
                          L.widthOf(Constant.getType()));
}

static ValueId arithmetic(Lowering &L, BinaryOperatorKind Operator,
                          ValueId Left, ValueId Right,
                          const BinaryOperator &Whole) {
  KernelBuilder &Build = L.Build;
  QualType First = Whole.getLHS()->getType(),
           Second = Whole.getRHS()->getType();
  auto IsPointer = [](QualType Type) {
    return Type->isPointerType() || Type->isArrayType();
  };
  if (Operator == BO_Add && IsPointer(Second)) {
    std::swap(First, Second);
    std::swap(Left, Right);
  }
  if (IsPointer(First) && !IsPointer(Second) &&
      BinaryOperator::isAdditiveOp(Operator)) {
    if (Operator == BO_Sub)
      Right = Build.operation("-", Build.constant(0), Right, Width::offset());
    return addressOfElement(L, Left, Right,
                            QualType(First->getPointeeOrArrayElementType(), 0));
  }
  // A comparison of floating-point numbers is no operation on integers.
  Width Of = BinaryOperator::isComparisonOp(Operator)
                 ? Width::boolean()
                 : L.widthOf(Whole.getType());
  if (BinaryOperator::isEqualityOp(Operator) && Build.isPlace(Left) &&
      Build.isPlace(Right))
    return Build.operation("==", Build.areSamePlace(Left, Right),
                           Build.constant(Operator == BO_EQ, Of), Of);
  for (ValueId *Side : {&Left, &Right})
    if (Build.isPlace(*Side))
      *Side = Build.convert(*Side, Width::offset());
  return Build.operation(BinaryOperator::getOpcodeStr(Operator), Left, Right,
                         Of);
}

/// Returns the address of the left side.
static ValueId lowerAssignment(Lowering &L, const BinaryOperator &Assignment) {
  const Expr &Target = *Assignment.getLHS();
  ValueId Value = lowerValue(L, Assignment.getRHS());
  ValueId Address = lowerAddress(L, &Target);
  if (Assignment.isCompoundAssignmentOp())
    Value = arithmetic(
        L, BinaryOperator::getOpForCompoundAssignment(Assignment.getOpcode()),
        read(L, Address, Target), Value, Assignment);
  write(L, Address, Target.getType(), Value, Target.getBeginLoc());
  return Address;
}

/// Gives the value before, and leaves \p Address at the operand.
static ValueId lowerIncrement(Lowering &L, const UnaryOperator &Applied,
                              ValueId &Address) {
  const Expr &Target = *Applied.getSubExpr();
  QualType Type = Target.getType();
  Address = lowerAddress(L, &Target);
  ValueId Old = read(L, Address, Target);
  ValueId By = L.Build.constant(Applied.isIncrementOp() ? 1 : -1);
  write(L, Address, Type,
        Type->isPointerType()
            ? addressOfElement(L, Old, By, Type->getPointeeType())
            : L.Build.operation("+", Old, By, L.widthOf(Type)),
        Target.getBeginLoc());
  return Old;
}

static ValueId lowerLogical(Lowering &L, const BinaryOperator &Joined) {
  bool IsAnd = Joined.getOpcode() == BO_LAnd;
  Step Test = lowerTest(L, Step::Kind::Branch, Joined.getLHS());
  ValueId Left = Test.Operand, Right = Left;
  auto Rest = [&] {
    Right = L.Build.convert(lowerValue(L, Joined.getRHS()), Width::boolean());
  };
  auto Nothing = [] {};
  if (IsAnd)
    lowerBranch(L, std::move(Test), Rest, Nothing);
  else
    lowerBranch(L, std::move(Test), Nothing, Rest);
  return L.Build.constantOf(Left) ? Right
                                  : L.Build.operation(IsAnd ? "&&" : "||", Left,
                                                      Right, Width::boolean());
}

static ValueId lowerChoice(Lowering &L, const ConditionalOperator &Choice,
                           ValueId (*Lower)(Lowering &, const Expr *)) {
  Step Test = lowerTest(L, Step::Kind::Branch, Choice.getCond());
  ValueId Holds = Test.Operand, First = Kernel::Unknown,
          Second = Kernel::Unknown;
  lowerBranch(
      L, std::move(Test), [&] { First = Lower(L, Choice.getTrueExpr()); },
      [&] { Second = Lower(L, Choice.getFalseExpr()); });
  return L.Build.choice(Holds, First, Second);
}

static ValueId addressOfSubscript(Lowering &L,
                                  const ArraySubscriptExpr &Element,
                                  bool IsTouched) {
  const Expr *Base = Element.getLHS(), *Index = Element.getRHS();
  if (Base->getType()->isIntegerType())
    std::swap(Base, Index);
  // Taking an element does not let the array's address go anywhere.
  const Expr *Array = Base->IgnoreParenImpCasts();
  bool IsArray = Array->getType()->isArrayType();
  ValueId Start = IsArray ? lowerAddress(L, Array) : lowerValue(L, Base);
  QualType Type = Base->getType();
  Type = Type->isPointerType() ? Type->getPointeeType()
         : Type->isArrayType() ? Type->getAsArrayTypeUnsafe()->getElementType()
                               : QualType();
  ValueId Count = lowerValue(L, Index);
  ValueId Address = addressOfElement(L, Start, Count, Type);
  if (!IsTouched)
    return Address;
  notePrivateElement(L, Address, Element);
  // In dynamic shared memory, a structure's last array may stand for any
  // length.
  if (!IsArray || !L.Build.mayBeShared(Start) || L.Build.isFork(Start) ||
      L.Build.Result.Memories[L.Build[Start].Number].IsDynamic)
    return Address;
  ValueId InField = isa<MemberExpr>(Array)
                        ? standInForField(L, *cast<MemberExpr>(Array))
                        : L.RowsOfFields.lookup(Array);
  if (InField)
    InField = addressOfElement(L, InField, Count, Type);
  L.RowsOfFields[&Element] = InField;
  notePrivateElement(L, InField, Element);
  return Address;
}

static ValueId lowerUnary(Lowering &L, const UnaryOperator &Applied) {
  KernelBuilder &Build = L.Build;
  Width Of = L.widthOf(Applied.getType());
  if (ValueId Address = Kernel::Unknown; Applied.isIncrementDecrementOp())
    return lowerIncrement(L, Applied, Address);
  if (Applied.getOpcode() == UO_AddrOf) {
    const auto *Element =
        dyn_cast<ArraySubscriptExpr>(unwrap(Applied.getSubExpr()));
    ValueId Address = Element
                          ? addressOfSubscript(L, *Element, /*IsTouched=*/false)
                          : lowerAddress(L, Applied.getSubExpr());
    Build.escape(Address);
    return Address;
  }
  ValueId Operand = lowerValue(L, Applied.getSubExpr());
  switch (Applied.getOpcode()) {
  case UO_Minus:
    return Build.operation("-", Build.constant(0, Of), Operand, Of);
  case UO_Not:
    return Build.operation("^", Operand, Build.constant(-1, Of), Of);
  case UO_LNot:
    return Build.operation("==", Build.convert(Operand, Width::boolean()),
                           Build.constant(0), Width::boolean());
  case UO_Plus:
  case UO_Extension:
    return Operand;
  default:
    return Kernel::Unknown;
  }
}

static ValueId lowerBases(Lowering &L, ValueId Object,
                          const CastExpr &Converted, QualType From) {
  const CXXRecordDecl *Derived =
      (From->isPointerType() ? From->getPointeeType() : From)
          ->getAsCXXRecordDecl();
  for (const CXXBaseSpecifier *Each : Converted.path()) {
    const CXXRecordDecl *Base = Each->getType()->getAsCXXRecordDecl();
    Object = addressOfBase(L, Object, std::exchange(Derived, Base), Base);
  }
  return Object;
}

/// Slots are kept by offset alone, so another type must not read them. A class
/// that starts with its base is no other type.
static ValueId lowerRecast(Lowering &L, ValueId Object,
                           const CastExpr &Converted) {
  if (!L.Build.isPrivate(Object))
    return Object;
  if (Converted.getCastKind() == CK_BaseToDerived &&
      lowerBases(L, Object, Converted, Converted.getType()) == Object)
    return Object;
  return L.Build.advance(Object, Kernel::Unknown);
}

static ValueId lowerCast(Lowering &L, const CastExpr &Converted) {
  const Expr *Operand = Converted.getSubExpr();
  if (Converted.getCastKind() == CK_ToVoid) {
    lowerStatement(L, Operand);
    return Kernel::Unknown;
  }
  ValueId Value = lowerValue(L, Operand);
  switch (Converted.getCastKind()) {
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    return lowerBases(L, Value, Converted, Operand->getType());
  case CK_NullToPointer:
    return L.Build.constant(0);
  case CK_BitCast:
  case CK_BaseToDerived:
    return lowerRecast(L, Value, Converted);
  case CK_PointerToIntegral:
    L.Build.lose(Value);
    break;
  case CK_ArrayToPointerDecay:
    L.Build.escape(Value);
    return Value;
  default:
    break;
  }
  QualType Type = Converted.getType();
  if (Type->isPointerType() || isAggregate(Type))
    return Value;
  if (L.widthOf(Type).Bits)
    return L.Build.convert(Value, L.widthOf(Type));
  return L.Build[Value].Bits ? L.Build.derived(0, Value, Value) : Value;
}

static ValueId lowerName(Lowering &L, const DeclRefExpr &Named) {
  const ValueDecl &Declared = *Named.getDecl();
  if (isa<NonTypeTemplateParmDecl>(Declared)) {
    auto [Entry, IsNew] = L.Bound.try_emplace(&Declared);
    if (IsNew)
      Entry->second =
          L.Build.leaf(Kernel::Value::Kind::Symbol,
                       cast<NonTypeTemplateParmDecl>(Declared).getIndex(),
                       L.widthOf(Named.getType()));
    return Entry->second;
  }
  const auto *Variable = dyn_cast<VarDecl>(&Declared);
  if (ValueId Constant =
          Variable ? constantOf(L, *Variable) : evaluate(L, Named))
    return Constant;
  return read(L, addressOf(L, Declared), Named);
}

static ValueId valueOf(Lowering &L, const Expr &Whole) {
  if (const auto *Named = dyn_cast<DeclRefExpr>(&Whole))
    return lowerName(L, *Named);
  if (const auto *Real = dyn_cast<FloatingLiteral>(&Whole))
    return L.Build.derived(hash_value(Real->getValue()), L.Build.constant(0),
                           L.Build.constant(0));
  if (isa<DependentScopeDeclRefExpr, UnaryExprOrTypeTraitExpr>(Whole) &&
      Whole.isValueDependent())
    return dependentValue(L, Whole);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(&Whole))
    return lowerChoice(L, *Choice, lowerValue);
  if (const auto *Access = dyn_cast<MemberExpr>(&Whole)) {
    const auto *Field = dyn_cast<FieldDecl>(Access->getMemberDecl());
    if (!Field)
      return evaluate(L, Whole);
    if (const auto *Object = dyn_cast<DeclRefExpr>(Access->getBase());
        Object && Field->getFieldIndex() < 3)
      if (ValueId Index =
              builtinIndex(L, *Object->getDecl(), Field->getFieldIndex()))
        return Index;
  }
  const auto *Joined = dyn_cast<BinaryOperator>(&Whole);
  const auto *Applied = dyn_cast<UnaryOperator>(&Whole);
  // In a template, the kind of an expression's value is not worked out yet.
  bool IsPlace =
      isa<ArraySubscriptExpr, CXXDependentScopeMemberExpr>(Whole) ||
      (Joined && Joined->isAssignmentOp()) ||
      (Applied && (Applied->getOpcode() == UO_Deref || Applied->isPrefix())) ||
      isa<MemberExpr>(Whole) || (Whole.isGLValue() && !Whole.isTypeDependent());
  if (IsPlace)
    return read(L, lowerAddress(L, &Whole), Whole);
  if (Applied)
    return lowerUnary(L, *Applied);
  if (Joined && Joined->isLogicalOp())
    return lowerLogical(L, *Joined);
  if (Joined) {
    ValueId Left = lowerValue(L, Joined->getLHS());
    ValueId Right = lowerValue(L, Joined->getRHS());
    return Joined->isCommaOp()
               ? Right
               : arithmetic(L, Joined->getOpcode(), Left, Right, *Joined);
  }
  if (const auto *Converted = dyn_cast<CastExpr>(&Whole))
    return lowerCast(L, *Converted);
  if (isa<IntegerLiteral, CXXBoolLiteralExpr, CharacterLiteral,
          UnaryExprOrTypeTraitExpr, TypeTraitExpr, SizeOfPackExpr,
          CXXScalarValueInitExpr, ImplicitValueInitExpr, CXXNoexceptExpr>(
          Whole))
    return evaluate(L, Whole);
  if (isa<CallExpr, RecoveryExpr>(Whole))
    return lowerCall(L, Whole);
  if (isa<CXXThisExpr>(Whole))
    return L.Current->This;
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&Whole))
    return lowerLambda(L, *Lambda);
  if (const auto *Block = dyn_cast<StmtExpr>(&Whole)) {
    lowerStatement(L, Block->getSubStmt());
    return Kernel::Unknown;
  }
  if (const auto *Items = dyn_cast<InitListExpr>(&Whole);
      Items && Items->getNumInits() == 1 && !isAggregate(Items->getType()))
    return lowerValue(L, Items->getInit(0));
  if (isa<CXXConstructExpr, InitListExpr>(Whole) &&
      isAggregate(Whole.getType())) {
    ValueId Address = temporary(L);
    lowerInitializer(L, Address, Whole.getType(), &Whole);
    return Address;
  }
  return lowerOperands(L, Whole);
}

ValueId lowerValue(Lowering &L, const Expr *Expression) {
  llvm::SaveAndRestore Deeper(L.Depth, L.Depth + 1);
  Expression = unwrap(Expression);
  if (!Expression || L.isExhausted())
    return Kernel::Unknown;
  if (Expression->getType().isNull())
    return lowerOperands(L, *Expression);
  ValueId Value = valueOf(L, *Expression);
  if (L.Testing == L.Current && L.Cause == NoIndex &&
      L.Build[Value].DependsOnThread)
    L.Cause = L.Input.tokenAt(Expression->getBeginLoc());
  return Value;
}

static ValueId addressOfMember(Lowering &L, const MemberExpr &Access) {
  ValueId Object = Access.isArrow() ? lowerValue(L, Access.getBase())
                                    : lowerAddress(L, Access.getBase());
  const auto *Field = dyn_cast<FieldDecl>(Access.getMemberDecl());
  if (!Field)
    return addressOf(L, *Access.getMemberDecl());
  ValueId Address = addressOfField(L, Object, *Field);
  return Field->getType()->isReferenceType() ? L.Build.load(Address) : Address;
}

ValueId lowerAddress(Lowering &L, const Expr *Expression) {
  llvm::SaveAndRestore Deeper(L.Depth, L.Depth + 1);
  Expression = unwrap(Expression);
  if (!Expression || L.isExhausted())
    return Kernel::Unknown;
  if (const auto *Named = dyn_cast<DeclRefExpr>(Expression);
      Named && isa<VarDecl, BindingDecl>(Named->getDecl())) {
    if (ValueId Address = addressOf(L, *Named->getDecl());
        Address || !L.widthOf(Named->getType()).Bits)
      return Address;
  } else if (const auto *Access = dyn_cast<MemberExpr>(Expression)) {
    return addressOfMember(L, *Access);
  } else if (const auto *Unsure =
                 dyn_cast<CXXDependentScopeMemberExpr>(Expression)) {
    const Expr *Base = Unsure->isImplicitAccess() ? nullptr : Unsure->getBase();
    return L.Build.advance(Unsure->isArrow() ? lowerValue(L, Base)
                                             : lowerAddress(L, Base),
                           Kernel::Unknown);
  } else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Expression)) {
    return addressOfSubscript(L, *Element, /*IsTouched=*/true);
  } else if (const auto *Joined = dyn_cast<BinaryOperator>(Expression)) {
    if (Joined->isAssignmentOp())
      return lowerAssignment(L, *Joined);
    if (Joined->isGLValue() && !Joined->isTypeDependent()) {
      lowerStatement(L, Joined->getLHS());
      ValueId Right = lowerAddress(L, Joined->getRHS());
      return Joined->isCommaOp() ? Right : Kernel::Unknown;
    }
  } else if (const auto *Applied = dyn_cast<UnaryOperator>(Expression)) {
    ValueId Address = Kernel::Unknown;
    if (Applied->isPrefix()) {
      lowerIncrement(L, *Applied, Address);
      return Address;
    }
    if (Applied->getOpcode() == UO_Deref)
      return lowerValue(L, Applied->getSubExpr());
  } else if (const auto *Choice = dyn_cast<ConditionalOperator>(Expression);
             Choice && Choice->isGLValue()) {
    return lowerChoice(L, *Choice, lowerAddress);
  } else if (const auto *Converted = dyn_cast<CastExpr>(Expression);
             Converted && Converted->isGLValue()) {
    ValueId Address = lowerAddress(L, Converted->getSubExpr());
    if (Converted->getCastKind() == CK_NoOp)
      return Address;
    return Converted->path_empty() ||
                   Converted->getCastKind() == CK_BaseToDerived
               ? lowerRecast(L, Address, *Converted)
               : lowerBases(L, Address, *Converted,
                            Converted->getSubExpr()->getType());
  } else if (const auto *Kept =
                 dyn_cast<MaterializeTemporaryExpr>(Expression)) {
    Expression = Kept->getSubExpr();
  } else if (isa<CallExpr, RecoveryExpr>(Expression) &&
             Expression->isGLValue() && !Expression->isTypeDependent()) {
    return lowerCall(L, *Expression);
  }
  // Any other place is not followed, and a value gets a place of its own.
  if (Expression->isGLValue() && !Expression->isTypeDependent() &&
      !isa<DeclRefExpr>(Expression))
    return lowerOperands(L, *Expression);
  ValueId Address = temporary(L);
  lowerInitializer(L, Address, Expression->getType(), Expression);
  return Address;
}

static void lowerElements(Lowering &L, ValueId Address, QualType Type,
                          const InitListExpr &Items) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  SmallVector<const FieldDecl *> Fields;
  if (Class && Class->hasDefinition() && !Class->getNumBases() &&
      !Class->isUnion())
    llvm::append_range(Fields, Class->fields());
  for (auto [Index, Each] : llvm::enumerate(Items.inits())) {
    if (!Each)
      continue;
    ValueId Part = L.Build.advance(Address, Kernel::Unknown);
    if (Type->isArrayType() && Index < MaxElements)
      Part = addressOfElement(L, Address, L.Build.constant(Index),
                              Each->getType());
    else if (Index < Fields.size())
      Part = addressOfField(L, Address, *Fields[Index]);
    if (Index < Fields.size() && Fields[Index]->getType()->isReferenceType())
      bindReference(L, Part, Each);
    else
      lowerInitializer(L, Part, Each->getType(), Each);
  }
}

void bindReference(Lowering &L, ValueId Field, const Expr *Object) {
  ValueId Address = lowerAddress(L, Object);
  L.Build.escape(Address);
  L.Build.store(Field, Address);
}

void lowerInitializer(Lowering &L, ValueId Address, QualType Type,
                      const Expr *Value) {
  llvm::SaveAndRestore Deeper(L.Depth, L.Depth + 1);
  Value = unwrap(Value);
  if (!Value || L.isExhausted())
    return;
  if (const auto *Made = dyn_cast<CXXConstructExpr>(Value))
    return lowerConstruction(L, Address, *Made);
  if (const auto *Items = dyn_cast<InitListExpr>(Value);
      Items && isAggregate(Type))
    return lowerElements(L, Address, Type, *Items);
  ValueId Given = lowerValue(L, Value);
  if (L.Build.isPrivate(Address))
    write(L, Address, Type, Given, Value->getBeginLoc());
}

} // namespace cudalint
