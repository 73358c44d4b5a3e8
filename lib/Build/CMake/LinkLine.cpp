// What a target inherits from those that it links.

#include "Commands.h"
#include "Generator.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudalint::cmake {

/// Visits the link items of the head target and of all that it reaches, depth
/// first. Each target comes once, and \p Visit gets null for any other item.
static void
walkLinks(const Context &For,
          function_ref<void(const Text &, const TargetDefinition *)> Visit) {
  llvm::SmallPtrSet<const TargetDefinition *, 16> Seen = {For.Head};
  llvm::SmallPtrSet<const Properties *, 4> SeenForeign;
  List Waiting;
  auto Push = [&](const Text &Items) {
    List Evaluated = evaluateList(For, Items);
    std::ranges::move(llvm::reverse(Evaluated), std::back_inserter(Waiting));
  };
  Push(For.Head->Own.get("LINK_LIBRARIES"));
  while (!Waiting.empty() && For.CMake.spend(0, For.Head->Where)) {
    Text Item = std::move(Waiting.back());
    Waiting.pop_back();
    const TargetDefinition *Linked =
        Item.isKnown() ? For.CMake.State.findTarget(Item.str()) : nullptr;
    if (Linked && !Seen.insert(Linked).second)
      continue;
    Visit(Item, Linked);
    if (!Linked) {
      if (auto Set = For.CMake.State.OfForeignTargets.find(Item.str());
          Set != For.CMake.State.OfForeignTargets.end() &&
          SeenForeign.insert(&Set->second).second)
        Push(Set->second.get("INTERFACE_LINK_LIBRARIES"));
      continue;
    }
    Push(Linked->Own.get("IMPORTED_LINK_INTERFACE_LIBRARIES"));
    Push(Linked->Own.get("INTERFACE_LINK_LIBRARIES"));
  }
}

List collectProperty(const Context &For, StringRef Property) {
  List Items = evaluateList(For, For.Head->Own.get(Property));
  std::string Inherited = ("INTERFACE_" + Property).str();
  if (!For.Lenders) {
    For.Lenders.emplace();
    walkLinks(For, [&](const Text &, const TargetDefinition *Linked) {
      if (Linked)
        For.Lenders->push_back(Linked);
    });
  }
  for (const TargetDefinition *Linked : *For.Lenders)
    if (For.CMake.spend(Linked->Own.get(Inherited), For.Head->Where))
      llvm::append_range(Items, evaluateList(For, Linked->Own.get(Inherited)));
  return Items;
}

static void addLibrary(LinkLine &Line, StringRef Name, const Text &Item) {
  Span Typed = Item.spelling();
  Line.Words.push_back(
      Text::derived(("-l" + Name).str(), Typed ? Typed : Item.origin()));
}

/// Adds `Package::name`, which the project does not define.
static void addForeignTarget(LinkLine &Line, const Text &Item) {
  auto [Package, Name] = Item.str().split("::");
  StringRef Separate = separateLibraryIn(Package);
  if (Package == "CUDA") {
    for (const std::string &Library : toolkitTargetLibraries(Name))
      addLibrary(Line, Library, Item);
  } else if (!Separate.empty()) {
    addLibrary(Line, Separate, Item);
  } else if (!isListed("unrelated", Package)) {
    if (Package == "roc")
      addLibrary(Line, Name, Item);
    Line.addUnknown(Item.origin());
  }
}

