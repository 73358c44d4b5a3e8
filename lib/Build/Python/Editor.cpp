// The fixes for a Python extension.

#include "Editing.h"
#include "Setup.h"

namespace cudalint {

using python::Node;
using Kind = Node::Kind;

/// Turns `os.environ[NAME] = VALUE` into `os.environ.setdefault(NAME, VALUE)`.
static std::optional<Fix> setDefault(const Node &Assign) {
  const Node &To = Assign.Parts.front();
  if (Assign.Parts.size() != 2 || To.Type != Kind::Index ||
      !To.Parts[0].Where.text().ends_with("environ") ||
      To.Parts[1].Where.text().trim("\"'") != python::ArchVariable)
    return std::nullopt;
  Span Tail{To.Where.File, To.Where.End, Assign.Where.End};
  Tail.End -= Tail.text().ltrim(" \t=").size();
  return Fix{/*IsSafe=*/true,
             "keep the list as a default that the environment overrides",
             {{{Tail.File, To.Parts[0].Where.End, Tail.End},
               (".setdefault(" + To.Parts[1].Where.text() + ", ").str()},
              {Assign.Where.atEnd(), ")"}}};
}

/// Whether the list is assigned several times, and not only in the branches of
/// one test. Of such defaults the first would win.
static bool isAssignedAgain(const Node &Assign) {
  Span To = Assign.Parts.front().Where;
  SmallVector<StringRef> Indents;
  for (StringRef Line : llvm::split(To.File->contents(), '\n'))
    if (StringRef Rest = Line.ltrim(); Rest.consume_front(To.text()) &&
                                       Rest.ltrim().starts_with("=") &&
                                       !Rest.ltrim().starts_with("=="))
      Indents.push_back(Line.take_while(llvm::isSpace));
  return Indents.size() > 1 &&
         (!llvm::all_equal(Indents) || Indents.front().empty());
}

/// Whether a function imports `os` itself, and so does not see the module's.
static bool importsOsLater(Span Use) {
  return llvm::any_of(llvm::split(Use.File->contents().substr(Use.End), '\n'),
                      [](StringRef Line) {
                        return Line.trim() == "import os" &&
                               llvm::isSpace(Line.front());
                      });
}

/// The edits that bring the module `os` into reach at \p Use.
static std::vector<Edit> importOs(Span Use) {
  Node Module = python::parse(*Use.File);
  const Node *First = nullptr;
  for (const Node &Statement : Module.Parts) {
    if (Statement.Where.End > Use.Begin)
      break;
    if (Statement.Word != "import" ||
        Statement.Where.text().contains("__future__"))
      continue;
    First = First ? First : &Statement;
    if (llvm::any_of(Statement.Parts, [](const Node &Each) {
          return Each.Word == "os" && Each.Literal.str() == "os";
        }))
      return {};
  }
  Span At = (First ? First : &Module.Parts.front())->Where.atBegin();
  return {{At, ("import os" + Use.File->newline()).str()}};
}

static std::optional<Edit> addLibrary(const Node &Call, StringRef Name) {
  StringRef Typed = Call.Where.text();
  bool IsJit = !Call.Parts.front().Where.text().ends_with("Extension");
  StringRef Keyword = IsJit ? "extra_ldflags" : "libraries";
  StringRef Quote = Typed.find('\'') < Typed.find('"') ? "'" : "\"";
  std::string Item = (Quote + (IsJit ? "-l" : "") + Name + Quote).str();
  return addToArgument(Call, Keyword, "=", Item);
}

namespace {

class PythonEditor final : public BuildEditor {
public:
  using BuildEditor::BuildEditor;

  std::optional<Fix> makeOverridable(TargetInBuild,
                                     const Compile &Step) override {
    const ArchFlag &First = Step.Archs.Flags.front();
    Span Literal = First.Value.origin();
    if (!Literal)
      return std::nullopt;
    if (First.Form != ArchFlag::Syntax::TorchList)
      return readFlagsFromEnvironment(Step.Archs);
    Node Module = python::parse(*Literal.File);
    const Node *Assign = enclosing(Module, Kind::Assign, Literal);
    return Assign && !isAssignedAgain(*Assign) ? setDefault(*Assign)
                                               : std::nullopt;
  }

