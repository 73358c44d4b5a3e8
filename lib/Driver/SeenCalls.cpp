#include "SeenCalls.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint {

/// A source that defines fewer of a library's functions only fills a gap in it.
static constexpr unsigned MinFunctionsOfLibrary = 4;

SeenCalls::SeenCalls(const SourcePlan &Plan, MentionIndex &Index)
    : Index(Index) {
  for (const auto &[Path, File] : Plan.Files)
    for (const Unit &Facts : File.Units)
      for (const auto &Body : Facts.Functions)
        add(*Body);
  for (const auto &[Path, File] : Plan.Files) {
    llvm::SmallDenseMap<const Unit *, Libraries> OfUnit;
    for (const Unit &Facts : File.Units)
      OfUnit[&Facts] = librariesOf(Facts);
    for (const SourceUse &Use : File.Uses) {
      auto Own = OfUnit.find(File.unitOf(Use));
      if (Own == OfUnit.end())
        continue;
      for (auto [Each, Called] : Own->second.CalledInFiles)
        CalledUnder[{Each, Use.Flags}] |= Called;
      HeadersUnder[Use.Flags].insert_range(llvm::drop_begin(Own->first->Files));
      if (Use.IsDefault) {
        CalledBy[Use.Output] |= Own->second.Called;
        DefinedBy[Use.Output] |= Own->second.Defined;
      }
    }
  }
}

void SeenCalls::add(const Function &Body) {
  auto [Known, IsNew] = CalledInFunction.try_emplace(&Body);
  if (!IsNew)
    return;
  for (const Call &Made : Body.Calls) {
    const CudaLibrary *Library = libraryOfFunction(Made.Name);
    if (!Library || !Made.Where)
      continue;
    Known->second |= 1U << Library->Index;
    CalledInFile[Made.Where.File] |= 1U << Library->Index;
    Lines.insert({Made.Where.File, Made.Where.line()});
  }
  for (const Launch &Each : Body.Launches)
    for (unsigned Line = Each.Where.line(); Line <= Each.Where.atEnd().line();
         ++Line)
      Lines.insert({Each.Where.File, Line});
}

SeenCalls::Libraries SeenCalls::librariesOf(const Unit &Facts) const {
  Libraries Found;
  for (const SourceFile *Each : Facts.Files)
    if (!Facts.SkipsHeaders && calledIn(*Each))
      Found.CalledInFiles.try_emplace(Each);
  llvm::SmallDenseMap<const CudaLibrary *, unsigned> Definitions;
  for (const auto &Body : Facts.Functions) {
    uint32_t Called = CalledInFunction.lookup(Body.get());
    if (Called)
      Found.CalledInFiles[Body->Where.File] |= Called;
    // A source, unlike a header, is taken to use what it defines.
    if (!Body->IsDiscardable || Body->Where.File == Facts.Files.front())
      Found.Called |= Called;
    if (const CudaLibrary *Own = Body->IsDiscardable || !Body->Class.empty()
                                     ? nullptr
                                     : libraryOfFunction(Body->Name);
        Own && ++Definitions[Own] == MinFunctionsOfLibrary)
      Found.Defined |= 1U << Own->Index;
  }
  return Found;
}

std::vector<const SourceFile *>
SeenCalls::reachableUnder(const SourceFile &Source, const SourceFlags *Flags) {
  const llvm::DenseSet<const SourceFile *> &Seen = HeadersUnder[Flags];
  llvm::SetVector<const SourceFile *, std::vector<const SourceFile *>> Reached;
  Reached.insert(&Source);
  ArrayRef<StringRef> OwnMacros = Index.of(Source).Macros;
  for (size_t At = 0; At < Reached.size(); ++At) {
    const SourceFile &Header = *Reached[At];
    // With the source's own macros, it may include more.
    bool IsKnown = Seen.contains(&Header) &&
                   llvm::none_of(OwnMacros, [&](StringRef Macro) {
                     return Header.contents().contains(Macro);
                   });
    for (const SourceFile *Each : Index.includedBy(Header))
      if (!IsKnown || Seen.contains(Each))
        Reached.insert(Each);
  }
  return Reached.takeVector();
}

bool SeenCalls::hasUnseenLines(const SourceFile &File) {
  auto [Known, IsNew] = HasUnseenLines.try_emplace(&File);
  if (IsNew)
    Known->second = llvm::any_of(Index.of(File).Lines, [&](unsigned Line) {
      return !Lines.contains({&File, Line});
    });
  return Known->second;
}

static uint32_t linkedLibraries(const Target &Output) {
  uint32_t Linked = uint32_t(Output.LinksRuntime) << runtimeLibrary().Index;
  for (const LinkedLibrary &Each : Output.Libraries)
    if (const CudaLibrary *Library = libraryNamed(Each.Name))
      Linked |= 1U << Library->Index;
  return Linked;
}

uint32_t SeenCalls::settledLibraries(const SourceUse &Use) {
  auto [Known, IsNew] = Settled.try_emplace(
      Use.Output,
      Use.Output->HasUnknownInputs ? ~0U : linkedLibraries(*Use.Output));
  for (auto Above = Use.Variant->Parent; IsNew && Above;
       Above = Use.Project->Configurations[*Above].Parent)
    if (const Target *Same =
            Use.Project->Configurations[*Above].find(Use.Output->Name))
      Known->second |= (linkedLibraries(*Same) & CalledBy.lookup(Same)) |
                       DefinedBy.lookup(Same);
  return Known->second;
}

} // namespace cudalint
