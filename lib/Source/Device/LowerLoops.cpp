// A loop's body is lowered once, for any round. An integer or a pointer that it
// changes is carried from round to round; any other variable is unknown.

#include "Device/Lowering.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudalint {

using namespace clang;
using ValueId = Kernel::ValueId;
using Step = Kernel::Step;
using ValueKind = Kernel::Value::Kind;
using Exit = Lowering::Activation::Exit;

static void forEachWithin(const Stmt *Root,
                          function_ref<void(const Stmt &)> Visit) {
  for (SmallVector<const Stmt *, 32> Pending = {Root}; !Pending.empty();) {
    const Stmt *Each = Pending.pop_back_val();
    if (!Each)
      continue;
    Visit(*Each);
    llvm::append_range(Pending, Each->children());
  }
}

namespace {

struct LoopParts {
  SmallVector<const Stmt *, 4> Setup;
  const Stmt *Declared = nullptr;
  const Expr *Test = nullptr;
  const Stmt *Body = nullptr;
  const Expr *Next = nullptr;
};

/// The variables that a loop may change.
class Changes {
public:
  void find(const Stmt *Root) {
    forEachWithin(Root, [&](const Stmt &Each) { note(Each); });
  }

  llvm::SmallSetVector<const ValueDecl *, 8> Variables;
  /// Something is written through `this`, a pointer or a lambda.
  bool TouchesThis = false, TouchesOthers = false;

private:
  void note(const Stmt &Each) {
    if (const auto *Joined = dyn_cast<BinaryOperator>(&Each)) {
      if (Joined->isAssignmentOp())
        noteTarget(Joined->getLHS());
    } else if (const auto *Applied = dyn_cast<UnaryOperator>(&Each)) {
      if (Applied->isIncrementDecrementOp() ||
          Applied->getOpcode() == UO_AddrOf)
        noteTarget(Applied->getSubExpr());
    } else if (const auto *Local = dyn_cast<DeclStmt>(&Each)) {
      for (const Decl *Declared : Local->decls())
        if (const auto *Other = dyn_cast<VarDecl>(Declared);
            Other && Other->getType()->isReferenceType())
          noteTarget(Other->getInit());
    } else if (isa<CallExpr, CXXConstructExpr, RecoveryExpr, GCCAsmStmt>(
                   Each)) {
      for (const Stmt *Operand : Each.children())
        noteTarget(dyn_cast_if_present<Expr>(Operand));
    }
  }

  void noteTarget(const Expr *Target) {
    while (Target) {
      Target = Target->IgnoreParens();
      const auto *Converted = dyn_cast<CastExpr>(Target);
      if (Target->getType().isNull())
        return;
      if (const CXXRecordDecl *Class = Target->getType()->getAsCXXRecordDecl();
          Class && Class->isLambda())
        return noteLambda(*Class);
      if ((Converted && Converted->getCastKind() == CK_LValueToRValue) ||
          Target->getType().isConstQualified()) {
        TouchesOthers |= Target->getType()->isPointerType();
        return;
      }
      if (const auto *Named = dyn_cast<DeclRefExpr>(Target)) {
        const auto *Part = dyn_cast<BindingDecl>(Named->getDecl());
        Variables.insert(Part && Part->getDecomposedDecl()
                             ? Part->getDecomposedDecl()
                             : Named->getDecl());
        return;
      }
      TouchesThis |= isa<CXXThisExpr>(Target);
      if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Target);
          Element && Element->getLHS()->getType()->isPointerType() &&
          Element->isTypeDependent())
        return void(TouchesOthers = true);
      if (!isa<CastExpr, MemberExpr, CXXDependentScopeMemberExpr,
               ArraySubscriptExpr, UnaryOperator>(Target) ||
          Target->child_begin() == Target->child_end())
        return;
      Target = dyn_cast_if_present<Expr>(*Target->child_begin());
    }
  }

  /// A lambda changes what its body does.
  void noteLambda(const CXXRecordDecl &Closure) {
    if (Lambdas.insert(&Closure).second && Closure.getLambdaCallOperator())
      find(Closure.getLambdaCallOperator()->getBody());
  }

  llvm::SmallPtrSet<const CXXRecordDecl *, 2> Lambdas;
};

} // namespace