  std::optional<Fix> link(TargetInBuild In, const CudaLibrary &Library,
                          bool KeepIfUnused) override {
    Node Module = python::parse(*In.Output.Where.File);
    const Node *Call = enclosing(Module, Kind::Call, In.Output.Where);
    std::optional<Edit> Change = Call && !KeepIfUnused
                                     ? addLibrary(*Call, Library.LinkName)
                                     : std::nullopt;
    if (!Change)
      return std::nullopt;
    return Fix{/*IsSafe=*/false,
               ("link " + Library.Title).str(),
               {*Change},
               "on a machine with no driver, put the toolkit's lib64/stubs in "
               "LIBRARY_PATH to build"};
  }

  std::optional<Fix> linkDeviceCode(TargetInBuild In) override {
    Node Module = python::parse(*In.Output.Where.File);
    const Node *Call = enclosing(Module, Kind::Call, In.Output.Where);
    if (!Call || Call->Parts.size() < 2)
      return std::nullopt;
    return Fix{/*IsSafe=*/false,
               "have PyTorch run a device link",
               {python::addAfter(Call->Parts.back().Where, "dlink=True")},
               "a device link needs ninja, and PyTorch 1.13 or later"};
  }

  /// A setup.py runs in its own folder.
  std::optional<Fix> makeAbsolute(const FragileWord &Include) override {
    Span Folder = Include.Operand.origin();
    if (!Folder || !isPythonFile(Folder.File->path()))
      return std::nullopt;
    Node Module = python::parse(*Folder.File);
    Span Option = Include.Word.spelling();
    std::vector<Edit> Edits = importOs(Folder);
    if (const Node *Item =
            Option ? nullptr : itemOfIncludeDirs(Module, Folder)) {
      Edits.push_back({Item->Where.atBegin(), "os.path.abspath("});
      Edits.push_back({Item->Where.atEnd(), ")"});
    } else if (Span Typed = (Include.Word + Include.Operand).spelling();
               Typed) {
      std::optional<TypedItem> Flag = layoutAt(Typed).itemAt(Typed);
      if (!Flag || !Flag->hasOwnQuotes())
        return std::nullopt;
      StringRef Quote = Flag->withQuotes().text().take_back();
      Edits.push_back(
          {Option.atEnd(), (Quote + " + os.path.abspath(" + Quote).str()});
      Edits.push_back({Flag->withQuotes().atEnd(), ")"});
    } else {
      return std::nullopt;
    }
    return Fix{/*IsSafe=*/false, "make the folder absolute", std::move(Edits)};
  }

private:
  static const Node *itemOfIncludeDirs(const Node &Module, Span Folder) {
    if (const Node *List = enclosing(Module, Kind::List, Folder))
      for (const Node &Item : List->Parts)
        if (Item.Where.contains(Folder))
          return &Item;
    return nullptr;
  }

  std::optional<Fix> readFlagsFromEnvironment(const ArchSet &Archs) {
    Span Typed = python::stringsOf(*this, Archs);
    if (!Typed || !isPythonFile(Typed.File->path()) || importsOsLater(Typed))
      return std::nullopt;
    std::string Variable = Whole.freshName("CUDA_ARCH_FLAGS");
    StringRef Quote = Typed.text().take_back();
    std::vector<Edit> Edits = importOs(Typed);
    Edits.push_back(
        {Typed.atBegin(),
         llvm::formatv("*(os.environ.get({0}{1}{0}, {0}{0}).split() or [",
                       Quote, Variable)});
    Edits.push_back({Typed.atEnd(), "])"});
    return Fix{/*IsSafe=*/true,
               "keep the flags as a default that " + Variable + " overrides",
               std::move(Edits)};
  }
};

} // namespace

std::unique_ptr<BuildEditor> pythonEditor(const Build &Project,
                                          EditedProject &Whole) {
  return std::make_unique<PythonEditor>(Project, Whole);
}

} // namespace cudalint
