// Uses of what some toolkit no longer has. The rule decides which of them
// matter for the toolkits linted for.

#include "Constants.h"
#include "Usage/Finders.h"
#include "Usage/InlinePtx.h"
#include "cudalint/Cuda/ApiTables.h"
#include "llvm/ADT/Sequence.h"

namespace cudalint {

using Kind = RemovedApi::Kind;

static bool isInteger(const Code &In, Range Argument) {
  if (evaluateConstant(In.Tokens, Argument))
    return true;
  uint32_t Last = Argument.End - 1;
  if (Argument.empty() || !In.Tokens[Last].isWord())
    return false;
  std::optional<Declarator> Variable = In.declarationOf(Last);
  return In.Tokens[Last].is("cudaCpuDeviceId") ||
         (Variable &&
          In.hasType(*Variable, {"int", "unsigned", "int32_t", "CUdevice"}));
}

static bool hasOldSignature(const Code &In, uint32_t At, StringRef Old) {
  SmallVector<Range> Arguments = In.argumentsOf(At);
  if (Arguments.size() != Old.size())
    return false;
  return llvm::all_of(llvm::seq(Old.size()), [&](size_t Index) {
    return !In.Tokens.mentions(Arguments[Index], "...") &&
           (Old[Index] != 'i' || isInteger(In, Arguments[Index]));
  });
}

static bool returnsStructure(const Code &In, StringRef Function,
                             StringRef Structure) {
  auto Known = In.Declared.Functions.find(Function);
  if (Known != In.Declared.Functions.end())
    return lastTypeWord(In.Tokens, Known->second.Position) == Structure;
  // PyTorch's.
  return Structure == "cudaDeviceProp" &&
         (Function == "getCurrentDeviceProperties" ||
          Function == "getDeviceProperties");
}

/// Whether the expression that ends at \p Last is, or points to, a \p
/// Structure.
static bool isStructure(const Code &In, uint32_t Last, StringRef Structure,
                        bool FollowsAuto = true) {
  const TokenList &Tokens = In.Tokens;
  while (Tokens[Last].is("]") && Tokens[Last].Partner != NoIndex)
    Last = Tokens[Last].Partner - 1;
  if (Tokens[Last].is(")") && Tokens[Last].Partner != NoIndex) {
    const Token &Callee = Tokens[Tokens[Last].Partner - 1];
    return Callee.isWord() && !isSyntaxKeyword(Callee.Text)
               ? returnsStructure(In, Callee.Text, Structure)
               : Tokens[Last - 2].is("*") &&
                     isStructure(In, Last - 1, Structure, FollowsAuto);
  }
  std::optional<Declarator> Variable = In.declarationOf(Last);
  if (!Variable || !In.hasType(*Variable, {"auto"}))
    return Variable && In.hasType(*Variable, Structure);
  return FollowsAuto && !Variable->Initializer.empty() &&
         isStructure(In, Variable->Initializer.End - 1, Structure, false);
}

static bool declaresReference(const Code &In, uint32_t At) {
  uint32_t After = In.Tokens.skipTemplateArguments(At + 1, false);
  return After != NoIndex && In.Tokens[After].isWord() && !In.functionAt(At) &&
         !In.Tokens[At - 1].is("::") &&
         !In.Declared.Classes.contains(In.Tokens[At].Text) &&
         !In.Declared.Aliases.contains(In.Tokens[At].Text);
}

/// A project that opens the namespace has its own copy, or a stand-in.
static bool isInToolkitNamespace(const Code &In, uint32_t At,
                                 StringRef Namespace) {
  return In.Tokens[At - 1].is("::") && In.Tokens[At - 2].is(Namespace) &&
         !In.Declared.Namespaces.contains(Namespace) &&
         llvm::any_of(
             In.Source.Directives.Includes, [&](const ForeignInclude &Include) {
               return Include.Where.text().split('/').first == Namespace;
             });
}

static bool isUse(const Code &In, uint32_t At, const RemovedApi &Row) {
  if (Row.Type == Kind::Field)
    return In.isMember(At) && !In.declares(Row.Scope) &&
           isStructure(In, At - 2, Row.Scope);
  if (!Row.Scope.empty())
    return isInToolkitNamespace(In, At, Row.Scope);
  if (Row.Type == Kind::Template)
    return declaresReference(In, At);
  if (In.isMember(At) || In.declares(In.Tokens[At].Text) ||
      (In.Tokens[At - 1].is("::") && In.Tokens[At - 2].isWord() &&
       !isSyntaxKeyword(In.Tokens[At - 2].Text)))
    return false;
  if (Row.Type == Kind::Signature)
    return hasOldSignature(In, At, Row.Arguments);
  return Row.Type == Kind::Name ||
         (Row.Type == Kind::Warp && !In.argumentsOf(At).empty());
}

static RemovedUse describeUse(const Code &In, uint32_t At, unsigned Row) {
  RemovedUse Use{Row, In.Tokens[At].Text.str(), In.spelling(At)};
  if (!Use.Where)
    Use.Where = In.place(At);
  for (Range Argument : In.argumentsOf(At))
    Use.Arguments.push_back(In.spellingBeside(At, Argument));
  if (llvm::is_contained(Use.Arguments, Span()))
    Use.Arguments.clear();
  return Use;
}

static void findRemovedHeaders(const DirectiveLog &Log, Usage &Uses) {
  for (const ForeignInclude &Include : Log.Includes)
    for (unsigned Row : removedApisNamed(Include.Where.text()))
      if (removedApis()[Row].Type == Kind::Header &&
          !Log.isUnder(Include, std::mem_fn(&Guard::IsDoubtful)))
        Uses.Removed.push_back(
            {Row, Include.Where.text().str(), Include.Where});
}

void findRemovedApis(const Code &Host, Usage &Uses) {
  findRemovedHeaders(Host.Source.Directives, Uses);
  for (uint32_t At = 0; At < Host.Tokens.size(); ++At) {
    const Token &Word = Host.Tokens[At];
    if (!Word.isWord() || (Word.Text.size() < StringRef("texture").size() &&
                           !Host.Tokens[At - 1].is("::")))
      continue;
    for (unsigned Row : removedApisNamed(Word.Text))
      if (!removedApis()[Row].isWarpOperation() &&
          isUse(Host, At, removedApis()[Row]) && !Host.isDoubtful(At))
        Uses.Removed.push_back(describeUse(Host, At, Row));
  }
}

/// Only the assembler rejects votes and PTX, and it never sees an inline
/// function that nothing calls.
static bool mayGetCode(const Code &In, uint32_t At) {
  const Definition *Function = In.functionAt(At);
  if (!Function || !Function->Head.IsDiscardable)
    return true;
  // A functor is used by the name of its class.
  const auto &Head = Function->Head;
  return In.Tokens.mentions({In.Tokens.skip(Function->Body), In.Tokens.size()},
                            Head.Name == "operator()" ? Head.Class : Head.Name);
}

void findWarpOperations(const Code &Device, Arch Target, Usage &Uses) {
  auto Add = [&](uint32_t At, RemovedUse Use) {
    Use.Target = Target.Number;
    if (!Device.isDoubtful(At) &&
        (Use.Name.starts_with("__shfl") || mayGetCode(Device, At)))
      Uses.Removed.push_back(std::move(Use));
  };
  for (uint32_t At = 0; At < Device.Tokens.size(); ++At) {
    if (!Device.Tokens[At].isWord())
      continue;
    for (unsigned Row : removedApisNamed(Device.Tokens[At].Text))
      if (removedApis()[Row].Type == Kind::Warp &&
          isUse(Device, At, removedApis()[Row]))
        Add(At, describeUse(Device, At, Row));
    for (const PtxInstruction &Each : instructionsAt(Device, At))
      for (unsigned Row : removedApisNamed(Each.mnemonic()))
        if (removedApis()[Row].Type == Kind::Ptx && !Each.hasModifier("sync"))
          Add(Each.Token, {Row, Each.Opcode, Each.Where});
  }
}

} // namespace cudalint
