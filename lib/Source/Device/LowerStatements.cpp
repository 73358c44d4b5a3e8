#include "Device/Lowering.h"
#include "cudalint/Cuda/Architecture.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"

namespace cudalint {

using namespace clang;
using ValueId = Kernel::ValueId;
using Step = Kernel::Step;

Step lowerTest(Lowering &L, Step::Kind Does, const Expr *Test) {
  llvm::SaveAndRestore<const Lowering::Activation *> Here(L.Testing, L.Current);
  uint32_t Outer = std::exchange(L.Cause, NoIndex);
  Step Made = L.step(Does, Test ? Test->getBeginLoc() : SourceLocation());
  Made.Operand = Test ? L.Build.convert(lowerValue(L, Test), Width::boolean())
                      : L.Build.constant(1, Width::boolean());
  if (L.Build[Made.Operand].DependsOnThread)
    Made.Other = L.Cause == NoIndex ? Made.Where : L.Input.In.place(L.Cause);
  if (Outer != NoIndex || Here.get() != L.Current)
    L.Cause = Outer;
  return Made;
}

void lowerBranch(Lowering &L, Step Test, function_ref<void()> Then,
                 function_ref<void()> Else) {
  KernelBuilder &Build = L.Build;
  if (std::optional<int64_t> Holds = Build.constantOf(Test.Operand))
    return *Holds ? Then() : Else();
  KernelBuilder::State Before = Build.Now;
  auto Side = [&](ValueId Taken, function_ref<void()> Lower) {
    ValueId &Path = L.Current->Path;
    llvm::SaveAndRestore Inside(
        Path, Build.constantOf(Path)
                  ? Taken
                  : Build.operation("&&", Path, Taken, Width::boolean()));
    return Build.collect(Lower);
  };
  Test.Body = Side(Test.Operand, Then);
  KernelBuilder::State First = std::exchange(Build.Now, std::move(Before));
  Test.Else = Side(
      Build.operation("==", Test.Operand, Build.constant(0), Width::boolean()),
      Else);
  KernelBuilder::State After = Build.merge(Test.Operand, First, Build.Now);
  Build.Now.IsReachable = true;
  if (!Test.Body.empty() || !Test.Else.empty())
    Build.add(std::move(Test));
  Build.Now = std::move(After);
}

ValueId join(KernelBuilder &Build, ArrayRef<Lowering::Activation::Exit> Exits) {
  ValueId Result = Kernel::Unknown;
  for (const Lowering::Activation::Exit &Each : llvm::reverse(Exits)) {
    Result = Build.Now.IsReachable
                 ? Build.choice(Each.Path, Each.Result, Result)
                 : Each.Result;
    Build.Now = Build.merge(Each.Path, Each.After, Build.Now);
  }
  return Result;
}

/// Stands in for a statement that Clang has dropped.
static void lowerLost(Lowering &L, const syntax::Node &Lost,
                      SourceLocation Near) {
  const TokenList &Tokens = L.Input.In.tokens();
  if (Tokens[Lost.At].isAny({";", "static_assert"}) ||
      syntax::as<syntax::Label>(&Lost))
    return;
  L.noteError(Near);
  L.addUnknown(Near);
  for (const auto &[Declared, Address] : L.Bound)
    if (const auto *Variable = dyn_cast<VarDecl>(Declared);
        Variable && Variable->getIdentifier() &&
        !Variable->getType().isConstQualified() &&
        Tokens.mentions(Variable->getName(), Lost.Tokens))
      L.Build.forget(Address);
}

bool hasBarrier(ArrayRef<Step> Steps) {
  return hasAny(
      Steps, [](const Step &Each) { return Each.Does == Step::Kind::Barrier; });
}

static void lowerDestructions(Lowering &L, const CompoundStmt &Block,
                              bool HasJump) {
  std::vector<Step> Steps = L.Build.collect([&] {
    for (const Stmt *Each : llvm::reverse(Block.body()))
      if (const auto *Declared = dyn_cast<DeclStmt>(Each))
        for (const Decl *Object : Declared->decls())
          if (const auto *Variable = dyn_cast<VarDecl>(Object);
              Variable && L.Build.isPrivate(L.Bound.lookup(Variable)))
            lowerDestruction(L, L.Bound.lookup(Variable),
                             Variable->getType()->getAsCXXRecordDecl(),
                             Block.getRBracLoc());
  });
  // A jump out of the block runs them too, and would seem to skip them.
  if (HasJump && hasBarrier(Steps)) {
    L.Build.Result.HasHiddenJumps = true;
    return L.addUnknown(Block.getRBracLoc());
  }
  for (Step &Each : Steps)
    L.Build.add(std::move(Each));
}

/// Clang says nothing of a statement that it drops for using an invalid
/// declaration, so its statements are compared with the syntax tree's.
static void lowerBlock(Lowering &L, const CompoundStmt &Block) {
  size_t FirstLocal = L.Build.Result.Memories.size();
  unsigned JumpsBefore = L.Current->Jumps;
  ArrayRef<const syntax::Node *> Written;
  if (uint32_t Open = L.Input.Errors.empty()
                          ? NoIndex
                          : L.Input.tokenAt(Block.getLBracLoc());
      Open != NoIndex)
    if (const auto *Same =
            syntax::as<syntax::Block>(&L.Input.In.tree().nodeAt(Open)))
      Written = Same->Children;
  auto LowerLostBefore = [&](SourceLocation Where) {
    for (; !Written.empty() &&
           Written.front()->Tokens.End <= L.Input.tokenAt(Where);
         Written = Written.drop_front())
      lowerLost(L, *Written.front(), Where);
  };
  for (const Stmt *Each : Block.body()) {
    LowerLostBefore(Each->getBeginLoc());
    lowerStatement(L, Each);
    while (!Written.empty() &&
           Written.front()->Tokens.Begin <= L.Input.tokenAt(Each->getEndLoc()))
      Written = Written.drop_front();
  }
  LowerLostBefore(Block.getRBracLoc());
  lowerDestructions(L, Block, L.Current->Jumps != JumpsBefore);
  L.Build.release(FirstLocal);
}

/// A variable of a library's class template, such as a WMMA fragment.
static void noteObject(Lowering &L, const VarDecl &Variable) {
  const auto *Class = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
      L.Context.getBaseElementType(Variable.getType())->getAsCXXRecordDecl());
  if (!Class || !L.Input.isBuiltin(*Class->getSpecializedTemplate()))
    return;
  Step Object = L.step(Step::Kind::Object, Variable.getTypeSpecStartLoc());
  Object.Name = Class->getName();
  for (const TemplateArgument &Each : Class->getTemplateArgs().asArray())
    if (Each.getKind() == TemplateArgument::Type)
      Object.Types.push_back(spellingOf(Each.getAsType()));
  L.Build.add(std::move(Object));
}

