#include "Fixes/WaitingHelpers.h"
#include "Fixes/SourceEdits.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Cuda/Library.h"

namespace cudalint {

using namespace syntax;

/// The wait, if that is all that the function asks of CUDA.
static const Call *onlyWaitOf(const Function &Body) {
  const Call *Wait = nullptr;
  for (const Call &Made : Body.Calls) {
    if (!libraryOfFunction(Made.Name) || describesError(Made.Name))
      continue;
    if (Wait || Made.Result == Call::Use::Dropped ||
        !isOneOf(Made.Name, {"cudaDeviceSynchronize", "cudaStreamSynchronize"}))
      return nullptr;
    Wait = &Made;
  }
  // One call before it may fetch the stream. More are work of its own.
  return Wait && Wait - Body.Calls.data() <= 1 && Body.Launches.empty()
             ? Wait
             : nullptr;
}

/// Repeats `CHECK(wait());` for the last error.
static std::vector<Edit> repeatCheck(const Code &In, const Invocation &Wait,
                                     const Node &Statement) {
  const Token &First = In.tokens()[Statement.Tokens.Begin];
  bool IsMacro = In.source().isFromMacro(First);
  if (!IsMacro && !(as<Evaluation>(&Statement) && as<List>(Wait.Parent)))
    return {};
  Span Whole = IsMacro ? In.source().expansion(First)
                       : typedSpan(In, *as<Evaluation>(&Statement)->Expression);
  // The call's own tokens may have a macro's parentheses around them.
  Span Own = typedSpan(In, *Wait.Callee),
       Arguments = typedSpan(In, *Wait.Arguments);
  if (!Own || !Whole.contains(Own) || !Whole.contains(Arguments) ||
      Whole.Begin == Own.Begin)
    return {};
  Own.End = Arguments.End;
  const SourceFile &File = *Whole.File;
  StringRef Indent = File.indentAt(Whole.Begin);
  bool StartsLine = File.columnOf(Whole.Begin) == Indent.size() + 1;
  return {{Whole.atBegin(),
           (File.contents().slice(Whole.Begin, Own.Begin) +
            "cudaGetLastError()" + File.contents().slice(Own.End, Whole.End) +
            ";" + (StartsLine ? File.newline() + Indent : Twine(" ")))
               .str()}};
}

static std::vector<Edit> addCheck(const Code &In, const Invocation &Wait) {
  const Node *Statement = &Wait;
  while (Statement && !as<Block>(Statement->Parent))
    Statement = Statement->Parent;
  if (!Statement)
    return {};
  // In a macro's use, the statement is the outermost one of its definition.
  Span Use = In.source().expansion(In.tokens()[Wait.Callee->At]);
  for (const Node *Above = Statement; Above; Above = Above->Parent)
    if (as<Block>(Above->Parent) &&
        In.source().expansion(In.tokens()[Above->Tokens.Begin]) == Use)
      Statement = Above;
  std::vector<Edit> Edits = repeatCheck(In, Wait, *Statement);
  const auto *Status = as<Variable>(Wait.Parent);
  Span Declared = Status && Statement == Status->Parent &&
                          !Status->Type.IsConst &&
                          !In.source().isFromMacro(In.tokens()[Wait.Callee->At])
                      ? typedSpan(In, *Statement)
                      : Span();
  if (!Declared.text().ends_with(";"))
    return Edits;
  const SourceFile &File = *Declared.File;
  return {{Declared.atEnd(), (File.newline() + File.indentAt(Declared.Begin) +
                              "if (" + Status->Spelling + " == cudaSuccess) " +
                              Status->Spelling + " = cudaGetLastError();")
                                 .str()}};
}

std::vector<WaitingHelper> findWaitingHelpers(Code &In) {
  std::vector<WaitingHelper> Found;
  if (!In.tokens().mentions("cudaDeviceSynchronize") &&
      !In.tokens().mentions("cudaStreamSynchronize"))
    return Found;
  for (const auto &Body : In.facts().Functions) {
    const Call *Wait = onlyWaitOf(*Body);
    if (!Wait || !Wait->Where)
      continue;
    Found.push_back({Body->Name, Wait->Name, Wait->Where});
    for (const Invocation *Written : In.tree().callsOf(Wait->Name))
      if (In.place(*Written->name()) == Wait->Where)
        Found.back().Edits = addCheck(In, *Written);
  }
  return Found;
}

} // namespace cudalint
