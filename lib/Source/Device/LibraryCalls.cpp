#include "Device/LibraryCalls.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Architecture.h"
#include "clang/AST/ExprCXX.h"

namespace cudalint {

using namespace clang;
using ValueId = Kernel::ValueId;
using Step = Kernel::Step;

/// Whether the function may give back a pointer that it gets, or a view of it.
static bool mayKeepPointer(const FunctionDecl *Callee) {
  if (!Callee || isa<CXXConstructorDecl>(Callee))
    return true;
  QualType Result = Callee->getReturnType();
  return !Result->isVoidType() &&
         (!Result->isArithmeticType() ||
          StringRef(Callee->getNameAsString()).starts_with("__cvta"));
}

SmallVector<ValueId> passAway(Lowering &L, const CallParts &Parts) {
  SmallVector<ValueId> Given;
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Parts.Callee);
  if (!Method || !Method->isConst())
    L.Build.forget(Parts.This);
  if (mayKeepPointer(Parts.Callee))
    L.Build.lose(Parts.This);
  for (auto [Index, Each] : llvm::enumerate(Parts.Arguments)) {
    QualType Taken = Parts.Callee && Index < Parts.Callee->getNumParams()
                         ? Parts.Callee->getParamDecl(Index)->getType()
                         : QualType();
    bool IsValue = Each->getType().isNull() || Each->isPRValue() ||
                   Each->getType().isConstQualified() ||
                   Each->getType()->isPointerType() ||
                   (!Taken.isNull() && !Taken->isReferenceType());
    Given.push_back(IsValue ? lowerValue(L, Each) : lowerAddress(L, Each));
    L.Build.forget(Given.back());
    if (mayKeepPointer(Parts.Callee))
      L.Build.lose(Given.back());
    // What a functor from an absent header gets with just a number may be an
    // output.
    if (const auto *Named = dyn_cast<DeclRefExpr>(Each->IgnoreParenImpCasts());
        Named && Method && Method->getOverloadedOperator() == OO_Call &&
        L.Input.isBuiltin(*Method) && !Named->getType().isConstQualified() &&
        L.Build.constantOf(Given.back()))
      L.Build.forget(L.Bound.lookup(Named->getDecl()));
  }
  return Given;
}

/// Whether it is one like `sqrtf`, whose result follows from its arguments.
static bool isMathematical(const FunctionDecl &Callee, const Step &Call) {
  return Callee.getReturnType()->isRealFloatingType() &&
         !isa<CXXMethodDecl>(Callee) && isOneOf(Call.Library, {"", "std"}) &&
         !containsAny(StringRef(Call.Name).lower(),
                      {"atomic", "shfl", "tex", "surf"});
}

/// Whether it works on a number such as a `__half` or a `complex`, or on a type
/// from an absent header.
static bool isArithmetic(const FunctionDecl &Callee) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  if (Method && Method->getParent()->getName().starts_with("atomic"))
    return false;
  OverloadedOperatorKind Operator = Callee.getOverloadedOperator();
  if (Operator)
    return !llvm::is_contained(
        {OO_Call, OO_Subscript, OO_Arrow, OO_New, OO_Array_New}, Operator);
  return isa<CXXConversionDecl>(Callee) ||
         (Method && Callee.param_empty() &&
          isOneOf(Callee.getNameAsString(), {"real", "imag"}));
}

/// The other operands are read as they are passed.
static void accessFirstOperand(Lowering &L, const CallParts &Parts,
                               ArrayRef<ValueId> Given) {
  OverloadedOperatorKind Operator = Parts.Callee->getOverloadedOperator();
  bool Writes = CXXOperatorCallExpr::isAssignmentOp(Operator) ||
                Operator == OO_PlusPlus || Operator == OO_MinusMinus;
  bool IsMethod = isa<CXXMethodDecl>(Parts.Callee);
  const Expr *Object = IsMethod                   ? Parts.Object
                       : Writes && !Given.empty() ? Parts.Arguments.front()
                                                  : nullptr;
  ValueId Address = IsMethod || !Object ? Parts.This : Given.front();
  if (!Object || !Address || L.Build.isPrivate(Address))
    return;
  if (Operator != OO_Equal)
    read(L, Address, *Object);
  if (Writes)
    write(L, Address, Object->getType().getUnqualifiedType(), Kernel::Unknown,
          Object->getBeginLoc());
}

static ValueId isFirstLane(KernelBuilder &Build) {
  constexpr Width Of{32, true};
  ValueId Lane =
      Build.operation("%", Build.leaf(Kernel::Value::Kind::ThreadIndex, 0, Of),
                      Build.constant(WarpSize), Of);
  return Build.operation("==", Lane, Build.constant(0), Width::boolean());
}