/// Clang drops a call into a namespace that an absent header declares.
static void lowerLostInitializer(Lowering &L, const VarDecl &Variable) {
  uint32_t At = L.Input.tokenAt(Variable.getLocation());
  if (At == NoIndex)
    return;
  const syntax::Node &Named = L.Input.In.tree().nodeAt(At);
  const auto *Written = syntax::as<syntax::Variable>(&Named);
  if (!Written)
    Written = syntax::enclosing<syntax::Variable>(Named);
  bool HasCall = false;
  if (Written)
    walk(Written->Initializer, [&](const syntax::Node &Each) {
      HasCall |= syntax::as<syntax::Invocation>(&Each) != nullptr;
      return !HasCall;
    });
  if (HasCall)
    lowerLost(L, *Written->Initializer, Variable.getLocation());
}

void lowerVariable(Lowering &L, const VarDecl &Variable) {
  if (Variable.isInvalidDecl())
    L.noteError(Variable.getLocation());
  if (constantOf(L, Variable))
    return;
  const Expr *Value = Variable.getInit();
  if (!Value && !L.Input.Errors.empty())
    lowerLostInitializer(L, Variable);
  if (Variable.getType()->isReferenceType()) {
    ValueId Address = lowerAddress(L, Value);
    L.Bound[&Variable] = Address;
    return;
  }
  noteObject(L, Variable);
  ValueId Address = allocate(L, Variable);
  if (Value && L.Build.isPrivate(Address))
    lowerInitializer(L, Address, Variable.getType(), Value);
}

static void lowerIf(Lowering &L, const IfStmt &Branch) {
  lowerStatement(L, Branch.getInit());
  lowerStatement(L, Branch.getConditionVariableDeclStmt());
  auto Side = [&](const Stmt *Body) {
    // What Clang could not parse has become an empty statement.
    if (llvm::isa_and_present<NullStmt>(Body) && !Branch.isConstexpr() &&
        !L.Input.In.tokens()[L.Input.tokenAt(Body->getBeginLoc())].is(";"))
      L.addUnknown(Body->getBeginLoc());
    lowerStatement(L, Body);
  };
  lowerBranch(
      L, lowerTest(L, Step::Kind::Branch, Branch.getCond()),
      [&] { Side(Branch.getThen()); }, [&] { Side(Branch.getElse()); });
}

