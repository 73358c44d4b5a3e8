// What the test of an `if`, a loop or `?:` says about the paths through it.

#include "Flow/FunctionFlow.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Source/Variables.h"

namespace cudalint {

using namespace syntax;
using Frontier = FlowBuilder::Frontier;

static constexpr unsigned MaxVariableDepth = 4;

/// Takes off `!` and hints of likelihood, and turns \p Outcome with them.
static const Node *coreOf(const Node *Test, bool &Outcome) {
  while (true) {
    const auto *Hint = as<Invocation>(Test);
    if (const auto *Not = as<Unary>(Test); Not && Not->Operator == "!") {
      Outcome = !Outcome;
      Test = Not->Operand;
    } else if (Hint && Hint->Arguments->size() &&
               (Hint->foreignName().ends_with_insensitive("likely") ||
                Hint->foreignName() == "__builtin_expect")) {
      Test = (*Hint->Arguments)[0];
    } else {
      return Test;
    }
  }
}

/// A named constant is a setting that users flip, so both of its sides count.
static std::optional<bool> literalOutcome(const Code &In, const Node *Test) {
  for (const Token &Tok : In.tokens().slice(Test->Tokens))
    if (Tok.isIdentifier())
      return std::nullopt;
  return outcomeOf(Test, In.frame());
}

static bool isSuccessCode(const Node *Operand) {
  const auto *Named = as<Name>(Operand);
  return Named && (Named->Spelling.ends_with("Success") ||
                   Named->Spelling.ends_with("_SUCCESS"));
}

static bool isErrorCode(const Node *Operand) {
  StringRef Code = as<Name>(Operand) ? as<Name>(Operand)->Spelling : "";
  return (Code.starts_with("cudaError") || Code.starts_with("CUDA_ERROR_")) &&
         !Code.contains_insensitive("ready");
}

bool meansFailure(const Code &In, const Node *Test, bool Outcome,
                  unsigned Depth) {
  Test = coreOf(Test, Outcome);
  if (const auto *Joined = as<Binary>(Test)) {
    auto Means = [&](const Node *Side, bool Own) {
      return meansFailure(In, Side, Own, Depth);
    };
    if (Joined->isLogical())
      return (Joined->Operator == "&&") == Outcome
                 ? Means(Joined->Left, Outcome) || Means(Joined->Right, Outcome)
                 : Means(Joined->Left, Outcome) &&
                       Means(Joined->Right, Outcome);
    if (Joined->Operator == "=")
      return Means(Joined->Right, Outcome);
    if (!isOneOf(Joined->Operator, {"==", "!="}))
      return false;
    if ((Joined->Operator == "!=") != Outcome)
      return isErrorCode(Joined->Left) || isErrorCode(Joined->Right);
    return isSuccessCode(Joined->Left) || isSuccessCode(Joined->Right) ||
           (isNull(Joined->Right) && Means(Joined->Left, true));
  }
  if (const auto *Made = as<Invocation>(Test))
    return Outcome && Made->name() && libraryOfFunction(Made->name()->Spelling);
  const auto *Own = as<Declaration>(Test);
  const auto *Status =
      as<Variable>(Own ? Own->Declared.empty() ? nullptr : Own->Declared.front()
                   : as<Name>(Test) ? as<Name>(Test)->Meant
                                    : nullptr);
  if (!Status || Depth > MaxVariableDepth)
    return false;
  if (isOneOf(typeOf(*Status, In.frame()).Spelling,
              {"cudaError_t", "CUresult"}))
    return Outcome && Status->Type.isPlain();
  return Status->Initializer && Status->Use == Variable::Role::Local &&
         meansFailure(In, Status->Initializer, Outcome, Depth + 1);
}

/// Two tests count as one if they have the same words, call nothing, and no
/// variable in them was assigned in between.
uint32_t identify(const FunctionFlow &Flow, Range Part) {
  const TokenList &Tokens = Flow.In.tokens();
  // An index would differ between the units that have the function.
  auto PlaceOf = [&](uint32_t At) { return Tokens.fingerprint({At, At + 1}); };
  uint64_t Seed = 0;
  for (uint32_t At = Part.Begin; At < Part.End; ++At) {
    const Name *Named =
        Tokens[At].isIdentifier() ? Flow.In.tree().nameAt(At) : nullptr;
    if (!Named)
      continue;
    if (const Invocation *Made = invocationOf(*Named);
        Made && !(Named->isMember() && !Made->Arguments->size()))
      Seed = Seed * 31 + PlaceOf(At);
    // A loop's own counter is a new variable in each loop.
    if (as<Variable>(Named->Meant) && !Part.contains(Named->Meant->At))
      Seed = Seed * 31 + Flow.Versions.lookup(Named->Meant) +
             (as<Variable>(Named->Meant)->isLocal() ? PlaceOf(Named->Meant->At)
                                                    : 0);
  }
  return Tokens.hash(Part, Seed);
}

static uint32_t identify(const FunctionFlow &Flow, const Node &Test) {
  Range Part = Test.Tokens;
  const TokenList &Tokens = Flow.In.tokens();
  while (Tokens.opens(Part.Begin, "(") && Tokens.skip(Part.Begin) == Part.End)
    Part = Tokens.inside(Part.Begin);
  return identify(Flow, Part);
}

/// A `bool` that the function sets itself is mostly "all is well so far", whose
/// other side is an error being handled.
static bool isOwnFlag(const Node *Test) {
  bool Ignored = false;
  const auto *Named = as<Name>(coreOf(Test, Ignored));
  const auto *Flag = Named ? as<Variable>(Named->Meant) : nullptr;
  return Flag && Flag->Use == Variable::Role::Local && !Flag->Type.IsConst &&
         Flag->Type.Builtin == "bool";
}

/// Whether it is a flag that is raised beside each launch, and never lowered.
static bool tellsOfLaunch(const Code &In, const Node *Test) {
  if (!as<Name>(Test) || !isOwnFlag(Test))
    return false;
  llvm::SmallDenseSet<uint32_t> Flagged;
  for (const Name *Each :
       mentionsOf(*as<Variable>(as<Name>(Test)->Meant), In.frame())) {
    Use Mention = classify(*Each, In.frame());
    if (Mention.How == Use::Kind::Read)
      continue;
    if (!as<Literal>(Mention.Value) ||
        as<Literal>(Mention.Value)->Text != "true")
      return false;
    const auto *Around = enclosing<Block>(*Each);
    if (Around && !Around->contains(*Test) && Each->At < Test->At)
      Flagged.insert_range(In.tokens().chevrons(Around->Tokens));
  }
  return !Flagged.empty() &&
         Flagged.size() ==
             In.tokens()
                 .chevrons({enclosing<Routine>(*Test)->At, Test->At})
                 .size();
}

static Frontier after(FunctionFlow &Flow, Frontier From,
                      function_ref<void()> Add) {
  Flow.Graph.moveTo(std::move(From));
  if (Flow.Graph.isReachable())
    Add();
  return Flow.Graph.take();
}

static Outcomes addLogical(FunctionFlow &Flow, const Binary &Joined,
                           bool IsRepeatable) {
  bool Decides = Joined.Operator == "||";
  Outcomes Left = addTest(Flow, Joined.Left, IsRepeatable);
  Frontier Skipping = Decides ? Left.Holds : Left.Fails;
  // What skips a check and ends as its failure would is handling an error.
  if (isOwnFlag(Joined.Left) || meansFailure(Flow.In, Joined.Right, Decides))
    Skipping =
        after(Flow, Skipping, [&] { Flow.Graph.add(FlowNode::Kind::Failure); });
  Flow.Graph.moveTo(Decides ? Left.Fails : Left.Holds);
  Outcomes Right = addTest(Flow, Joined.Right, IsRepeatable);
  Frontier &Decided = Decides ? Right.Holds : Right.Fails;
  Flow.Graph.moveTo(Decided);
  Flow.Graph.merge(Skipping);
  Decided = Flow.Graph.take();
  return Right;
}

Outcomes addTest(FunctionFlow &Flow, const Node *Whole, bool IsRepeatable) {
  bool IsDirect = true;
  const Node *Test = coreOf(Whole, IsDirect);
  const auto *Joined = as<Binary>(Test);
  bool IsLogical = Joined && Joined->isLogical();
  Outcomes Result;
  if (IsLogical) {
    Result = addLogical(Flow, *Joined, IsRepeatable);
  } else {
    if (const auto *Own = as<Declaration>(Test))
      for (const Decl *Each : Own->Declared)
        if (as<Variable>(Each))
          addInitializer(Flow, *as<Variable>(Each), /*IsTested=*/true);
    if (!as<Declaration>(Test))
      addExpression(Flow, Test);
    Result.Fails = Result.Holds = Flow.Graph.take();
  }
  // A chain is identified as a whole and by its ends, not by each of its links.
  const auto *Outer = as<Binary>(Whole->Parent);
  IsRepeatable &= !IsLogical || !Outer || Outer->Operator != Joined->Operator;
  uint32_t Same = IsRepeatable ? identify(Flow, *Test) : 0;
  std::optional<bool> Always =
      IsLogical ? std::nullopt : literalOutcome(Flow.In, Test);
  // What skips this check has launched nothing.
  const auto *Branch = as<If>(Whole->Parent);
  bool SkipsOnlyCheck = !Flow.Result.Launches.empty() && IsDirect && Branch &&
                        Branch->Then && tellsOfLaunch(Flow.In, Test) &&
                        readsLastErrorIn(Flow.In, *Branch->Then);
  for (auto [Outcome, Paths] :
       {std::pair(true, &Result.Holds), {false, &Result.Fails}})
    *Paths = after(Flow, Always == !Outcome ? Frontier() : *Paths, [&] {
      if (IsRepeatable && !Always)
        Flow.Graph.assume(Same, Outcome);
      if (!IsLogical && (meansFailure(Flow.In, Test, Outcome) ||
                         (!Outcome && SkipsOnlyCheck)))
        Flow.Graph.add(FlowNode::Kind::Failure);
    });
  if (!IsDirect)
    std::swap(Result.Holds, Result.Fails);
  return Result;
}

/// Returns how many conditions it has entered.
static unsigned enterConditions(FunctionFlow &Flow, const Node *Test,
                                bool Outcome, bool IsLink = false) {
  Test = coreOf(Test, Outcome);
  const auto *Joined = as<Binary>(Test);
  bool ImpliesBoth =
      Joined && Joined->isLogical() && (Joined->Operator == "&&") == Outcome;
  unsigned Count = !ImpliesBoth || !IsLink;
  if (Count)
    Flow.Graph.enterCondition(identify(Flow, *Test), Outcome);
  if (ImpliesBoth)
    for (const Node *Side : {Joined->Left, Joined->Right})
      Count += enterConditions(Flow, Side, Outcome, /*IsLink=*/true);
  return Count;
}

void addBranch(FunctionFlow &Flow, const Node *Test, bool Outcome,
               Frontier From, function_ref<void()> Add) {
  Flow.Graph.moveTo(std::move(From));
  unsigned Entered = enterConditions(Flow, Test, Outcome);
  Add();
  while (Entered--)
    Flow.Graph.leaveCondition();
}

} // namespace cudalint