static LoopParts partsOf(const Stmt &Loop) {
  if (const auto *For = dyn_cast<ForStmt>(&Loop))
    return {{For->getInit()},
            For->getConditionVariableDeclStmt(),
            For->getCond(),
            For->getBody(),
            For->getInc()};
  if (const auto *While = dyn_cast<WhileStmt>(&Loop))
    return {{},
            While->getConditionVariableDeclStmt(),
            While->getCond(),
            While->getBody()};
  if (const auto *Do = dyn_cast<DoStmt>(&Loop))
    return {{}, nullptr, Do->getCond(), Do->getBody()};
  const auto &Each = cast<CXXForRangeStmt>(Loop);
  return {{Each.getInit(), Each.getRangeStmt(), Each.getBeginStmt(),
           Each.getEndStmt()},
          Each.getLoopVarStmt(),
          Each.getCond(),
          Each.getBody(),
          Each.getInc()};
}

namespace {
/// A variable, or a part of one, that goes from round to round.
struct CarriedSlot {
  ValueId Address;
  /// What it holds at the start of a round, and the Carried value in that.
  ValueId Holds, Carried;
};
} // namespace

/// Forgets the variables that the loop changes. Gives those that can be
/// carried.
static SmallVector<CarriedSlot>
forgetChanged(Lowering &L, const LoopParts &Parts, uint32_t Number) {
  KernelBuilder &Build = L.Build;
  Changes Changed;
  for (const Stmt *Each : std::initializer_list<const Stmt *>{
           Parts.Declared, Parts.Test, Parts.Body, Parts.Next})
    Changed.find(Each);
  SmallVector<ValueId> Objects;
  for (const ValueDecl *Variable : Changed.Variables)
    if (isa<VarDecl>(Variable))
      Objects.push_back(L.Bound.lookup(Variable));
  if (Changed.TouchesThis)
    Objects.push_back(L.Current->This);

  SmallVector<CarriedSlot> Slots;
  for (ValueId Object : Objects) {
    for (const KernelBuilder::State::Slot &Each : Build.contentsOf(Object)) {
      bool IsAddress = Build[Each.Holds].Is == ValueKind::Address;
      ValueId Start = IsAddress ? Build[Each.Holds].Operands[0] : Each.Holds;
      if (!Build[Start].Bits || Build.isPrivate(Each.Holds)) {
        Build.lose(Each.Holds);
        continue;
      }
      ValueId Carried =
          Build.inLoop(ValueKind::Carried, Number, Start, {Start});
      Slots.push_back(
          {Build.addressOf(Each),
           IsAddress ? Build.withOffset(Each.Holds, Carried) : Carried,
           Carried});
    }
    Build.erase(Object);
  }
  if (Changed.TouchesOthers)
    Build.forgetEscaped();
  return Slots;
}

/// What the slot holds now, in the terms of its Carried value. Nothing for a
/// pointer that has moved to another memory.
static std::optional<ValueId> current(KernelBuilder &Build,
                                      const CarriedSlot &Slot) {
  ValueId Holds = Build.load(Slot.Address);
  const Kernel::Value &Now = Build[Holds], &Before = Build[Slot.Holds];
  if (Now.Is != ValueKind::Address && Before.Is != ValueKind::Address &&
      !Build.isFork(Holds))
    return Holds;
  if (Now.Is != Before.Is || Now.Number != Before.Number)
    return std::nullopt;
  return Now.Operands[0];
}

/// `do { ... } while (0)` is a block that `break` leaves.
static void lowerOnce(Lowering &L, const Stmt *Body) {
  std::vector<Exit> Exits;
  llvm::SaveAndRestore Breaks(L.Current->Breaks, &Exits);
  llvm::SaveAndRestore Continues(L.Current->Continues, &Exits);
  llvm::SaveAndRestore Inside(L.Current->IsInLoop, true);
  Step Once = L.step(Step::Kind::Loop, Body->getBeginLoc());
  Once.TestsLast = true;
  Once.Number = L.Loops++;
  Once.Operand = L.Build.constant(0, Width::boolean());
  bool WasReachable = L.Build.Now.IsReachable;
  Once.Body = L.Build.collect([&] { lowerStatement(L, Body); });
  join(L.Build, Exits);
  llvm::SaveAndRestore Before(L.Build.Now.IsReachable, WasReachable);
  if (!Exits.empty())
    return L.Build.add(std::move(Once));
  for (Step &Each : Once.Body)
    L.Build.add(std::move(Each));
}

