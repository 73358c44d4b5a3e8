#include "Analysis/Links.h"
#include "Analysis/DistinctLinks.h"

namespace cudalint {

std::vector<TargetInBuild> allLinks(RuleContext &Context) {
  std::vector<TargetInBuild> Links;
  for (const auto &[In, Parts] : Context.get<DistinctLinks>().All)
    if ((In.Output.Type == Target::Kind::Executable ||
         In.Output.Type == Target::Kind::SharedLibrary) &&
        !In.Project.StartedAt)
      Links.push_back(In);
  return Links;
}

bool links(const Target &Output, const LibraryUse &Use) {
  return Output.HasUnknownInputs || isKnownToLink(Output, Use);
}

bool isKnownToLink(const Target &Output, const LibraryUse &Use) {
  if (Output.LinksRuntime && Use.Library == &runtimeLibrary())
    return true;
  return llvm::any_of(Output.Libraries, [&](const LinkedLibrary &Linked) {
    const CudaLibrary *Library = libraryNamed(Linked.Name);
    if (Library == Use.Library)
      return !Use.IsLookup || Linked.IsAlwaysKept;
    // A shared library finds its symbols in whatever its own libraries load.
    if (Output.Type != Target::Kind::SharedLibrary)
      return false;
    if (Library)
      return llvm::is_contained(Library->Loads, Use.Library->LinkName);
    return StringRef(Linked.Name).contains("cuda") ||
           StringRef(Linked.Name).starts_with("torch");
  });
}

static bool isLinkedInto(const Target &Library, const Target &User) {
  // `-lname` may reach `libname.so.1` through a symbolic link.
  StringRef Name = libraryNameOfFile(Library.Name);
  return llvm::is_contained(User.Dependencies, Library.Name) ||
         llvm::any_of(User.Libraries, [&](const LinkedLibrary &Linked) {
           return Linked.Name == Name;
         });
}

/// Whether all programs that use \p Library link what it needs; nothing if it
/// has none.
static std::optional<bool> programsLink(const Configuration &Variant,
                                        const Target &Library,
                                        const LibraryUse &Use) {
  std::optional<bool> AllLink;
  for (const auto &User : Variant.Targets)
    if (User->Type == Target::Kind::Executable && isLinkedInto(Library, *User))
      AllLink = AllLink.value_or(true) && links(*User, Use);
  return AllLink;
}

bool isSuppliedByOthers(TargetInBuild In, const LibraryUse &Use) {
  for (const Target *Library : In.Variant.linkedParts(In.Output))
    if (Library != &In.Output && Library->Type == Target::Kind::SharedLibrary &&
        links(*Library, Use))
      return true;
  if (std::optional<bool> AllLink = programsLink(In.Variant, In.Output, Use))
    return *AllLink;
  // Its programs may exist only under a switch.
  return llvm::any_of(In.Project.Configurations,
                      [&](const Configuration &Other) {
                        return programsLink(Other, In.Output, Use) == true;
                      });
}

} // namespace cudalint