/// What `memcpy` and `memset` do to so many bytes, what `sincos` gives, and
/// WMMA's loads and stores.
static void accessThroughPointers(Lowering &L, const CallParts &Parts,
                                  StringRef Name, ArrayRef<ValueId> Given) {
  auto Access = [&](Step::Kind Does, size_t Index, uint32_t Bytes) {
    if (L.Build[Given[Index]].Is != Kernel::Value::Kind::Address ||
        L.Build.isPrivate(Given[Index]) ||
        L.InStandInSteps.contains(Given[Index]))
      return;
    Step Made = L.step(Does, Parts.Arguments[Index]->getBeginLoc());
    Made.Operand = Given[Index];
    Made.Bytes = Bytes;
    L.Build.add(std::move(Made));
  };
  // Which lane takes which element is not specified, so the first stands for
  // the matrix, and only other warps can race with it.
  if (Name.ends_with("_matrix_sync") && Given.size() >= 3) {
    Step Meeting = L.step(Step::Kind::Call, Parts.Where);
    Meeting.Name = Name;
    L.Build.add(std::move(Meeting));
    if (Name.starts_with("load"))
      return Access(Step::Kind::Read, 1, 1);
    Step IsFirstLane = L.step(Step::Kind::Branch, Parts.Where);
    IsFirstLane.Operand = isFirstLane(L.Build);
    return lowerBranch(
        L, std::move(IsFirstLane), [&] { Access(Step::Kind::Write, 0, 1); },
        [] {});
  }
  if (Given.size() != 3)
    return;
  if (Name.contains("sincos")) {
    for (size_t Index : {1, 2})
      Access(Step::Kind::Write, Index, sizeof(float));
    return;
  }
  int64_t Bytes = L.Build.constantOf(Given[2]).value_or(0);
  if (!isOneOf(Name, {"memcpy", "memset"}) || Bytes <= 0 || Bytes > INT32_MAX)
    return;
  if (Name == "memcpy")
    Access(Step::Kind::Read, 1, Bytes);
  Access(Step::Kind::Write, 0, Bytes);
}

/// Whether it is `threadIdx.x / 32` or the like, which a warp's lanes agree on.
static bool isOfWholeWarp(const KernelBuilder &Build, ValueId Id) {
  const Kernel::Value &Each = Build[unconverted(Build.Result, Id)];
  int64_t By = Build.constantOf(Each.Operands[1]).value_or(1);
  const Kernel::Value &Divided =
      Build[unconverted(Build.Result, Each.Operands[0])];
  return Divided.Is == Kernel::Value::Kind::ThreadIndex && !Divided.Number &&
         (Each.Operator == "/"
              ? By % WarpSize == 0
              : Each.Operator == ">>" && By >= llvm::Log2_32(WarpSize));
}

ValueId callLibrary(Lowering &L, const CallParts &Parts) {
  SmallVector<ValueId> Given = passAway(L, Parts);
  const FunctionDecl &Callee = *Parts.Callee;
  std::string Name = Callee.getNameAsString();
  if (isArithmetic(Callee))
    accessFirstOperand(L, Parts, Given);
  if (!Callee.getIdentifier())
    return Kernel::Unknown;
  accessThroughPointers(L, Parts, Name, Given);
  bool IsBarrier = StringRef(Name).starts_with("__syncthreads");
  Step Made =
      L.step(IsBarrier ? Step::Kind::Barrier : Step::Kind::Call, Parts.Where);
  for (const DeclContext *Outer = Callee.getDeclContext(); Outer;
       Outer = Outer->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Outer))
      Made.Library = Space->getName();
  if (!IsBarrier)
    Made.Name = std::move(Name);
  if (!IsBarrier && !Parts.Arguments.empty() &&
      !Parts.Arguments.front()->getType().isNull()) {
    QualType First = Parts.Arguments.front()->getType();
    Made.Types.push_back(
        spellingOf(QualType(First->getPointeeOrArrayElementType(), 0)));
    Made.Operand =
        L.Build.isFork(Given.front()) ? Kernel::Unknown : Given.front();
    if (L.Build[Made.Operand].Is == Kernel::Value::Kind::Address)
      Made.Bytes = L.sizeOf(QualType(First->getPointeeOrArrayElementType(), 0));
  }
  ValueId Result = Kernel::Unknown;
  if (!Given.empty() && isMathematical(Callee, Made)) {
    Result = Given.front();
    for (ValueId Each : Given)
      Result = L.Build.derived(llvm::hash_value(Made.Name), Result, Each);
    Made.Operand = Kernel::Unknown;
  }
  if (Made.Name == "__shfl_sync" && Given.size() > 1 &&
      isOfWholeWarp(L.Build, Given[1]))
    Result = Given[1];
  L.Build.add(std::move(Made));
  return Result;
}

} // namespace cudalint
