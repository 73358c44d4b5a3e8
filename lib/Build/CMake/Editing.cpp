#include "Editing.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::cmake {

/// One level of indentation: what the first indented command has.
static StringRef indentUnit(const SourceFile &File) {
  for (unsigned Line = 1; Line <= File.lineCount(); ++Line) {
    StringRef Indent = File.indentAt(File.lineStart(Line));
    auto [Name, Rest] = File.line(Line).substr(Indent.size()).split('(');
    if (!Indent.empty() && !Rest.empty() && isIdentifier(Name.rtrim()))
      return Indent;
  }
  return File.contents().contains("\n\t") ? "\t" : "  ";
}

NewLines &NewLines::add(StringRef Name, const Twine &Arguments) {
  StringRef Typed = Neighbour.Where.text().split('(').first;
  bool IsUpper = llvm::none_of(Typed, llvm::isLower);
  Lines.push_back(((IsUpper ? Name.upper() : Name.str()) +
                   (Typed.ends_with(" ") ? " (" : "(") + Arguments + ")")
                      .str());
  return *this;
}

NewLines &NewLines::addIf(const Twine &Condition, const NewLines &Body) {
  add("if", Condition);
  for (const std::string &Line : Body.Lines)
    Lines.push_back(indentUnit(*Neighbour.Where.File).str() + Line);
  return add("endif", "");
}

NewLines &NewLines::addNeighbour() {
  Lines.push_back(Neighbour.Where.text().str());
  return *this;
}

static std::string lineBreakAt(Span Where) {
  return (Where.File->newline() + Where.File->indentAt(Where.Begin)).str();
}

std::string NewLines::str() const {
  return llvm::join(Lines, lineBreakAt(Neighbour.Where));
}

/// What follows \p Where on its last line.
static StringRef restOfLine(Span Where) {
  return Where.File->contents().substr(Where.End).take_until(
      [](char C) { return C == '\r' || C == '\n'; });
}

Edit NewLines::before() const {
  Span First = Neighbour.Where;
  First.End = First.Begin + 1;
  return {First, str() + lineBreakAt(First) + First.text().str()};
}

Edit NewLines::after() const {
  Span Last = Neighbour.Where;
  Last.Begin = Last.End - 1;
  // A comment stays with its command, unless it runs over several lines.
  if (StringRef Rest = restOfLine(Last); !Rest.contains("#["))
    Last.End += Rest.size();
  return {Last, Last.text().str() + lineBreakAt(Neighbour.Where) + str()};
}

Edit NewLines::instead() const { return {Neighbour.Where, str()}; }

Edit removeCommand(const Command &Source) { return removeLines(Source.Where); }

std::vector<const Command *> usesInBuild(EditedTarget In, StringRef Name) {
  std::vector<const Command *> Uses;
  for (const Command *Each : In.Scripts.uses(Name).Commands)
    if (In.Project.Files.contains(Each->Where.File->path().str()))
      Uses.push_back(Each);
  return Uses;
}

namespace {

class CMakeEditor final : public BuildEditor {
public:
  using BuildEditor::BuildEditor;

  std::optional<Fix> makeOverridable(TargetInBuild In,
                                     const Compile &Step) override {
    return cmake::makeOverridable({In, scripts(), Whole}, Step);
  }
  std::optional<Fix> link(TargetInBuild In, const CudaLibrary &Library,
                          bool KeepIfUnused) override {
    return linkLibrary({In, scripts(), Whole}, Library, KeepIfUnused);
  }
  std::optional<Fix> makeRelocatable(TargetInBuild In,
                                     const Target &Definer) override {
    return cmake::makeRelocatable({In, scripts(), Whole}, Definer);
  }
  std::optional<Fix> linkDeviceCode(TargetInBuild In) override {
    return makeRelocatable(In, In.Output);
  }
  bool allowsAllMajor(TargetInBuild In, const ArchFlag &Flag) override {
    return cmake::allowsAllMajor({In, scripts(), Whole}, Flag);
  }
  StringRef adviceAfterArchChange() const override {
    return "an existing build folder may keep the old architectures: delete "
           "its CMakeCache.txt";
  }

private:
  const ScriptSet &scripts() {
    if (Scripts.files().empty())
      for (const SourceFile *File : Project.Scripts)
        Scripts.load(*File);
    return Scripts;
  }

  ScriptSet Scripts;
};

} // namespace
} // namespace cudalint::cmake

std::unique_ptr<cudalint::BuildEditor>
cudalint::cmakeEditor(const Build &Project, EditedProject &Whole) {
  return std::make_unique<cmake::CMakeEditor>(Project, Whole);
}
