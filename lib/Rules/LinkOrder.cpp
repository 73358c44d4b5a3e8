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

/// Whether a shared library gets by without the library that its link drops.
static bool worksWithout(TargetInBuild In, const LibraryUse &Use) {
  Target Rest = In.Output;
  llvm::erase_if(Rest.Libraries, [&](const LinkedLibrary &Linked) {
    return libraryNamed(Linked.Name) == Use.Library;
  });
  return links(Rest, Use) || isSuppliedByOthers(In, Use);
}

static void checkUse(RuleContext &Context, TargetInBuild In,
                     const LibraryUse &Use) {
  bool IsShared = In.Output.Type == Target::Kind::SharedLibrary;
  const LinkedLibrary *Early = tooEarly(Context, In.Output, Use);
  if (!Early || Use.IsLookup || Use.MayBeDefined ||
      (In.Output.LinksRuntime && Use.Library == &runtimeLibrary()) ||
      (IsShared && worksWithout(In, Use)))
    return;
  Finding Found{
      In.Output.Where,
      llvm::formatv("-l{0} comes before the code that uses it, so the "
                    "linker drops it and {1} with \"undefined reference "
                    "to `{2}'\"; put it after the objects",
                    Early->Name,
                    IsShared ? "a program that uses this library fails"
                             : "fails",
                    Use.symbol())};
  Found.Notes = {Use.note(), {Early->Where, "the library is named here"}};
  noteConfiguration(In.Variant, Found);
  BuildEditor *Editor = Context.get<BuildEditors>().of(In.Project);
  if (Editor && Early->Name == Use.Library->LinkName)
    Found.Remedy = Editor->link(In, *Use.Library, /*KeepIfUnused=*/false);
  Context.report(std::move(Found), Use.Library->LinkName);
}

static void judge(RuleContext &Context) {
  // A finding here makes the driver read the whole project.
  auto Quiet = Context.Wanted.quiet();
  for (TargetInBuild In : allLinks(Context)) {
    if ((In.Output.HasUnknownInputs && !In.Output.UnknownsComeFirst) ||
        llvm::none_of(In.Output.Libraries, [](const LinkedLibrary &Linked) {
          return Linked.ServesOnly && libraryNamed(Linked.Name);
        }))
      continue;
    LibraryUses &Uses = Context.get<LibraryUses>();
    for (const LibraryUse &Use : Uses.in(In.Output))
      checkUse(Context, In, Use);
    for (const Target *Archive : In.Variant.linkedParts(In.Output))
      if (Archive->Type == Target::Kind::StaticLibrary)
        for (const LibraryUse &Use : Uses.pulledFrom(*Archive, In))
          checkUse(Context, In, Use);
  }
}

const RuleSteps LinkOrder = {.Judge = judge, .Traits = IsCausedAtNote};

} // namespace cudalint