/// Whether the value of a switch is that of the labels on \p Statement.
static ValueId matchesLabels(Lowering &L, ValueId Chosen,
                             const SwitchStmt &Choice, const Stmt *Statement) {
  KernelBuilder &Build = L.Build;
  ValueId Any = Build.constant(0, Width::boolean());
  auto Add = [&](ValueId &Into, ValueId Test) {
    Into = Build.constantOf(Into) == 0
               ? Test
               : Build.operation("||", Into, Test, Width::boolean());
  };
  auto IsCase = [&](const CaseStmt &Case) {
    return Build.operation("==", Chosen,
                           Case.getRHS() ? Kernel::Unknown
                                         : lowerValue(L, Case.getLHS()),
                           Width::boolean());
  };
  for (; const auto *Label = dyn_cast_if_present<SwitchCase>(Statement);
       Statement = Label->getSubStmt()) {
    if (const auto *Case = dyn_cast<CaseStmt>(Label)) {
      Add(Any, IsCase(*Case));
      continue;
    }
    ValueId Other = Build.constant(0, Width::boolean());
    for (const SwitchCase *Each = Choice.getSwitchCaseList(); Each;
         Each = Each->getNextSwitchCase())
      if (const auto *Case = dyn_cast<CaseStmt>(Each))
        Add(Other, IsCase(*Case));
    Add(Any, Build.operation("==", Other, Build.constant(0), Width::boolean()));
  }
  return Any;
}

/// A switch becomes a chain of branches. What a case falls through to is
/// lowered again for it.
static void lowerCases(Lowering &L, const SwitchStmt &Choice,
                       const Step &Chosen, ArrayRef<const Stmt *> Rest) {
  Rest = Rest.drop_until(llvm::IsaPred<SwitchCase>);
  llvm::SaveAndRestore Deeper(L.Depth, L.Depth + 1);
  if (Rest.empty() || L.isExhausted())
    return;
  Step Test = Chosen;
  Test.Operand = matchesLabels(L, Chosen.Operand, Choice, Rest.front());
  lowerBranch(
      L, std::move(Test),
      [&] {
        std::vector<Lowering::Activation::Exit> Breaks;
        llvm::SaveAndRestore InSwitch(L.Current->Breaks, &Breaks);
        llvm::SaveAndRestore InNoLoop(L.Current->IsInLoop, false);
        ValueId Taken = L.Current->Path;
        for (const Stmt *Each : Rest)
          if (L.Build.Now.IsReachable)
            lowerStatement(L, Each);
        // The steps that such a `break` skips would seem to run.
        if (llvm::any_of(Breaks,
                         [&](const auto &Each) { return Each.Path != Taken; }))
          L.Build.Result.HasHiddenJumps = true;
        join(L.Build, Breaks);
      },
      [&] { lowerCases(L, Choice, Chosen, Rest.drop_front()); });
}

static void lowerSwitch(Lowering &L, const SwitchStmt &Choice) {
  lowerStatement(L, Choice.getInit());
  lowerStatement(L, Choice.getConditionVariableDeclStmt());
  Step Chosen = L.step(Step::Kind::Branch, Choice.getCond()->getBeginLoc());
  Chosen.Operand = lowerValue(L, Choice.getCond());
  Chosen.Other = Chosen.Where;
  SmallVector<const Stmt *> Statements = {Choice.getBody()};
  if (const auto *Block = dyn_cast_if_present<CompoundStmt>(Choice.getBody()))
    Statements.assign(Block->body_begin(), Block->body_end());
  if (Choice.getBody())
    lowerCases(L, Choice, Chosen, Statements);
}

static void lowerReturn(Lowering &L, const ReturnStmt &Exit) {
  Lowering::Activation &Own = *L.Current;
  clang::QualType Type = Own.Function->getReturnType();
  const Expr *Value = Exit.getRetValue();
  ValueId Result = Own.Result;
  if (Value && isAggregate(Type))
    lowerInitializer(L, Result, Type, Value);
  else
    Result =
        Type->isReferenceType() ? lowerAddress(L, Value) : lowerValue(L, Value);
  L.Build.add(L.step(Step::Kind::Return, Exit.getReturnLoc()));
  ++Own.Jumps;
  Own.Exits.push_back({Own.Path, Result, L.Build.Now});
  L.Build.Now.IsReachable = false;
}

