#include "Analysis/OptionalChecks.h"
#include "Analysis/CheckEffects.h"
#include "Analysis/ErrorFlow.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/DirectiveText.h"
#include "cudalint/Source/Launches.h"

namespace cudalint {

/// A longer block does more than turn checks on.
static constexpr size_t MaxBlockSize = 2000;

/// Skipped text has no tokens, so its words must tell.
static bool mayReadLastError(StringRef Text) {
  return !Text.contains("hipGetLastError") &&
         (containsAny(Text, {"LastError", "last_error", "cudaCheckError",
                             "CudaCheckError", "LastCudaError"}) ||
          llvm::any_of(WellKnownCheckers, [&](StringRef Checker) {
            return Text.contains(Checker);
          }));
}

static void addMacros(StringRef Block, bool IsSkipped,
                      std::vector<std::string> &Macros) {
  llvm::StringMap<std::pair<bool, bool>> ChecksAndDoesNot;
  for (StringRef Rest = Block; !(Rest = Rest.split('#').second).empty();) {
    StringRef Directive = continuedLine(Rest).ltrim();
    if (!Directive.consume_front("define "))
      continue;
    auto &[Checks, DoesNot] =
        ChecksAndDoesNot[Directive.ltrim().take_while(isNameChar)];
    (mayReadLastError(Directive) ? Checks : DoesNot) = true;
  }
  for (const auto &[Name, Ways] : ChecksAndDoesNot)
    if (Ways.first && (Ways.second || IsSkipped))
      Macros.push_back(Name.str());
}

/// `if (waits) { cudaStreamSynchronize(...); CHECK(cudaGetLastError()); }`
static void addWaitingModes(const Code &In, std::vector<Span> &Blocks) {
  for (StringRef Reader : {"cudaGetLastError", "cudaPeekAtLastError"})
    for (const syntax::Invocation *Read : In.tree().callsOf(Reader)) {
      const auto *Branch = enclosing<syntax::If>(*Read);
      if (as<syntax::Evaluation>(Read->Parent) || !Branch || Branch->Else ||
          !Branch->Then || !Branch->Then->contains(*Read) ||
          !In.tokens().chevrons(Branch->Tokens).empty())
        continue;
      for (StringRef Wait : {"cudaStreamSynchronize", "cudaDeviceSynchronize"})
        if (In.tokens().mentions(Wait, Branch->Then->Tokens))
          Blocks.push_back(In.place(*Branch));
    }
}

OptionalChecks findOptionalChecks(Code &In) {
  OptionalChecks Found;
  if (In.facts().LaunchPositions.empty())
    return Found;
  for (const Guard &Each : In.directives().Guards) {
    StringRef Block = Each.block();
    if (Each.IsIncludeGuard || Block.size() > MaxBlockSize ||
        Each.Test.text().trim() == "0" ||
        !containsAny(Block, {"rror", "CHECK", "Check"}) ||
        !mayReadLastError(Block))
      continue;
    addMacros(Block,
              Each.Tokens.Begin == Each.Tokens.End && !Block.contains("#else"),
              Found.Macros);
    if (Each.Tokens.Begin != Each.Tokens.End)
      continue;
    Found.Blocks.push_back(Each.Test);
    // With the block gone, a helper that only checks is empty, or has its name.
    if (const syntax::Routine *Helper = In.tree().functionAt(Each.Tokens.Begin);
        Helper && Helper->body() &&
        (Helper->body()->Children.empty() ||
         Helper->Spelling.contains_insensitive("check")))
      Found.Functions.push_back(Helper->Spelling.str());
  }
  addWaitingModes(In, Found.Blocks);
  if (Found.Blocks.empty() && Found.Macros.empty())
    return Found;
  for (const LaunchSite &Site : In.launches())
    if (const syntax::Routine *Around = enclosingFunction(*Site.Whole);
        Around && Around->body()) {
      Span Open = In.place(Around->body()->Tokens.Begin),
           Close = In.place(Around->body()->Tokens.End - 1);
      if (Open.File == Close.File && Open.Begin < Close.End)
        Found.Launchers.push_back({Open.File, Open.Begin, Close.End});
    }
  return Found;
}

bool OptionalChecks::follow(const Launch &Made) const {
  auto FollowStatement = [&](const std::optional<LaunchStatement> &Statement) {
    if (!Statement)
      return false;
    const auto Body = llvm::find_if(
        Launchers, [&](Span Each) { return Each.contains(Statement->Where); });
    // In a macro's definition, only what comes next is known to belong to it.
    const SourceFile *File = Statement->Where.File;
    uint32_t Begin = Statement->Where.End;
    StringRef Next =
        File->contents().substr(Begin).ltrim(" \t\r\n\\").split('\n').first;
    // A check that is commented out was given up on purpose.
    if (Next.starts_with("//") && mayReadLastError(Next) && Next.contains(");"))
      return true;
    Span Rest{File, Begin,
              Body == Launchers.end()
                  ? uint32_t(Next.end() - File->contents().begin())
                  : Body->End};
    // Nothing is reached beyond a `return` in the launch's own block.
    StringRef InBlock = Rest.text().substr(0, Rest.text().find_first_of("{}"));
    for (StringRef Each : llvm::split(InBlock, ';'))
      if (Each.ltrim().take_while(isNameChar) == "return")
        Rest.End =
            std::min<uint32_t>(Rest.End, Each.end() - File->contents().begin());
    bool HasMacro = false;
    forEachWord(Rest.text(), [&](StringRef Word) {
      HasMacro |= llvm::is_contained(Macros, Word);
    });
    return HasMacro || llvm::any_of(Blocks, [&](Span Test) {
             return Rest.contains(Test.atBegin());
           });
  };
  return FollowStatement(Made.Statement) || FollowStatement(Made.Shared);
}

bool OptionalChecks::areCalledAfter(const Function &Body, uint32_t Node) const {
  return !Functions.empty() &&
         llvm::any_of(nodesFrom(Body, Node), [&](uint32_t At) {
           const FlowNode &Each = Body.Nodes[At];
           return Each.Does == FlowNode::Kind::Call &&
                  llvm::is_contained(Functions, Body.Calls[Each.Operand].Name);
         });
}

} // namespace cudalint
