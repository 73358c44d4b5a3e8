// Block barriers that only some of a block's threads reach.

#include "Constants.h"
#include "Usage/Finders.h"

namespace cudalint {

static constexpr unsigned MaxVariableDepth = 6;
static constexpr int64_t WarpSize = 32;

static bool isBlockGroup(const Code &In, uint32_t At) {
  std::optional<Declarator> Group = In.localDeclarationOf(At);
  return Group && Group->Initializer.size() <= 7 &&
         (In.hasType(*Group, {"thread_block"}) ||
          (In.hasType(*Group, {"auto"}) &&
           In.Tokens[Group->Initializer.End - 3].is("this_thread_block")));
}

static bool isBarrier(const Code &In, uint32_t At) {
  const Token &Name = In.Tokens[At];
  if (Name.Text.starts_with("__syncthreads"))
    return In.Tokens[At + 1].is("(");
  if (!Name.is("sync") || !In.Tokens[At + 1].is("("))
    return false;
  return In.isMember(At)
             ? isBlockGroup(In, At - 2) ||
                   In.Tokens[At - 4].is("this_thread_block")
             : In.Tokens[At + 3].is(")") && isBlockGroup(In, At + 2);
}

/// Whether \p At names a free function whose every call meets a barrier.
static bool callsBarrier(const Code &In, uint32_t At) {
  const TokenList &Tokens = In.Tokens;
  const Definition *Callee =
      Tokens[At + 1].isAny({"(", "<"}) && !In.isMember(At)
          ? In.onlyDefinitionOf(Tokens[At].Text)
          : nullptr;
  if (!Callee || !Callee->Head.Class.empty() ||
      In.hasSpecifier(*Callee, "__global__"))
    return false;
  Range Body = Tokens.inside(Callee->Body);
  for (uint32_t Index = Body.Begin; Index < Body.End;
       Index = std::max(Index + 1, In.skipStatement(Index))) {
    if (Tokens[Index].is("__syncthreads"))
      return !Tokens.mentions({Body.Begin, Index}, "return");
  }
  return false;
}

static SmallVector<uint32_t> barriersIn(const Code &In, Range Part) {
  SmallVector<uint32_t> Found;
  for (uint32_t At = Part.Begin; At < Part.End; ++At)
    if (In.Tokens[At].isWord() && (isBarrier(In, At) || callsBarrier(In, At)))
      Found.push_back(At);
  return Found;
}

/// The value of a local variable that is given one only once.
static Range onlyValueOf(const Code &In, uint32_t Use) {
  const TokenList &Tokens = In.Tokens;
  std::optional<Declarator> Local = In.localDeclarationOf(Use);
  if (!Local || Local->Name == Use || Tokens[Local->Name - 1].isAny({"*", "&"}))
    return {};
  Range Value = Local->Initializer;
  for (uint32_t At : In.usesOf(*Local)) {
    if (Tokens[At + 1].isAny({"/=", ">>=", "&=", "-="}))
      return {};
    if (!Tokens[At + 1].is("="))
      continue;
    if (!Value.empty())
      return {};
    Value = {At + 2, Tokens.find({At, Tokens.size()}, ";")};
  }
  return Value;
}

/// Whether a division in \p Expression may give one result for a whole block.
static bool mayMergeThreads(const TokenList &Tokens, Range Expression) {
  for (uint32_t At = Expression.Begin; At < Expression.End; ++At) {
    if (!Tokens[At].isAny({"/", ">>"}) || Tokens[At + 1].is("warpSize"))
      continue;
    std::optional<int64_t> By =
        evaluateConstant(Tokens, {At + 1, Tokens.skip(At + 1)});
    if (!By || *By > (Tokens[At].is("/") ? WarpSize : llvm::Log2_64(WarpSize)))
      return true;
  }
  return false;
}

/// The word that makes the value differ between threads, or NoIndex. What
/// comes from memory or from a call may be the same for all.
static uint32_t threadDependence(const Code &In, Range Expression,
                                 unsigned Depth = 0) {
  const TokenList &Tokens = In.Tokens;
  if (Depth > MaxVariableDepth || mayMergeThreads(Tokens, Expression))
    return NoIndex;
  for (uint32_t At = Expression.Begin; At < Expression.End; ++At) {
    if (!Tokens[At].isWord() || In.isMember(At))
      continue;
    if (Tokens[At].is("threadIdx"))
      return At;
    if (uint32_t After = Tokens.skipTemplateArguments(At + 1, false);
        After < Expression.End && Tokens.opens(After, "("))
      At = After - 1;
    if (!Tokens.opensGroup(At + 1) &&
        threadDependence(In, onlyValueOf(In, At), Depth + 1) != NoIndex)
      return At;
    while (Tokens.opensGroup(At + 1))
      At = Tokens[At + 1].Partner;
  }
  return NoIndex;
}

void findDivergentBarriers(const Code &Host, const Definition &Function,
                           Usage &Uses) {
  Range Body = Host.Tokens.inside(Function.Body);
  if (barriersIn(Host, Body).empty())
    return;
  for (uint32_t At = Body.Begin; At < Body.End; ++At) {
    std::optional<IfStatement> If = Host.ifAt(At);
    if (!If)
      continue;
    SmallVector<uint32_t> Barriers = barriersIn(Host, If->Then),
                          Others = barriersIn(Host, If->Else);
    // Warps with roles of their own meet at barriers in both branches.
    if (Barriers.empty() == Others.empty())
      continue;
    uint32_t Cause = threadDependence(Host, If->Test);
    // `if (outside) return; else ...` is an early return.
    if (Cause == NoIndex ||
        Host.Tokens.mentions(Others.empty() ? If->Else : If->Then, "return"))
      continue;
    for (uint32_t Barrier : Others.empty() ? Barriers : Others)
      Uses.Barriers.push_back({Host.place(Barrier), Host.place(Cause)});
  }
}

} // namespace cudalint