static void lowerAssembly(Lowering &L, const GCCAsmStmt &Inline) {
  for (const Expr *Each : Inline.inputs())
    L.Build.escape(lowerValue(L, Each));
  Step Program = L.step(Step::Kind::Assembly, Inline.getAsmLoc());
  const Code &In = L.Input.In;
  uint32_t At = L.Input.tokenAt(Inline.getAsmLoc());
  const auto *Written = syntax::as<syntax::Asm>(&In.tree().nodeAt(At));
  if (Written)
    Program.Instructions = instructionsOf(In, *Written);
  // As with a call, a macro's user is the one to guard it.
  if (In.source().isInMacroDefinition(In.tokens()[At]))
    for (PtxInstruction &Each : Program.Instructions)
      Each.Where = Program.Where;
  bool GivesLane =
      Program.Instructions.size() == 1 &&
      Program.Instructions.front().mnemonic() == "mov" &&
      In.tokens()[Written->Program.End - 1].Text.contains("%laneid");
  L.Build.add(std::move(Program));
  for (const Expr *Each : Inline.outputs()) {
    Width Of = L.widthOf(Each->getType());
    write(L, lowerAddress(L, Each), Each->getType(),
          GivesLane ? L.Build.operation("%", threadRank(L.Build),
                                        L.Build.constant(WarpSize), Of)
                    : L.Build.loaded(Kernel::Unknown, Of),
          Each->getBeginLoc());
  }
}

static void lowerJump(Lowering &L, const Stmt &Jump) {
  Lowering::Activation &Own = *L.Current;
  ++Own.Jumps;
  bool IsBreak = isa<BreakStmt>(Jump);
  if (auto *Exits = IsBreak ? Own.Breaks : Own.Continues)
    Exits->push_back({Own.Path, Kernel::Unknown, L.Build.Now});
  if (!IsBreak || Own.IsInLoop)
    L.Build.add(L.step(IsBreak ? Step::Kind::Break : Step::Kind::Continue,
                       Jump.getBeginLoc()));
  L.Build.Now.IsReachable = false;
}

void lowerStatement(Lowering &L, const Stmt *Statement) {
  llvm::SaveAndRestore Deeper(L.Depth, L.Depth + 1);
  if (!Statement || (!L.Build.Now.IsReachable && !isa<LabelStmt>(Statement)) ||
      L.isExhausted())
    return;
  if (const auto *Expression = dyn_cast<Expr>(Statement)) {
    // In a template, an assignment is not yet known to be a place.
    const auto *Joined = dyn_cast<BinaryOperator>(Expression);
    return void(Expression->isGLValue() || (Joined && Joined->isAssignmentOp())
                    ? lowerAddress(L, Expression)
                    : lowerValue(L, Expression));
  }
  switch (Statement->getStmtClass()) {
  case Stmt::CompoundStmtClass:
    return lowerBlock(L, *cast<CompoundStmt>(Statement));
  case Stmt::DeclStmtClass:
    for (const Decl *Each : cast<DeclStmt>(Statement)->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each))
        lowerVariable(L, *Variable);
    return;
  case Stmt::IfStmtClass:
    return lowerIf(L, *cast<IfStmt>(Statement));
  case Stmt::SwitchStmtClass:
    return lowerSwitch(L, *cast<SwitchStmt>(Statement));
  case Stmt::CaseStmtClass:
  case Stmt::DefaultStmtClass:
    return lowerStatement(L, cast<SwitchCase>(Statement)->getSubStmt());
  case Stmt::AttributedStmtClass:
    return lowerStatement(L, cast<AttributedStmt>(Statement)->getSubStmt());
  case Stmt::ForStmtClass:
  case Stmt::WhileStmtClass:
  case Stmt::DoStmtClass:
  case Stmt::CXXForRangeStmtClass:
    return lowerLoop(L, *Statement);
  case Stmt::ReturnStmtClass:
    return lowerReturn(L, *cast<ReturnStmt>(Statement));
  case Stmt::BreakStmtClass:
  case Stmt::ContinueStmtClass:
    return lowerJump(L, *Statement);
  case Stmt::GCCAsmStmtClass:
    return lowerAssembly(L, *cast<GCCAsmStmt>(Statement));
  case Stmt::LabelStmtClass:
    // Any path may lead here.
    L.Build.Now = {};
    L.Build.Result.HasHiddenJumps = true;
    L.addUnknown(Statement->getBeginLoc());
    return lowerStatement(L, cast<LabelStmt>(Statement)->getSubStmt());
  case Stmt::NullStmtClass:
    return;
  default:
    return L.addUnknown(Statement->getBeginLoc());
  }
}

} // namespace cudalint