static void addItem(const Project &State, LinkLine &Line, const Text &Item) {
  StringRef Name = Item.str();
  if (isOneOf(Name, {"debug", "optimized", "general"}))
    return;
  // CMake quotes a full path, and hands anything else to the shell.
  bool IsPath = Name.starts_with("/") || Name.substr(1).starts_with(":");
  if (Name.starts_with("-") ||
      (Name.contains(' ') && !(IsPath && !libraryNameOfFile(Name).empty()))) {
    llvm::append_range(Line.Words, splitCommandLine(Item));
  } else if (!Item.isKnown() || Name.contains('/') ||
             !libraryNameOfFile(Name).empty()) {
    Line.Words.push_back(Item);
  } else if (Name.contains("::")) {
    addForeignTarget(Line, Item);
  } else {
    addLibrary(Line, Name, Item);
    // A bare name may be a target of code that was not read.
    if (State.HasUnreadTargets && !libraryNamed(Name) &&
        !isListed("unrelated", Name))
      Line.addUnknown(Item.origin());
  }
}

static void addImported(LinkLine &Line, const TargetDefinition &Imported) {
  if (Imported.Type == TargetDefinition::Kind::Interface)
    return;
  for (StringRef Property :
       {"IMPORTED_IMPLIB", "IMPORTED_LOCATION", "IMPORTED_LOCATION_RELEASE"})
    if (const Text *File = Imported.Own.find(Property); File && !File->empty())
      return Line.Words.push_back(*File);
  Line.addUnknown(Imported.Where);
}

static void addOptions(const Context &For, LinkLine &Line) {
  const Properties &Variables = For.Home.FinalVariables;
  bool IsProgram = For.Head->Type == TargetDefinition::Kind::Executable;
  auto AddFlags = [&](const Text &Flags) {
    llvm::append_range(Line.Words, splitCommandLine(Flags));
  };
  // The compiler's flags are on the link line too. Unknown ones are the user's
  // or a package's flags for compiling, so only named libraries count.
  auto AddNamedLibraries = [&](StringRef Name) {
    if (!containsAny(Variables.get(Name).str(), {"-l", "-as-needed"}))
      return;
    for (const Text &Flag : splitCommandLine(Variables.get(Name))) {
      if (Flag.str().starts_with("-l") && Flag.str() != "-lineinfo")
        llvm::append_range(Line.Words, Flag.split(','));
      else if (Flag.str().starts_with("-Wl,") &&
               Flag.str().ends_with("-as-needed"))
        Line.Words.push_back(Flag);
    }
  };

  AddNamedLibraries("CMAKE_CXX_FLAGS");

  AddFlags(Variables.get(IsProgram ? "CMAKE_EXE_LINKER_FLAGS"
                                   : "CMAKE_SHARED_LINKER_FLAGS"));
  if (!IsProgram)
    AddFlags(Variables.get("CMAKE_MODULE_LINKER_FLAGS"));
  AddFlags(For.Head->Own.get("LINK_FLAGS"));
  for (Text Option : collectProperty(For, "LINK_OPTIONS")) {
    if (Option.str().starts_with("LINKER:"))
      Option = Text("-Wl,") + Option.slice(strlen("LINKER:"));
    AddFlags(Option.slice(Option.str().starts_with("SHELL:") ? 6 : 0));
  }
  Line.Words.emplace_back(OwnObjects);
  // Whether these are on the line, and where, depends on the language that
  // links. Those for CUDA never are, since the host's compiler does its links.
  AddNamedLibraries("CMAKE_C_FLAGS");
  AddFlags(Variables.get("CMAKE_C_STANDARD_LIBRARIES"));
  AddFlags(Variables.get("CMAKE_CXX_STANDARD_LIBRARIES"));
}

LinkLine linkLineOf(const Context &For) {
  const Project &State = For.CMake.State;
  LinkLine Line;

  addOptions(For, Line);
  walkLinks(For, [&](const Text &Item, const TargetDefinition *Linked) {
    if (!Linked)
      return addItem(State, Line, Item);
    if (Linked->UnknownInput)
      Line.addUnknown(Linked->UnknownInput);
    if (Linked->IsImported)
      addImported(Line, *Linked);
    else
      Line.Targets.push_back(Linked);
  });
  if (State.IsPartial || For.Head->UnknownInput)
    Line.addUnknown(For.Head->UnknownInput);
  return Line;
}

} // namespace cudalint::cmake
