#include "Evaluator.h"
#include "../Shell/Interpreter.h"
#include "Functions.h"
#include "cudalint/Core/Paths.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::make {

namespace path = llvm::sys::path;
using Kind = Statement::Kind;

static constexpr unsigned MaxIncludeDepth = 64;
static constexpr unsigned MaxLines = 200'000;

Evaluator::Evaluator(Context &Shared, StringRef Directory,
                     const Bindings &CommandLine, const Bindings &Environment)
    : Shared(Shared), Directory(Directory) {
  run(builtInMakefile());
  Assigning = Variable::Origin::File;
  for (const Bindings *Given : {&Environment, &CommandLine}) {
    for (const auto &[Name, Value] : *Given) {
      Globals[Name] = std::make_shared<Variable>(Value);
      Exports[Name] = true;
    }
  }
  for (StringRef Name : {"CURDIR", "PWD"})
    define(Name, Text(Directory), Variable::Origin::Default);
  if (Shared.Run.platform() == Platform::Windows && !isDefined("OS"))
    define("OS", Text("Windows_NT"), Variable::Origin::Environment);
}

void Evaluator::read(ArrayRef<std::string> Makefiles) {
  std::string First = resolvePath(Directory, Makefiles.front());
  if (Shared.Maker)
    Shared.Maker->prepare(*this, First);
  for (const std::string &Path : Makefiles)
    readFile(Path, {});
  if (Shared.Maker)
    Shared.Maker->complete(*this, First);
  Rules.finish();
  addSearchPath(Text("% ") + valueOf("VPATH", {}));
}

const Program *Evaluator::parse(StringRef Path) {
  if (Shared.Maker)
    if (const Program *Made = Shared.Maker->programOf(Path))
      return Made;
  const SourceFile *File = Shared.Files.read(Path);
  if (!File || File->contents().size() > MaxValueSize ||
      File->lineCount() > MaxLines) {
    Shared.Run.addGap({Path.str(), 1,
                       File ? "this makefile is too large to read"
                            : Shared.Files.whyUnreadable(Path)});
    return nullptr;
  }
  Shared.Run.addFile(Path);
  Shared.Run.addScript(*File);
  auto [Entry, IsNew] = Shared.Parsed.try_emplace(File);
  if (IsNew)
    Entry->second = parseMakefile(*File);
  return &Entry->second;
}

void Evaluator::readFile(StringRef Name, Span Where) {
  const Program *Statements = parse(resolvePath(Directory, Name));
  if (!Statements)
    return missMakefile();
  llvm::SaveAndRestore Nested(IncludeDepth, IncludeDepth + 1);
  // Once the limit is hit, the files on the way there include no more.
  IncludesLoop =
      IncludeDepth > MaxIncludeDepth || (IncludesLoop && IncludeDepth > 2);
  if (IncludesLoop)
    return Shared.Run.addGap(Where, "makefiles include one another too deeply");
  define("MAKEFILE_LIST",
         (rawValueOf("MAKEFILE_LIST") + Text(" " + Name.str())).trim(),
         Variable::Origin::Default);
  run(*Statements);
}

void Evaluator::evaluate(const Text &Source, Span Where) {
  // Unlike a file's, this text is parsed in every run, and is kept.
  Nesting Level(Shared, Where);
  if (!Level || !Shared.spend(Source.size() / 2 + Source.str().count('\n') * 8))
    return;
  std::string Prefix = rawValueOf(".RECIPEPREFIX").str().str() + "\t";
  llvm::SaveAndRestore Outside(InTest, false);
  run(Evaluated.emplace_back(parseMakefile(Source, Prefix.front())));
}

void Evaluator::run(const Program &Statements) {
  llvm::SaveAndRestore<Rule *> Outer(OpenRule, nullptr);
  size_t Floor = Open.size();
  for (const Statement &Line : Statements) {
    if (!Shared.spend(1))
      break;
    if (Line.AsRecipe && (OpenRule || Line.Type == Kind::Blank)) {
      if (OpenRule && !isSkipping())
        OpenRule->Recipe.push_back(&*Line.AsRecipe);
    } else if (Line.Type == Kind::If || Line.Type == Kind::Else ||
               Line.Type == Kind::EndIf) {
      runConditional(Line, Floor);
    } else if (!isSkipping()) {
      OpenRule = nullptr;
      runStatement(Line);
    } else if (Line.Type == Kind::Assignment) {
      AssignedElsewhere.insert(Line.Left.Raw.str());
    }
  }
  if (Open.size() > Floor && Shared.spend(0))
    Shared.Run.addGap(Statements.back().Where, "an 'endif' is missing");
  Open.resize(Floor);
}

void Evaluator::runStatement(const Statement &Line) {
  switch (Line.Type) {
  case Kind::Assignment:
    return assign(Line);
  case Kind::Rule:
    return addRule(Line);
  case Kind::Include:
  case Kind::OptionalInclude:
    for (const Text &Name : expand(Line.Left).words())
      include(Name, Line);
    return;
  case Kind::Export:
  case Kind::Unexport:
    return setExported(Line);
  case Kind::Undefine: {
    Text Name = expand(Line.Left).trim();
    if (Line.IsOverride || originOf(Name.str()) != "command line")
      Globals.erase(Name.str());
    return;
  }
  case Kind::Vpath:
    return addSearchPath(expand(Line.Left));
  default:
    return Shared.Run.addGap(Line.Where, "an 'endef' is missing");
  }
}

