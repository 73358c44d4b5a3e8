// Finds the calls that a unit holds and does not make.

#include "Flow/FunctionFlow.h"

namespace cudalint {

/// Whether the test in the parentheses at \p Open is typed as false, alone or
/// before `&&`. A macro's value may differ in another build.
static bool isTypedFalse(Code &In, uint32_t Open) {
  const TokenList &Tokens = In.tokens();
  if (!Tokens[Open + 1].isAny({"false", "0"}) || !Tokens.opens(Open, "(") ||
      !Tokens[Open + 2].isAny({")", "&&", "and"}) ||
      In.source().isFromMacro(Tokens[Open + 1]))
    return false;
  for (uint32_t At = Open + 2; At < Tokens[Open].Partner; At = Tokens.skip(At))
    if (Tokens[At].isAny({"||", "or", "?", ","}))
      return false;
  return true;
}

static void noteNeverRun(Code &In) {
  const TokenList &Tokens = In.tokens();
  for (uint32_t At : Tokens.find("if")) {
    uint32_t Open = At + 1 + Tokens[At + 1].is("constexpr");
    if (!isTypedFalse(In, Open) || !Tokens.opens(Tokens.skip(Open), "{"))
      continue;
    Span Block = In.place(At),
         End = In.place(Tokens[Tokens.skip(Open)].Partner);
    if (Block && End.File == Block.File && End.End > Block.End)
      In.facts().NeverRun.push_back({Block.File, Block.Begin, End.End});
  }
}

static void noteSkippedCallers(Code &In) {
  Unit &Facts = In.facts();
  for (const auto &Body : Facts.Functions) {
    if (Body->Launches.empty() || !Body->IsDiscardable)
      continue;
    // Many classes have a `launch` or a `run`.
    StringRef Name = Body->Class.empty() ? Body->Name : Body->Class;
    if (llvm::any_of(In.directives().Skipped, [&](Span Block) {
          bool Has = false;
          if ((Block.File == Body->Where.File ||
               Block.File == Facts.Files.front()) &&
              Block.text().contains(Name))
            forEachWord(Block.text(),
                        [&](StringRef Word) { Has |= Word == Name; });
          return Has;
        }))
      Facts.WithSkippedCallers.push_back(Body->Where);
  }
}

void noteIdleCode(Code &In) {
  if (In.facts().LaunchPositions.empty())
    return;
  noteNeverRun(In);
  noteSkippedCallers(In);
}

} // namespace cudalint
