// What one device pass uses that its architecture does not have.

#include "Usage/Finders.h"
#include "Usage/InlinePtx.h"
#include "Usage/Reachability.h"
#include "cudalint/Cuda/ApiTables.h"
#include <set>

namespace cudalint {

/// The qualifier that is the type of the call's first argument, or "".
static StringRef operandType(const Code &In, uint32_t Call,
                             const GpuFeature &Row) {
  Range Operand = In.argumentsOf(Call).front();
  if (Range Bare = In.stripCasts(Operand); Bare.Begin > Operand.Begin + 2) {
    // The outermost cast ends in `T *`.
    uint32_t Star = Operand.Begin;
    while (Star < Bare.Begin && !In.Tokens[Star].is("*"))
      ++Star;
    StringRef Type = In.Tokens[Star - 1].Text;
    return llvm::is_contained(Row.Qualifiers, Type) ? Type : "";
  }
  Operand.Begin += In.Tokens[Operand.Begin].isAny({"&", "*"});
  uint32_t After = Operand.Begin + 1;
  while (In.Tokens.opens(After, "["))
    After = In.Tokens.skip(After);
  if (After != Operand.End && !In.Tokens[After].is("+"))
    return {};
  std::optional<Declarator> Variable = In.localDeclarationOf(Operand.Begin);
  for (StringRef Type : Row.Qualifiers)
    if (Variable && In.hasType(*Variable, Type) &&
        !In.Tokens.mentions(Variable->Type, "<"))
      return Type;
  return {};
}

/// How a message names the feature, if the word at \p At uses it.
static std::string matchWord(const Code &In, uint32_t At,
                             const GpuFeature &Row) {
  const TokenList &Tokens = In.Tokens;
  std::string Name = Tokens[At].Text.str();
  if (Row.Type == GpuFeature::Kind::Ptx || In.isMember(At) || In.declares(Name))
    return {};
  if (Row.Type == GpuFeature::Kind::Call) {
    if (!Tokens.opens(At + 1, "("))
      return {};
    if (Row.Qualifiers.empty())
      return "'" + Name + "'";
    StringRef Type = In.argumentsOf(At).empty() ? "" : operandType(In, At, Row);
    return Type.empty() ? "" : "'" + Name + "' on " + Type.str();
  }
  uint32_t After = Tokens.skipTemplateArguments(At + 1);
  if (After == NoIndex)
    return {};
  Range Arguments{At + 1, After};
  auto Has = [&](StringRef Word) { return Tokens.mentions(Arguments, Word); };
  const auto *Type = llvm::find_if(Row.Qualifiers, Has);
  if (Type == Row.Qualifiers.end() ||
      !(Has("matrix_a") || Has("matrix_b") || Has("accumulator")))
    return {};
  return "a WMMA fragment of " + Type->str();
}

static std::string matchInstruction(const PtxInstruction &Each,
                                    const GpuFeature &Row) {
  auto StartsWith = [&](StringRef Name) { return Each.startsWith(Name); };
  auto Has = [&](StringRef Modifier) { return Each.hasModifier(Modifier); };
  bool Matches = Row.Type == GpuFeature::Kind::Ptx &&
                 llvm::any_of(Row.Names, StartsWith) &&
                 (Row.Qualifiers.empty() || llvm::any_of(Row.Qualifiers, Has));
  return Matches ? "the instruction '" + Each.Opcode + "'" : "";
}

void findMissingFeatures(const Code &Device, Arch Target, Usage &Uses) {
  // One guard serves all of a function's uses that need the same GPU.
  std::set<std::pair<const Definition *, Arch>> Reported;
  forEachCompiledDeviceWord(Device, [&](const Definition &In, uint32_t At) {
    auto Consider = [&](StringRef Key, uint32_t Token, Span Where, auto Match) {
      for (unsigned Index : gpuFeaturesNamed(Key)) {
        const GpuFeature &Row = gpuFeatures()[Index];
        std::string Name = Row.isAvailableOn(Target) ? "" : Match(Row);
        if (!Name.empty() && !Device.isDoubtful(Token) &&
            Reported.emplace(&In, Row.Archs.front()).second)
          Uses.Features.push_back(
              {Index, Name, Target, Where ? Where : Device.place(Token)});
      }
    };
    Consider(Device.Tokens[At].Text, At, {},
             [&](const GpuFeature &Row) { return matchWord(Device, At, Row); });
    for (const PtxInstruction &Each : instructionsAt(Device, At))
      Consider(
          Each.mnemonic(), Each.Token,
          Device.Source.isInMacroDefinition(Device.Tokens[At]) ? Span()
                                                               : Each.Where,
          [&](const GpuFeature &Row) { return matchInstruction(Each, Row); });
  });
}

} // namespace cudalint
