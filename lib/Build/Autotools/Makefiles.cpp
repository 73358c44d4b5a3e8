#include "Makefiles.h"
#include "../Make/Evaluator.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"

namespace cudalint::autotools {

namespace path = llvm::sys::path;

static constexpr unsigned MaxIncludeDepth = 16;

const SourceFile *Makefiles::templateOf(StringRef Path) {
  if (auto Found = Done.Templates.find(Path); Found != Done.Templates.end())
    for (const char *Suffix : {".am", ".in"})
      if (Shared.Files.isFile(Found->second + Suffix))
        return Shared.Files.read(Found->second + Suffix);
  return nullptr;
}

bool Makefiles::makes(StringRef Path) {
  return templateOf(Path) || Done.Written.contains(Path);
}

/// The folders that Autoconf defines for each file; nothing for another name.
static std::optional<std::string> folderNamed(StringRef Name, StringRef Folder,
                                              StringRef Top) {
  bool IsAbsolute = Name.consume_front("abs_"),
       IsTop = Name.consume_front("top_");
  if (Name != "srcdir" && Name != "builddir")
    return std::nullopt;
  StringRef Wanted = IsTop ? Top : Folder;
  return IsAbsolute         ? Wanted.str()
         : Wanted == Folder ? "."
                            : relativePath(Folder, Wanted);
}

Text Makefiles::substitute(const Text &Line, StringRef Folder) const {
  Text Result;
  Text::Cutter Scissors(Line);
  for (size_t At = 0; At < Line.size() && Result.size() < make::MaxValueSize;) {
    size_t Open = std::min(Line.str().find('@', At), Line.size());
    StringRef Name = Line.str().substr(Open + 1).take_while(isNameChar);
    size_t Close = Open + Name.size() + 1;
    bool IsMark = !Name.empty() && Line.str().substr(Close).starts_with("@");
    Result +=
        Scissors.take(At, IsMark ? Open : std::min(Open + 1, Line.size()));
    At = (IsMark ? Close : Open) + 1;
    if (!IsMark)
      continue;
    Span Where = Scissors.take(Open, At).origin();
    if (std::optional<std::string> Path = folderNamed(Name, Folder, Top))
      Result += *Path;
    else if (auto Found = Done.Substitutions.find(Name);
             Found != Done.Substitutions.end())
      Result += Text::join(Found->second.split('\n'), " ");
    else
      Result += Text::unknown(Where, shell::mayBeCudaPackage(Text(Name.lower()))
                                         ? Text::None
                                         : Text::Unrelated);
  }
  return Result;
}

const SourceFile *Makefiles::fragmentNamed(StringRef Name, StringRef Folder) {
  if (Name.consume_front("$(top_srcdir)/"))
    Folder = Top;
  Name.consume_front("$(srcdir)/");
  std::string Path = resolvePath(Folder, Name);
  return Shared.Files.isFile(Path) ? Shared.Files.read(Path) : nullptr;
}

/// Replaces Automake's marks for the folder of a fragment.
static Text withFolder(const Text &Line, const std::string &Folder) {
  if (!Line.str().contains('%'))
    return Line;
  std::string Canonical = Folder;
  std::ranges::replace_if(Canonical, std::not_fn(isNameChar), '_');
  Text Result = Line;
  for (auto [Mark, Replacement] :
       {std::pair<StringRef, StringRef>{"%D%", Folder},
        {"%reldir%", Folder},
        {"%C%", Canonical},
        {"%canon_reldir%", Canonical}}) {
    std::vector<Text> Parts;
    for (StringRef Part : llvm::split(Result.str(), Mark))
      Parts.push_back(Result.slice(Part));
    Result = Text::join(Parts, Replacement);
  }
  return Result;
}

Text Makefiles::fillIn(const SourceFile &Template, StringRef Folder,
                       unsigned Depth) {
  Shared.Run.addFile(Template.path());
  Shared.Run.addScript(Template);
  bool IsForAutomake = Depth || Template.path().ends_with(".am");
  StringRef Own = path::parent_path(Template.path());
  Text Result;
  SmallVector<bool> Holds;
  bool IsContinued = false;
  for (const Text &Line :
       Text::typed(Template.all()).split('\n', /*KeepEmpty=*/true)) {
    if (!Shared.spend(1 + Line.size() / 64) ||
        Result.size() > make::MaxValueSize)
      break;
    auto [Keyword, Operand] = llvm::getToken(Line.str().split('#').first);
    Operand = Operand.trim();
    if (std::exchange(IsContinued, Line.str().rtrim('\r').ends_with("\\")) ||
        !IsForAutomake || Line.str().starts_with("\t"))
      Keyword = {};
    if (Keyword == "if") {
      bool IsNegated = Operand.consume_front("!");
      auto Found = Done.Substitutions.find((Operand.trim() + "_FALSE").str());
      Holds.push_back((Found != Done.Substitutions.end() &&
                       Found->second.str() == "#") != IsNegated);
    } else if (Keyword == "else" && !Holds.empty()) {
      Holds.back() = !Holds.back();
    } else if (Keyword == "endif" && !Holds.empty()) {
      Holds.pop_back();
    } else if (llvm::is_contained(Holds, false) ||
               (IsForAutomake && Line.str().ltrim().starts_with("##"))) {
      continue;
    } else if (const SourceFile *Fragment =
                   Keyword == "include" && Depth < MaxIncludeDepth
                       ? fragmentNamed(Operand, Folder)
                       : nullptr) {
      Result += fillIn(*Fragment, Folder, Depth + 1);
    } else {
      Result += substitute(withFolder(Line, relativePath(Folder, Own)), Folder);
      Result += "\n";
    }
  }
  if (!Holds.empty() && Shared.spend(0))
    Shared.Run.addGap(Template.all().atEnd(), "an 'endif' is missing");
  return Result;
}

/// Whether Automake takes a line for a variable of its own: `?=` and `export`
/// are not its syntax.
static bool isAutomakeAssignment(StringRef Line) {
  Line = Line.ltrim(' ');
  StringRef Operator = Line.substr(Line.find_first_of(" \t=:+#")).ltrim();
  return Operator.starts_with("=") || Operator.starts_with("+=") ||
         Operator.starts_with(":=");
}

/// Automake writes its variables first, and all other lines after them.
static Text withVariablesFirst(const Text &Source) {
  Text Variables, Rest;
  Text *Continued = nullptr;
  for (const Text &Line : Source.split('\n', /*KeepEmpty=*/true)) {
    Text &Part = Continued                          ? *Continued
                 : isAutomakeAssignment(Line.str()) ? Variables
                                                    : Rest;
    Part += Line;
    Part += "\n";
    Continued = Line.str().rtrim('\r').ends_with("\\") ? &Part : nullptr;
  }
  Variables += Rest;
  return Variables;
}

const make::Program *Makefiles::programOf(StringRef Path) {
  const SourceFile *Template = templateOf(Path);
  auto Written = Done.Written.find(Path);
  if (!Template && Written == Done.Written.end())
    return nullptr;
  Text Source = Template ? fillIn(*Template, path::parent_path(Path), 0)
                         : Written->second;
  if (Template && Template->path().ends_with(".am"))
    Source = withVariablesFirst(Source);
  // A copy that was made on someone's machine is not read.
  if (Shared.Files.isFile(Path))
    Shared.Run.addFile(Path);
  auto &Known = Cache[Path.str()];
  for (const auto &[Earlier, Program] : Known)
    if (Earlier == Source)
      return &Program;
  Shared.spend(Source.size() / 16);
  make::Program Parsed = make::parseMakefile(Source);
  return &Known.emplace_back(std::move(Source), std::move(Parsed)).second;
}

std::optional<Text> Makefiles::valueOf(StringRef Name, Span) {
  // Automake defines a variable for each substitution.
  auto Found = Done.Substitutions.find(Name);
  if (!IsAutomake || Found == Done.Substitutions.end())
    return std::nullopt;
  return Found->second;
}

void Makefiles::prepare(make::Evaluator &Make, StringRef Makefile) {
  const SourceFile *Template = templateOf(Makefile);
  if (!Template || !Template->path().ends_with(".am"))
    return;
  IsAutomake = true;
  Text Defaults(".DEFAULT_GOAL = all\nCCLD = $(CC)\nCXXLD = $(CXX)\n"
                "DEFAULT_INCLUDES = -I. -I$(top_builddir)\n");
  for (StringRef Name :
       {"srcdir", "builddir", "top_srcdir", "top_builddir", "abs_srcdir",
        "abs_builddir", "abs_top_srcdir", "abs_top_builddir", "CC", "CXX",
        "CPPFLAGS", "CFLAGS", "CXXFLAGS", "LDFLAGS", "LIBS", "SHELL"})
    Defaults += substitute(Text((Name + " = @" + Name + "@\n").str()),
                           path::parent_path(Makefile));
  Make.evaluate(Defaults, {});
}

void Makefiles::complete(make::Evaluator &Make, StringRef Makefile) {
  if (const SourceFile *Template = templateOf(Makefile);
      Template && Template->path().ends_with(".am"))
    addAutomakeRules(Make, [&](StringRef Output, AutomakeLink Link) {
      Links[relativePath(Shared.Files.root(),
                         resolvePath(Make.directory(), Output))] =
          std::move(Link);
    });
}

void Makefiles::finish(std::vector<Target> &Targets) const {
  llvm::StringMap<const Target *> Libtools;
  for (Target &Output : Targets) {
    for (Compile &Step : Output.Compiles)
      llvm::append_range(Step.Defines, Done.Defines);
    // A library's `.la` names what it needs, for all that link it.
    for (const std::string &Name : std::vector(Output.Dependencies)) {
      const Target *Used = Libtools.lookup(Name);
      if (!Used)
        continue;
      for (const LinkedLibrary &Library : Used->Libraries)
        if (!std::ranges::count(Output.Libraries, Library.Name,
                                &LinkedLibrary::Name))
          Output.Libraries.push_back({Library.Name, Library.Where});
      for (const std::string &Inner : Used->Dependencies)
        if (!llvm::is_contained(Output.Dependencies, Inner))
          Output.Dependencies.push_back(Inner);
      Output.HasUnknownInputs |= Used->HasUnknownInputs;
      Output.UnknownsComeFirst &= !Used->HasUnknownInputs;
    }
    if (StringRef(Output.Name).ends_with(".la"))
      Libtools[Output.Name] = &Output;
    auto Link = Links.find(Output.Name);
    if (Link == Links.end() || Output.Command.BuiltInRuleTarget.empty())
      continue;
    // Libtool puts the libraries after the objects.
    if (Done.Substitutions.contains("LIBTOOL"))
      for (LinkedLibrary &Library : Output.Libraries)
        Library.ServesOnly.reset();
    Output.Where = Link->second.Name ? Link->second.Name : Output.Where;
    Output.Command.BuiltInRuleTarget.clear();
    Output.Command.End = Link->second.End;
    Output.Command.LibraryVariable = Link->second.LibraryVariable;
    if (Link->second.IsConvenience)
      Output.Type = Target::Kind::StaticLibrary;
  }
}

} // namespace cudalint::autotools
