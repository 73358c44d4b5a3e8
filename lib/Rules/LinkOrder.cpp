#include "Analysis/CudaCompiles.h"
#include "Analysis/LibraryUses.h"
#include "Analysis/Links.h"
#include "Fixes/BuildEditors.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

/// Whether an object before the library needs any, and so may keep it.
static bool mayBeNeededSoFar(RuleContext &Context, const Target &Output,
                             const LinkedLibrary &Linked) {
  const CudaLibrary *Library = libraryNamed(Linked.Name);
  for (const Compile &Step : Output.Compiles) {
    // An object whose source is not known may stand anywhere.
    if (Step.Sources.empty() && Linked.InputsBefore)
      return true;
    for (const Unit *Each : Context.Sources.unitsOf(Step)) {
      if (!llvm::is_contained(*Linked.ServesOnly, Each->Files.front()->path()))
        continue;
      if (Step.Lang == Language::Cuda && Library == &runtimeLibrary())
        return true;
      if (llvm::any_of(Context.get<LibraryUses>().in(*Each, Step),
                       [&](const LibraryUse &Use) {
                         return Use.Library == Library ||
                                llvm::is_contained(Use.Library->Loads,
                                                   Library->LinkName);
                       }))
        return true;
    }
  }
  return false;
}

/// The last mention of the library, if every one comes too early.
static const LinkedLibrary *tooEarly(RuleContext &Context, const Target &Output,
                                     const LibraryUse &Use) {
  const LinkedLibrary *Last = nullptr;
  for (const LinkedLibrary &Linked : Output.Libraries) {
    if (libraryNamed(Linked.Name) != Use.Library)
      continue;
    if (!Linked.ServesOnly || Linked.IsAlwaysKept ||
        mayBeNeededSoFar(Context, Output, Linked))
      return nullptr;
    Last = &Linked;
  }
  return Last;
}

void checkLinkOrder(RuleContext &Context) {
  for (TargetInBuild In : allLinks(Context.Builds)) {
    // A shared library links all the same, and its user may make up for it.
    if (In.Output.HasUnknownInputs ||
        In.Output.Type != Target::Kind::Executable ||
        llvm::none_of(In.Output.Libraries, [](const LinkedLibrary &Linked) {
          return Linked.ServesOnly.has_value();
        }))
      continue;
    for (const LibraryUse &Use : Context.get<LibraryUses>().in(In.Output)) {
      const LinkedLibrary *Early =
          Use.IsLookup ? nullptr : tooEarly(Context, In.Output, Use);
      if (!Early)
        continue;
      Finding Found{
          In.Output.Where,
          llvm::formatv("-l{0} comes before the code that uses it, so the "
                        "linker drops it and fails with \"undefined reference "
                        "to `{1}'\"; put it after the objects",
                        Early->Name, Use.symbol())};
      Found.Notes = {Use.note(), {Early->Where, "the library is named here"}};
      noteConfiguration(In.Variant, Found);
      BuildEditor *Editor = Context.get<BuildEditors>().of(In.Project);
      if (Editor && Early->Name == Use.Library->LinkName)
        Found.Remedy = Editor->link(In, *Use.Library, /*KeepIfUnused=*/false);
      Context.report(std::move(Found), Use.Library->LinkName);
    }
  }
}

} // namespace cudalint
