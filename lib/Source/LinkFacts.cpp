#include "LinkFacts.h"

namespace cudalint {

static bool hasSpecifier(const TokenList &Tokens, const Definition &Defined,
                         StringRef Specifier) {
  for (uint32_t At = Defined.NameToken;
       At != NoIndex && !Tokens[At].isAny({";", "{", "}"}); --At)
    if (Tokens[At].is(Specifier))
      return true;
  return false;
}

/// Follows calls from the kernels that are sure to get code.
static void addDeviceLinkage(const TokenList &Tokens, const Locator &Source,
                             const Declarations &Declared, Unit &Facts) {
  llvm::DenseMap<StringRef, SmallVector<const Definition *, 1>> ByName;
  llvm::DenseSet<StringRef> Launched, Called;
  for (const auto &Body : Facts.Functions)
    for (const Launch &Each : Body->Launches)
      Launched.insert(Each.Kernel);
  std::vector<const Definition *> Reached;
  for (const Definition &Defined : Declared.Definitions) {
    if (Defined.Body == NoIndex)
      continue;
    StringRef Name = Tokens[Defined.NameToken].Text;
    ByName[Name].push_back(&Defined);
    bool HasCode = !Defined.Head.IsDiscardable;
    if (HasCode && hasSpecifier(Tokens, Defined, "__device__"))
      Facts.DeviceDefinitions.push_back(Name.str());
    if ((HasCode || Launched.contains(Name)) &&
        hasSpecifier(Tokens, Defined, "__global__"))
      Reached.push_back(&Defined);
  }
  while (!Reached.empty()) {
    Range Body = Tokens.inside(Reached.back()->Body);
    Reached.pop_back();
    for (uint32_t At = Body.Begin; At < Body.End; ++At) {
      const Token &Name = Tokens[At];
      // What is left out without `__CUDA_ARCH__` may be for the host alone.
      if (!Name.isWord() || !Tokens[At + 1].is("(") ||
          Name.NeedsUndefinedMacro || !Declared.Functions.contains(Name.Text) ||
          !Called.insert(Name.Text).second)
        continue;
      auto Own = ByName.find(Name.Text);
      if (Own == ByName.end())
        Facts.ExternalDeviceCalls.push_back(
            {Name.Text.str(), Source.place(Name)});
      else if (Own->second.size() == 1 && Own->second[0]->Head.IsDeviceCode)
        Reached.push_back(Own->second[0]);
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

void addLinkFacts(const TokenList &Tokens, const Locator &Source,
                  const Declarations &Declared, Unit &Facts) {
  addDeviceLinkage(Tokens, Source, Declared, Facts);
  if (Facts.OpenedLibraries)
    addOpenedStubs(Tokens, Source, Facts);
}

} // namespace cudalint
