// The libraries that objects and archives need which no build here makes.

#include "Analysis/LibraryUses.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

/// The library of `cuMemAlloc_v2` or `cuLaunchKernel_ptsz`.
static const CudaLibrary *libraryOfSymbol(StringRef Symbol) {
  Symbol.consume_back("_ptsz") || Symbol.consume_back("_ptds");
  if (const CudaLibrary *Library = libraryOfFunction(Symbol))
    return Library;
  Symbol = Symbol.rtrim("0123456789");
  return Symbol.consume_back("_v") ? libraryOfFunction(Symbol) : nullptr;
}

/// `f` for the symbol of a global function `f`, in C or in C++.
static StringRef functionName(StringRef Symbol) {
  size_t Length = 0;
  StringRef Rest = Symbol;
  return Rest.consume_front("_Z") && !Rest.consumeInteger(10, Length)
             ? Rest.take_front(Length)
             : Symbol;
}

static llvm::StringSet<> calledNames(const SourceModel &Sources,
                                     const Target &Output) {
  llvm::StringSet<> Names;
  for (const Compile &Step : Output.Compiles)
    for (const Unit *Each : Sources.unitsOf(Step))
      for (const auto &Body : Each->Functions)
        for (const Call &Made : Body->Calls)
          if (!Body->IsDiscardable && Made.How == Call::Kind::Plain)
            Names.insert(Made.Name);
  return Names;
}

uint32_t LibraryUses::suppliedByPrebuilt(const Target &Output) const {
  uint32_t Supplied = 0;
  for (const PrebuiltInput &Input : Output.Prebuilt) {
    auto Members = Sources.Prebuilt.find(Input.Path);
    if (Members == Sources.Prebuilt.end())
      return ~0U;
    for (const ObjectSymbols &Member : Members->second)
      for (StringRef Symbol : Member.Defined)
        if (const CudaLibrary *Library = libraryOfSymbol(Symbol))
          Supplied |= 1U << Library->Index;
  }
  return Supplied;
}

std::vector<LibraryUse> LibraryUses::inPrebuilt(const Target &Output) const {
  std::vector<std::pair<const PrebuiltInput *, const ObjectSymbols *>> Waiting;
  for (const PrebuiltInput &Input : Output.Prebuilt)
    if (auto Members = Sources.Prebuilt.find(Input.Path);
        Members != Sources.Prebuilt.end())
      for (const ObjectSymbols &Member : Members->second)
        Waiting.emplace_back(&Input, &Member);
  if (Waiting.empty())
    return {};

  // An archive's member is linked only if something needs what it defines.
  llvm::StringSet<> Needed = calledNames(Sources, Output);
  std::vector<LibraryUse> Found;
  auto TryToLink = [&](const auto &Entry) {
    auto [Input, Member] = Entry;
    if (StringRef(Input->Path).ends_with(".a") &&
        llvm::none_of(Member->Defined, [&](StringRef Symbol) {
          return Needed.contains(functionName(Symbol));
        }))
      return false;
    for (StringRef Symbol : Member->Needed) {
      Needed.insert(functionName(Symbol));
      if (const CudaLibrary *Library = libraryOfSymbol(Symbol))
        Found.push_back({.Library = Library,
                         .Function = Symbol,
                         .Where = Input->Where ? Input->Where : Output.Where,
                         .Object = Input->Path});
    }
    return true;
  };
  while (std::erase_if(Waiting, TryToLink))
    ;
  return Found;
}

} // namespace cudalint
