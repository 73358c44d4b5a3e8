#include "Analysis/OptionalChecks.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

/// A longer block does more than turn checks on.
static constexpr size_t MaxBlockSize = 2000;

/// Skipped text has no tokens, so its words must tell.
static bool mayReadLastError(StringRef Text) {
  return containsAny(Text, {"LastError", "LastCudaError", "last_error"}) &&
         !Text.contains("hipGetLastError");
}

static void addMacros(StringRef Block, std::vector<std::string> &Macros) {
  llvm::StringMap<std::pair<bool, bool>> ChecksAndDoesNot;
  for (StringRef Directive : llvm::split(Block, "\n#")) {
    if (Directive = Directive.ltrim(); !Directive.consume_front("define "))
      continue;
    auto &[Checks, DoesNot] =
        ChecksAndDoesNot[Directive.ltrim().take_while(isNameChar)];
    (mayReadLastError(Directive) ? Checks : DoesNot) = true;
  }
  for (const auto &[Name, Ways] : ChecksAndDoesNot)
    if (Ways.first && Ways.second)
      Macros.push_back(Name.str());
}

OptionalChecks findOptionalChecks(Code &In) {
  OptionalChecks Found;
  if (In.facts().LaunchPositions.empty())
    return Found;
  for (const Guard &Each : In.directives().Guards) {
    StringRef Block = Each.block();
    if (Each.IsIncludeGuard || Block.size() > MaxBlockSize ||
        Each.Test.text().trim() == "0" || !mayReadLastError(Block))
      continue;
    addMacros(Block, Found.Macros);
    if (Each.Tokens.Begin != Each.Tokens.End)
      continue;
    Found.Blocks.push_back(Each.Test);
    // With the block gone, a helper that only checks is empty.
    if (const syntax::Routine *Helper = In.tree().functionAt(Each.Tokens.Begin);
        Helper && Helper->body() && Helper->body()->Children.empty())
      Found.Functions.push_back(Helper->Spelling.str());
  }
  return Found;
}

bool OptionalChecks::follow(const Launch &Made) const {
  auto FollowStatement = [&](const std::optional<LaunchStatement> &Statement) {
    if (!Statement)
      return false;
    const SourceFile *File = Statement->Where.File;
    StringRef Rest = File->contents().substr(Statement->Where.End).ltrim();
    while (Rest.starts_with("//"))
      Rest = Rest.split('\n').second.ltrim();
    uint32_t Begin = Rest.begin() - File->contents().begin();
    Span Line{File, Begin, uint32_t(Begin + Rest.split('\n').first.size())};
    return llvm::is_contained(Macros, Rest.take_while(isNameChar)) ||
           (Rest.starts_with("#") && llvm::any_of(Blocks, [&](Span Test) {
              return Line.contains(Test.atBegin());
            }));
  };
  return FollowStatement(Made.Statement) || FollowStatement(Made.Shared);
}

bool OptionalChecks::areCalledAfter(const Function &Body, uint32_t Node) const {
  if (Body.Nodes[Node].Next.size() != 1)
    return false;
  const FlowNode &Next = Body.Nodes[Body.Nodes[Node].Next.front()];
  return Next.Does == FlowNode::Kind::Call &&
         llvm::is_contained(Functions, Body.Calls[Next.Operand].Name);
}

} // namespace cudalint