static void lowerRounds(Lowering &L, const LoopParts &Parts, bool TestsLast) {
  KernelBuilder &Build = L.Build;
  uint32_t Number = L.Loops++;
  SmallVector<CarriedSlot> Slots = forgetChanged(L, Parts, Number);
  KernelBuilder::State Outside = Build.Now;
  for (const CarriedSlot &Each : Slots)
    Build.store(Each.Address, Each.Holds);

  std::vector<Exit> Breaks, Continues;
  llvm::SaveAndRestore OwnBreaks(L.Current->Breaks, &Breaks);
  llvm::SaveAndRestore OwnContinues(L.Current->Continues, &Continues);
  llvm::SaveAndRestore Inside(L.Current->IsInLoop, true);
  Step Whole;
  // A test such as `n--` changes the variable once more than the rounds do.
  SmallVector<bool> IsChangedByTest;
  // So a barrier in the test also stands after the last round.
  std::vector<Step> LastTest;
  std::vector<Step> Body = Build.collect([&] {
    lowerStatement(L, Parts.Declared);
    if (!TestsLast)
      for (Step &Each : Build.collect(
               [&] { Whole = lowerTest(L, Step::Kind::Loop, Parts.Test); })) {
        if (hasBarrier(Each))
          LastTest.push_back(Each);
        Build.add(std::move(Each));
      }
    for (const CarriedSlot &Each : Slots)
      IsChangedByTest.push_back(current(Build, Each) != Each.Carried);
    lowerStatement(L, Parts.Body);
    join(Build, Continues);
    Build.Now.IsReachable = true;
    lowerStatement(L, Parts.Next);
    if (TestsLast)
      Whole = lowerTest(L, Step::Kind::Loop, Parts.Test);
  });
  Whole.TestsLast = TestsLast;
  Whole.Number = Number;
  Whole.Body = std::move(Body);

  SmallVector<std::optional<ValueId>> Nexts;
  for (const CarriedSlot &Each : Slots)
    Nexts.push_back(current(Build, Each));
  // What the body has changed in ways that were not foreseen is unknown too.
  KernelBuilder::State After = Build.merge(Kernel::Unknown, Outside, Build.Now);
  for (const Exit &Each : Breaks)
    After = Build.merge(Kernel::Unknown, After, Each.After);
  join(Build, Breaks);
  SmallVector<std::optional<ValueId>> AtBreaks;
  for (const CarriedSlot &Each : Slots)
    AtBreaks.push_back(current(Build, Each));

  Build.Now = std::move(After);
  for (auto [Each, Next, AtBreak, IsTested] :
       llvm::zip(Slots, Nexts, AtBreaks, IsChangedByTest)) {
    Build.Result.Values[Each.Carried].Operands[1] =
        Next.value_or(Kernel::Unknown);
    if (!Next || !AtBreak || IsTested) {
      Build.lose(Each.Holds);
      continue;
    }
    // A variable that is only handed to a call has often not changed at all.
    ValueId Final = Build[Each.Carried].Operands[0];
    if (Next != Each.Carried || AtBreak != Each.Carried) {
      bool IsPlain = Breaks.empty() && !TestsLast;
      ValueId Left = *AtBreak;
      for (const Exit &Taken : Breaks)
        Left = Build.derived(0, Left, Taken.Path);
      Final = Build.inLoop(
          ValueKind::Final, Number, Each.Carried,
          {Each.Carried, IsPlain ? Each.Carried : Build.derived(0, Left, Left),
           Whole.Operand});
    }
    Build.store(Each.Address, Each.Holds == Each.Carried
                                  ? Final
                                  : Build.withOffset(Each.Holds, Final));
  }
  if (!Whole.Body.empty())
    Build.add(std::move(Whole));
  for (Step &Each : LastTest)
    Build.add(std::move(Each));
}

void lowerLoop(Lowering &L, const Stmt &Loop) {
  KernelBuilder &Build = L.Build;
  LoopParts Parts = partsOf(Loop);
  for (const Stmt *Each : Parts.Setup)
    lowerStatement(L, Each);
  bool TestsLast = isa<DoStmt>(Loop);
  bool MayBeConstant =
      Parts.Test && !Parts.Declared && !Parts.Test->HasSideEffects(L.Context);
  ValueId AtFirst = Kernel::Unknown;
  Build.collect(
      [&] { AtFirst = MayBeConstant ? lowerValue(L, Parts.Test) : AtFirst; });
  if (Build.constantOf(AtFirst) == 0 && !TestsLast)
    return;
  if (TestsLast &&
      isa<IntegerLiteral, CXXBoolLiteralExpr>(
          Parts.Test->IgnoreParenImpCasts()) &&
      Build.constantOf(AtFirst) == 0)
    lowerOnce(L, Parts.Body);
  else
    lowerRounds(L, Parts, TestsLast);
}

} // namespace cudalint
