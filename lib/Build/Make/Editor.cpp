#include "../CommandFixes.h"
#include "OverrideFix.h"
#include "Syntax.h"
#include "cudalint/Build/BuildEditor.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

/// Makes \p Arguments depend on a switch. Returns whether it could.
static bool restrictTo(const Assumption &Switch, std::string &Arguments) {
  bool IsAnyValue = StringRef(Switch.Value).contains(Text::UnknownChar);
  auto IsWord = [](StringRef Word) {
    return !Word.empty() && llvm::all_of(Word, isNameChar);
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
          (Break + Output.Command.BuiltInRuleTarget +
           ": LDLIBS += " + Arguments + File.newline())
              .str()};
}

namespace {

class MakeEditor final : public BuildEditor {
public:
  using BuildEditor::BuildEditor;

  std::optional<Fix> makeOverridable(TargetInBuild In,
                                     const Compile &Step) override {
    if (!Override)
      Override = make::overrideFixer(Project, Whole);
    return Override(In.Output, Step);
  }

  std::optional<Fix> link(TargetInBuild In, const CudaLibrary &Library,
                          bool KeepIfUnused) override {
    const LinkCommand &Link = In.Output.Command;
    std::string Arguments = shell::linkArguments(In, Library, KeepIfUnused);

    Fix Result{/*IsSafe=*/true, ("link " + Library.Title).str()};
    // The build without the switch may be for a machine without the library.
    if (In.Variant.Parent &&
        In.Project.Configurations[*In.Variant.Parent].find(In.Output.Name))
      Result.IsSafe = restrictTo(In.Variant.Assumptions.back(), Arguments);
    if (Link.End)
      Result.Edits.push_back({Link.End, " " + Arguments});
    else if (!Link.BuiltInRuleTarget.empty() &&
             !StringRef(Link.BuiltInRuleTarget).contains(Text::UnknownChar))
      Result.Edits.push_back(addToBuiltInRule(In.Output, Arguments));
    else
      return std::nullopt;
    return Result;
  }

  std::optional<Fix> makeRelocatable(TargetInBuild In,
                                     const Target &Definer) override {
    std::optional<Fix> Result = shell::makeRelocatable(In, Definer);
    if (Result)
      Result->Advice = adviceAfterArchChange();
    return Result;
  }

  bool allowsAllMajor(TargetInBuild, const ArchFlag &) override { return true; }

  StringRef adviceAfterArchChange() const override {
    return "run 'make clean', since make keeps objects whose flags changed";
  }

private:
  make::OverrideFix Override;
};

} // namespace

std::unique_ptr<BuildEditor> makeEditor(const Build &Project,
                                        EditedProject &Whole) {
  return std::make_unique<MakeEditor>(Project, Whole);
}

} // namespace cudalint
