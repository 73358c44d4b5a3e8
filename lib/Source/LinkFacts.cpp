#include "LinkFacts.h"
#include "llvm/ADT/SetOperations.h"

namespace cudalint {

/// Records the device variables that the unit defines. Returns those that it
/// only declares, and that its host code does not fill in for itself.
static llvm::DenseSet<StringRef> addDeviceVariables(const Code &In,
                                                    Unit &Facts) {
  const auto &[Tokens, Source, Declared] = In;
  llvm::DenseSet<StringRef> External, Own;
  for (uint32_t At = 0; At < Tokens.size(); ++At) {
    if (!Tokens[At].isAny({"__device__", "__constant__"}))
      continue;
    uint32_t End = At;
    while (End < Tokens.size() && End < At + 10 &&
           !Tokens[End].isAny({";", "[", "=", "(", "{", ","}))
      ++End;
    StringRef Name = Tokens[End - 1].Text;
    if (!Tokens[End].isAny({";", "[", "="}) ||
        !Declared.Variables.contains(Name))
      continue;
    if (Tokens.mentions(In.headOf(End - 1), "extern") && !Tokens[End].is("=")) {
      External.insert(Name);
      continue;
    }
    Own.insert(Name);
    if (!Tokens.mentions(In.headOf(End - 1), "static"))
      Facts.DeviceDefinitions.push_back(Name.str());
  }
  llvm::set_subtract(External, Own);
  for (const Definition &Defined : Declared.Definitions) {
    if (External.empty() || Defined.Body == NoIndex ||
        Defined.Head.IsDeviceCode)
      continue;
    Range Body = Tokens.inside(Defined.Body);
    for (uint32_t At = Body.Begin; At < Body.End; ++At)
      External.erase(Tokens[At].Text);
  }
  return External;
}

/// Follows calls from the kernels that are sure to get code.
static void addDeviceLinkage(const Code &In, Unit &Facts) {
  const auto &[Tokens, Source, Declared] = In;
  llvm::DenseSet<StringRef> Launched, Called;
  for (const auto &Body : Facts.Functions)
    for (const Launch &Each : Body->Launches)
      Launched.insert(Each.Kernel);
  std::vector<const Definition *> Reached;
  for (const Definition &Defined : Declared.Definitions) {
    if (Defined.Body == NoIndex)
      continue;
    StringRef Name = Tokens[Defined.NameToken].Text;
    bool HasCode = !Defined.Head.IsDiscardable;
    if (HasCode && In.hasSpecifier(Defined, "__device__"))
      Facts.DeviceDefinitions.push_back(Name.str());
    if ((HasCode || Launched.contains(Name)) &&
        In.hasSpecifier(Defined, "__global__"))
      Reached.push_back(&Defined);
  }
  llvm::DenseSet<StringRef> External = addDeviceVariables(In, Facts);
  while (!Reached.empty()) {
    Range Body = Tokens.inside(Reached.back()->Body);
    // A parameter may hide a variable.
    llvm::DenseSet<StringRef> Hidden;
    for (uint32_t At = Reached.back()->NameToken;
         !External.empty() && At < Body.Begin; ++At)
      Hidden.insert(Tokens[At].Text);
    Reached.pop_back();
    for (uint32_t At = Body.Begin; At < Body.End; ++At) {
      const Token &Name = Tokens[At];
      if (External.contains(Name.Text) && !Hidden.contains(Name.Text)) {
        // So may a local, which follows its type.
        if ((Tokens[At - 1].isWord() &&
             !Tokens[At - 1].isAny({"return", "else"})) ||
            Tokens[At - 1].isAny({".", "->"}))
          Hidden.insert(Name.Text);
        else if (!Name.NeedsUndefinedMacro && External.erase(Name.Text))
          Facts.ExternalDeviceVariables.push_back(
              {Name.Text.str(), Source.place(Name)});
      }
      // What is left out without `__CUDA_ARCH__` may be for the host alone.
      if (!Name.isWord() || !Tokens[At + 1].is("(") ||
          Name.NeedsUndefinedMacro || !Declared.Functions.contains(Name.Text) ||
          !Called.insert(Name.Text).second)
        continue;
      if (Declared.Functions.at(Name.Text).Definitions.empty())
        Facts.ExternalDeviceCalls.push_back(
            {Name.Text.str(), Source.place(Name)});
      else if (const Definition *Only = In.onlyDefinitionOf(Name.Text);
               Only && Only->Head.IsDeviceCode)
        Reached.push_back(Only);
    }
  }
}

/// A unit that names the versioned file too has only a fallback.
static void addOpenedStubs(const TokenList &Tokens, const Locator &Source,
                           Unit &Facts) {
  for (uint32_t At = 0; At < Tokens.size(); ++At) {
    const Token &Tok = Tokens[At];
    if (Tok.Type != Token::Kind::String)
      continue;
    if (Tok.Text.contains(".so.1"))
      return Facts.OpenedStubs.clear();
    if (Tok.isAny({"\"libcuda.so\"", "\"libnvidia-ml.so\""}) &&
        Tokens[At - 2].is("dlopen") && Tokens[At + 1].is(","))
      Facts.OpenedStubs.push_back(
          {Tok.Text.trim('"').str(), Source.spelling(Tok)});
  }
}

void addLinkFacts(const Code &In, Unit &Facts) {
  addDeviceLinkage(In, Facts);
  if (Facts.OpenedLibraries)
    addOpenedStubs(In.Tokens, In.Source, Facts);
}

} // namespace cudalint
