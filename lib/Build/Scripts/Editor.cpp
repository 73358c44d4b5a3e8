// The fixes for shell scripts and Dockerfiles.

#include "../Shell/CommandFixes.h"
#include "cudalint/Build/BuildEditor.h"
#include "cudalint/Build/Readers.h"

namespace cudalint {

/// The text of all the flags, if they are typed in a row and without quotes.
static Span stretchOfFlags(const ArchSet &Archs) {
  Span Whole = Archs.Flags.front().typed();
  for (const ArchFlag &Flag : llvm::drop_begin(Archs.Flags)) {
    Span Next = Flag.typed();
    if (!Whole || Next.File != Whole.File || Next.Begin < Whole.End ||
        !Span{Next.File, Whole.End, Next.Begin}
             .text()
             .trim(" \t\r\n\\")
             .empty())
      return {};
    Whole.End = Next.End;
  }
  return Whole.text().find_first_of("\"'") == StringRef::npos ? Whole : Span();
}

/// Whether `${...}` would be replaced at \p Where, as far as its line tells.
static bool isExpanded(Span Where) {
  return !Where.File->line(Where.line()).contains('\'');
}

namespace {

class ScriptEditor final : public BuildEditor {
public:
  std::optional<Fix> makeOverridable(TargetInBuild In,
                                     const Compile &Step) override {
    const ArchFlag &Flag = Step.Archs.Flags.front();
    bool IsOneName = Step.Archs.Flags.size() == 1 && Flag.Names.size() == 1;
    StringRef Variable = IsOneName ? "CUDA_ARCH" : "CUDA_ARCH_FLAGS";
    Span Typed = IsOneName ? Flag.Value.spelling() : stretchOfFlags(Step.Archs);
    if (!Typed || !isExpanded(Typed) ||
        Typed.File->contents().contains(Variable))
      return std::nullopt;
    Fix Result{/*IsSafe=*/true,
               ("keep it as a default that " + Variable + " overrides").str()};

    if (In.Project.System != BuildSystem::Dockerfile) {
      Result.Edits = {
          {Typed, ("${" + Variable + ":-" + Typed.text() + "}").str()}};
      return Result;
    }
    if (!IsOneName || !Step.Where.contains(Typed))
      return std::nullopt;
    Result.Edits = {
        {Step.Where.atBegin(),
         ("ARG " + Variable + "=" + Typed.text() + Typed.File->newline())
             .str()},
        {Typed, ("${" + Variable + "}").str()}};
    return Result;
  }

  std::optional<Fix> link(TargetInBuild In, const CudaLibrary &Library,
                          bool KeepIfUnused) override {
    Span End = In.Output.Command.End;
    if (!End)
      return std::nullopt;
    return Fix{/*IsSafe=*/true,
               ("link " + Library.Title).str(),
               {{End, " " + shell::linkArguments(In, Library, KeepIfUnused)}}};
  }

  std::optional<Fix> makeRelocatable(TargetInBuild In,
                                     const Target &Definer) override {
    return shell::makeRelocatable(In, Definer);
  }

  bool allowsAllMajor(TargetInBuild, const ArchFlag &) override { return true; }

  StringRef adviceAfterArchChange() const override { return {}; }
};

} // namespace

std::unique_ptr<BuildEditor> scriptEditor() {
  return std::make_unique<ScriptEditor>();
}

} // namespace cudalint
