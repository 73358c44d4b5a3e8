#include "Analysis/LibraryUses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint {

static constexpr unsigned MaxCallDepth = 200;

Note LibraryUse::note() const {
  if (!Object.empty())
    return {
        Where,
        (Function + " is used by " + llvm::sys::path::filename(Object)).str()};
  return {Where, Function.empty() ? "a kernel is launched here"
                                  : Function.str() + " is used here"};
}

/// Keeps one use a library: a call before a lookup, a sure one before a guess.
static void add(const LibraryUse &Use,
                llvm::SmallVectorImpl<LibraryUse> &Found) {
  auto *Known = std::ranges::find(Found, Use.Library, &LibraryUse::Library);
  if (Known == Found.end())
    Found.push_back(Use);
  else if (std::tie(Use.IsLookup, Use.NeedsUndefinedMacro) <
           std::tie(Known->IsLookup, Known->NeedsUndefinedMacro))
    *Known = Use;
}

/// An inline function needs its libraries only in the units that use it.
LibraryUses::Uses LibraryUses::usesThrough(Instance From, const Call &Made) {
  if (Made.isThroughVariable() || Made.MayBeDiscarded ||
      (Made.How == Call::Kind::Member && !Made.IsReceiverKnown))
    return {};
  if (const CudaLibrary *Library = libraryOfFunction(Made.Name)) {
    if (Made.How == Call::Kind::Member || Made.Qualifier.size() > 2 ||
        Calls.isDefinedFor(*From.In, Made.Name))
      return {};
    return {{Library, Made.Name, Made.Where, Made.How == Call::Kind::Lookup,
             Made.NeedsUndefinedMacro}};
  }
  // Whichever overload is meant, what they all need is needed.
  std::optional<Uses> Common;
  for (Instance Callee : Calls.resolve(From, Made).Targets) {
    if (Callee.In != From.In || !Callee.Body->IsDiscardable)
      return {};
    Uses Own = usesOf(Callee);
    if (!Common)
      Common = Own;
    llvm::erase_if(*Common, [&](const LibraryUse &Use) {
      return std::ranges::find(Own, Use.Library, &LibraryUse::Library) ==
             Own.end();
    });
  }
  for (LibraryUse &Use : Common ? *Common : Common.emplace())
    Use.NeedsUndefinedMacro |= Made.NeedsUndefinedMacro;
  return *Common;
}

LibraryUses::Uses LibraryUses::usesOf(Instance In) {
  if (In.Body->IsDeviceCode || CallDepth > MaxCallDepth)
    return {};
  if (auto [Known, IsNew] = OfFunction.try_emplace(In.key()); !IsNew)
    return Known->second;
  llvm::SaveAndRestore Deeper(CallDepth, CallDepth + 1);
  Uses Found;
  for (const Call &Made : In.Body->Calls)
    for (const LibraryUse &Use : usesThrough(In, Made))
      add(Use, Found);
  // A C++ compiler that takes a launch is another vendor's.
  if (In.In->IsCuda)
    for (const Launch &Each : In.Body->Launches)
      add({&runtimeLibrary(), "", Each.Where}, Found);
  return OfFunction[In.key()] = Found;
}

void LibraryUses::addUnit(const Unit &Each, const Compile &Step, Uses &Found) {
  if (!OfUnit.contains(&Each)) {
    Uses Own;
    for (const auto &Body : Each.Functions)
      if (!Body->IsDiscardable)
        for (const LibraryUse &Use : usesOf({&Each, Body.get()}))
          add(Use, Own);
    OfFunction.clear();
    OfUnit[&Each] = Own;
  }
  // A header or a flag that is unknown may define the macro after all.
  bool MayDefineMore = Each.MissesUnknownHeader || Step.HasUnknownFlags;
  for (const LibraryUse &Use : OfUnit[&Each])
    if (!(Use.NeedsUndefinedMacro && MayDefineMore) && !Step.IsDeviceOnly)
      add(Use, Found);
}

std::vector<LibraryUse> LibraryUses::in(const Target &Output) {
  Uses Found;
  uint32_t Opened = 0;
  bool MissesCode = false;
  for (const Compile &Step : Output.Compiles) {
    for (const Unit *Each : Sources.unitsOf(Step)) {
      addUnit(*Each, Step, Found);
      Opened |= Each->OpenedLibraries;
      MissesCode |= Each->MissesCode;
    }
  }
  for (LibraryUse &Use : Found)
    Use.MayBeDefined = MissesCode && !Use.Function.empty();
  for (const LibraryUse &Use : inPrebuilt(Output))
    add(Use, Found);
  // A program that names the library's file loads it before it looks.
  llvm::erase_if(Found, [&](const LibraryUse &Use) {
    return Use.IsLookup && (Opened >> Use.Library->Index & 1);
  });
  return {Found.begin(), Found.end()};
}

std::vector<LibraryUse> LibraryUses::in(const Unit &Each, const Compile &Step) {
  Uses Found;
  addUnit(Each, Step, Found);
  return {Found.begin(), Found.end()};
}

/// The main files of the units whose symbols it needs.
ArrayRef<const SourceFile *> LibraryUses::sourcesCalledBy(const Unit &Caller) {
  auto [Known, IsNew] = CalledBy.try_emplace(&Caller);
  if (!IsNew)
    return Known->second;
  llvm::SetVector<const SourceFile *, std::vector<const SourceFile *>> Sources;
  for (const auto &Body : Caller.Functions)
    for (const Call &Made : Body->Calls)
      if (Made.How != Call::Kind::Member || Made.IsReceiverKnown)
        for (Instance Callee :
             Calls.resolve({&Caller, Body.get()}, Made).Targets)
          if (!Callee.Body->IsDiscardable)
            Sources.insert(Callee.In->Files.front());
  return Known->second = Sources.takeVector();
}

std::vector<LibraryUse> LibraryUses::pulledFrom(const Target &Archive,
                                                TargetInBuild User) {
  // By main file, because calls may resolve to another configuration's unit.
  llvm::DenseMap<const SourceFile *, std::pair<const Unit *, const Compile *>>
      Members;
  for (const Target *Library : User.Variant.linkedParts(User.Output))
    if (Library->Type == Target::Kind::StaticLibrary)
      for (const Compile &Step : Library->Compiles)
        for (const Unit *Each : Sources.unitsOf(Step))
          Members[Each->Files.front()] = {Each, Library == &Archive ? &Step
                                                                    : nullptr};

  std::vector<const Unit *> Linked;
  for (const Compile &Step : User.Output.Compiles)
    llvm::append_range(Linked, Sources.unitsOf(Step));
  Uses Found;
  auto Pull = [&](const SourceFile *Source) {
    auto Member = Members.find(Source);
    if (Member == Members.end())
      return;
    auto [Pulled, Step] = Member->second;
    Members.erase(Member);
    Linked.push_back(Pulled);
    if (Step)
      addUnit(*Pulled, *Step, Found);
  };
  // Pull() adds to the list while it is gone through.
  for (size_t At = 0; At < Linked.size(); ++At)
    llvm::for_each(sourcesCalledBy(*Linked[At]), Pull);
  llvm::erase_if(Found, [](const LibraryUse &Use) { return Use.IsLookup; });
  return {Found.begin(), Found.end()};
}

} // namespace cudalint
