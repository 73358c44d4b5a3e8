#include "OverrideFix.h"
#include "Syntax.h"
#include "cudalint/Build/BuildEditor.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

/// \p Option as it was typed, with its references; empty if it was computed.
static StringRef typedOption(const Text &Option) {
  Span Start = Option.slice(0, 2).spelling();
  if (!Start)
    return {};
  Start.End = make::logicalLineAt(Start).End;
  StringRef Typed = Start.text();
  Typed = Typed.take_front(make::findOutsideReferences(Typed, " \t\\#,;)", 2));
  // In a template or a loop, a reference means nothing anywhere else.
  bool IsPortable = Typed.find_first_of("\"'") == StringRef::npos &&
                    !Start.File->contents()
                         .slice(make::logicalLineAt(Start).Begin, Start.Begin)
                         .contains("$(foreach") &&
                    !Typed.contains("$$") && !Typed.contains("$(1)");
  return Typed.size() > 2 && IsPortable ? Typed.rtrim('/') : StringRef();
}

/// The `-L` option that a host linker lacks to find \p Library, or "".
static std::string searchPathFor(const MakeTargetDetails &Link,
                                 const CudaLibrary &Library,
                                 StringRef FindToolkit) {
  if (Link.IsLinkedByNvcc)
    return {};
  StringRef Subfolder = Library.IsStub ? "/stubs" : "";
  StringRef Known;
  for (const Text &Option : Link.LibraryDirs) {
    StringRef Path = Option.str().rtrim('/'), Typed = typedOption(Option);
    bool IsStubs = Path.ends_with("/stubs");
    bool IsToolkit = (Path.contains_insensitive("cuda") ||
                      Typed.contains_insensitive("cuda")) &&
                     (Path.ends_with("/lib64") || Path.ends_with("/lib"));
    if (Library.IsStub ? IsStubs : IsToolkit)
      return {};
    if (IsToolkit && !Typed.empty() && (Known.empty() || Path.ends_with("64")))
      Known = Typed;
  }
  if (!Known.empty())
    return (Known + Subfolder).str();
  std::string Root = Link.ToolkitVariable.empty()
                         ? FindToolkit.str()
                         : "$(" + Link.ToolkitVariable + ")";
  return ("-L" + Root + "/lib64" + Subfolder).str();
}

std::string linkArguments(const MakeTargetDetails &Link,
                          const CudaLibrary &Library, bool KeepIfUnused,
                          StringRef FindToolkit) {
  std::string Arguments = ("-l" + Library.LinkName).str();
  // nvcc puts every -Xlinker before every -l, so no state can be popped.
  if (KeepIfUnused && Link.IsLinkedByNvcc)
    Arguments = "-Xlinker --no-as-needed " + Arguments;
  else if (KeepIfUnused)
    Arguments =
        "-Wl,--push-state,--no-as-needed " + Arguments + " -Wl,--pop-state";
  std::string SearchPath = searchPathFor(Link, Library, FindToolkit);
  return SearchPath.empty() ? Arguments : SearchPath + " " + Arguments;
}

/// Makes \p Arguments depend on a switch. Returns whether it could.
static bool restrictTo(const Assumption &Switch, std::string &Arguments) {
  bool IsAnyValue = StringRef(Switch.Value).contains(Text::UnknownChar);
  auto IsWord = [](StringRef Word) {
    return !Word.empty() && llvm::all_of(Word, [](char C) {
      return llvm::isAlnum(C) || C == '_';
    });
  };
  // A comma would end the argument of `if`.
  if (Switch.Type != Assumption::Kind::Switch ||
      StringRef(Arguments).contains(',') || !IsWord(Switch.Name) ||
      (!IsAnyValue && !IsWord(Switch.Value)))
    return false;
  std::string Test = "$(" + Switch.Name + ")";
  if (!IsAnyValue)
    Test = "$(filter " + Switch.Value + "," + Test + ")";
  Arguments = "$(if " + Test + "," + Arguments + ")";
  return true;
}

/// A built-in rule has no recipe to edit, but takes LDLIBS after the objects.
static Edit addToBuiltInRule(const Target &Output, StringRef Arguments) {
  const SourceFile &File = *Output.Where.File;
  uint32_t End = File.contents().size();
  StringRef Break = File.contents().ends_with("\n") ? "" : File.newline();
  return {{&File, End, End},
          (Break + Output.Make.BuiltInRuleTarget + ": LDLIBS += " + Arguments +
           File.newline())
              .str()};
}

namespace {

class MakeEditor final : public BuildEditor {
public:
  explicit MakeEditor(const Build &Project) : Project(Project) {}

  std::optional<Fix> makeOverridable(TargetInBuild,
                                     const Compile &Step) override {
    if (!Override)
      Override = make::overrideFixer(Project);
    return Override(Step);
  }

  std::optional<Fix> link(TargetInBuild In, const CudaLibrary &Library,
                          bool KeepIfUnused) override {
    const MakeTargetDetails &Link = In.Output.Make;
    std::string Arguments = linkArguments(Link, Library, KeepIfUnused,
                                          "$(dir $(shell which nvcc))..");
    Fix Result{/*IsSafe=*/true, ("link " + Library.Title).str()};
    // The build without the switch may be for a machine without the library.
    if (In.Variant.Parent &&
        In.Project.Configurations[*In.Variant.Parent].find(In.Output.Name))
      Result.IsSafe = restrictTo(In.Variant.Assumptions.back(), Arguments);
    if (Link.CommandEnd)
      Result.Edits.push_back({Link.CommandEnd, " " + Arguments});
    else if (!Link.BuiltInRuleTarget.empty() &&
             !StringRef(Link.BuiltInRuleTarget).contains(Text::UnknownChar))
      Result.Edits.push_back(addToBuiltInRule(In.Output, Arguments));
    else
      return std::nullopt;
    return Result;
  }

  bool allowsAllMajor(TargetInBuild, const ArchFlag &) override { return true; }

  StringRef adviceAfterArchChange() const override {
    return "run 'make clean', since make keeps objects whose flags changed";
  }

private:
  const Build &Project;
  make::OverrideFix Override;
};

} // namespace

std::unique_ptr<BuildEditor> makeEditor(const Build &Project) {
  return std::make_unique<MakeEditor>(Project);
}

} // namespace cudalint