/// The template that users are meant to copy to \p Name; empty if none exists.
static std::string findTemplate(FileStore &Files, StringRef Directory,
                                StringRef Name) {
  StringRef Extension = path::extension(Name);
  StringRef Stem = Name.drop_back(Extension.size());
  for (StringRef Mark : {".example", ".template", ".sample", ".default", ".in"})
    for (const std::string &Candidate :
         {(Name + Mark).str(), (Stem + Mark + Extension).str()})
      if (Files.isFile(resolvePath(Directory, Candidate)))
        return Candidate;
  return {};
}

void Evaluator::include(const Text &Name, const Statement &Line) {
  std::string Path = resolvePath(Directory, Name.str());
  // Compilers write these, with no flags. One that sets a variable is not
  // theirs.
  StringRef Extension = path::extension(Name.str());
  if (Extension == ".d" || Extension.starts_with(".dep") || Extension == ".P")
    if (const SourceFile *File =
            Shared.Files.isFile(Path) ? Shared.Files.read(Path) : nullptr;
        !File || !File->contents().contains('='))
      return;
  if (Shared.isMade(Path))
    return readFile(Name.str(), Line.Where);
  std::optional<std::vector<Text>> Matches =
      shell::glob(Shared.Files, Directory, Name);
  if (Matches && !Matches->empty()) {
    for (const Text &Match : *Matches)
      readFile(Match.str(), Line.Where);
    return;
  }
  if (std::string Template = findTemplate(Shared.Files, Directory, Name.str());
      !Template.empty())
    return readFile(Template, Line.Where);
  if (Matches && Line.Type == Kind::OptionalInclude)
    return;
  MissesMakefile = true;
  // Where the user has said that it lies elsewhere, it is no part of the
  // project.
  bool IsUsers = !Name.isKnown() &&
                 llvm::any_of(Shared.Run.variables(), [](const auto &Each) {
                   return Each.second == StringRef(&Text::UnknownChar, 1);
                 });
  if (Line.Type == Kind::Include && !IsUsers)
    Shared.Run.addGap(Line.Where,
                      "the included makefile is not in the project, "
                      "so what it would define is unknown");
}

void Evaluator::addRule(const Statement &Line) {
  Text Targets = expand(Line.Left), Rest = expand(Line.Right);
  if (!Line.HasColon) {
    size_t Colon = Targets.str().find(':');
    if (Colon == StringRef::npos) {
      // What a script wrote here may have been any assignment.
      MissesMakefile |= Shared.Maker && Targets.hidesCudaFlags();
      // A stray line with the recipe prefix belongs to a rule that was skipped.
      if (!Targets.str().trim().empty() && Targets.isKnown() && !Line.AsRecipe)
        Shared.Run.addGap(Line.Where,
                          "this is no rule, assignment or directive");
      return;
    }
    Rest = Targets.slice(Colon + 1);
    Targets = Targets.slice(0, Colon);
  }
  Shared.spend(Targets.size() / 4);
  OpenRule = &Rules.add(Targets, std::move(Rest), Line.Where);
  if (Line.InlineRecipe)
    OpenRule->Recipe.push_back(&*Line.InlineRecipe);
  ExportsAll |= Targets.str().trim() == ".EXPORT_ALL_VARIABLES";
}

void Evaluator::setExported(const Statement &Line) {
  if (Line.Left.Raw.empty())
    ExportsAll = Line.Type == Kind::Export;
  for (const Text &Name : expand(Line.Left).words())
    Exports[Name.str()] = Line.Type == Kind::Export;
}

void Evaluator::addSearchPath(const Text &Arguments) {
  std::vector<Text> Words = Arguments.words();
  if (Words.empty())
    return SearchPaths.clear();
  SearchPath Added{Words.front().str().str()};
  for (const Text &List : ArrayRef(Words).drop_front())
    llvm::append_range(Added.Directories, List.split(':'));
  if (!Added.Directories.empty())
    SearchPaths.push_back(std::move(Added));
  else if (Added.Pattern != "%")
    llvm::erase_if(SearchPaths, [&](const SearchPath &Each) {
      return Each.Pattern == Added.Pattern;
    });
}

void Evaluator::addScopesOf(Job &Target) const {
  Target.InheritedScopes = Target.Scopes.size();
  // A longer pattern is more specific, and so comes later.
  std::multimap<size_t, const VariableTable *> Matching;
  for (const auto &[Pattern, Table] : PatternVariables)
    if (matchPattern(Pattern, Target.Name.str()))
      Matching.emplace(Pattern.size(), &Table);
  llvm::append_range(Target.Scopes, llvm::make_second_range(Matching));
  if (auto Own = TargetVariables.find(Target.Name.str());
      Own != TargetVariables.end())
    Target.Scopes.push_back(&Own->second);
}

void Evaluator::fail(Span Where) {
  // An error in a recipe stops only the goals that need it.
  if (!Current)
    Shared.Run.fail(Where);
}

Text Evaluator::shellOutput(const Text &Command, Span Where) {
  auto Getenv = [&](StringRef Name) { return exportedValue(Name); };
  shell::Host Outside{Shared.Files, Shared.Run, Getenv, nullptr};
  shell::Interpreter Shell(Outside, Directory);
  Text Output = Shell.capture(Command, Where);
  Shared.spend(Shell.steps());
  std::optional<bool> Succeeded = Shell.succeeded();
  define(".SHELLSTATUS",
         Succeeded ? Text(*Succeeded ? "0" : "1") : Text::unknown(Where),
         Variable::Origin::Override);
  std::vector<Text> Lines = Output.split('\n');
  for (Text &Line : Lines)
    Line = Line.slice(Line.str().rtrim('\r'));
  return Text::join(Lines, " ");
}

} // namespace cudalint::make
