#include "SourceRule.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"

namespace cudalint {

using namespace syntax;

namespace {

struct BannedUse {
  /// Indexes the job's watched names, which are in the order of the bans.
  uint32_t Ban = 0;
  Span Where;
  /// What may take the place of Where; empty if nothing can.
  std::string Replacement;
};

/// Finds one name's uses in a unit.
class UseFinder {
public:
  UseFinder(Code &In, uint32_t Ban, std::vector<BannedUse> &Found)
      : In(In), Ban(Ban), Banned(In.job().Watched[Ban].Name),
        Substitute(In.job().Watched[Ban].Substitute), Found(Found) {}

  void run() {
    if (Banned == "<<<")
      return findLaunches();
    findIncludes();
    if (In.source().hasDefined(Banned))
      findExpansions();
    for (const Name *Each : In.tree().namesOf(lastWordOf(Banned)))
      if (isBanned(*Each) && !isInSubstitute(Each->At))
        addName(*Each);
  }

private:
  static StringRef lastWordOf(StringRef Qualified) {
    return Qualified.substr(Qualified.rfind(':') + 1);
  }

  static bool startsWithWord(Span Origin, StringRef Word) {
    return Origin.File->contents()
               .substr(Origin.Begin)
               .take_while(isNameChar) == Word;
  }

  /// The wrapper itself must use what it wraps.
  bool isInSubstitute(uint32_t At) const {
    StringRef Word = lastWordOf(Substitute);
    if (!isIdentifier(Word))
      return false;
    const Routine *Around = enclosingFunction(In.tree().nodeAt(At));
    bool IsInside = Around && Around->Spelling == Word;
    if (In.source().hasDefined(Word))
      In.source().forEachOrigin(In.tokens()[At], [&](Span Origin) {
        IsInside |= startsWithWord(Origin, Word);
      });
    return IsInside;
  }

  bool isBanned(const Name &Used) const {
    if (Used.isDeclared() || Used.isMember())
      return false;
    if (const Decl *Own = Used.Meant)
      return Own->Owner && Own->Owner->Is <= Scope::Kind::Class &&
             Own->Owner->path() + Own->Spelling.str() == Banned;
    StringRef Wanted =
        lastWordOf(Banned.drop_back(Used.Spelling.size()).rtrim(':'));
    if (Used.Qualifier)
      return Used.qualifier() == (Wanted.empty() ? "std" : Wanted);
    const TokenList &Tokens = In.tokens();
    return Wanted.empty() ||
           llvm::any_of(Tokens.find("using", {0, Used.At}), [&](uint32_t At) {
             const Routine *Around = In.tree().functionAt(At);
             return Tokens[At + 1].is("namespace") &&
                    Tokens[At + 2].is(Wanted) &&
                    (!Around || Around->Definition.contains(Used.At));
           });
  }

  /// The substitute, if it is just a name and the unit may have it.
  std::string newName() const {
    StringRef Plain = Substitute;
    Plain.consume_front("::");
    if (!llvm::all_of(llvm::split(Plain, "::"), isIdentifier))
      return "";
    StringRef Word = lastWordOf(Plain), Home = Plain.split("::").first;
    bool MayHaveIt =
        !In.tree().declared(Word).empty() || In.source().hasDefined(Word) ||
        In.facts().MissesUnknownHeader || libraryOfFunction(Word) ||
        Home == "std" ||
        llvm::any_of(In.directives().Includes, [&](const ForeignInclude &Each) {
          return Each.Where.text().split('/').first == Home;
        });
    return MayHaveIt ? Substitute.str() : "";
  }

  void addName(const Name &Used) {
    Span Last = In.spelling(Used.At), First = In.spelling(Used.Tokens.Begin);
    // A macro may have pasted it together, or have given a part of it.
    bool IsTyped = Last && First.File == Last.File &&
                   First.Begin <= Last.Begin && First.line() == Last.line();
    Span Whole = IsTyped ? Span{First.File, First.Begin, Last.End} : Span();
    IsTyped &= llvm::all_of(Whole.text(), [](char C) {
      return isNameChar(C) || C == ':' || C == ' ';
    });
    Found.push_back({Ban,
                     IsTyped ? Whole
                     : Last  ? Last
                             : In.place(Used),
                     IsTyped ? newName() : ""});
  }

  void findExpansions() {
    std::set<Span> Seen;
    for (uint32_t At = 0; At < In.tokens().size(); ++At)
      if (In.source().isFromMacro(In.tokens()[At]))
        In.source().forEachOrigin(In.tokens()[At], [&](Span Origin) {
          Origin.End = Origin.Begin + Banned.size();
          if (startsWithWord(Origin, Banned) && Seen.insert(Origin).second &&
              !isInSubstitute(At))
            Found.push_back({Ban, Origin, newName()});
        });
  }

  void findLaunches() {
    for (const LaunchSite &Each : In.launches())
      if (Each.chevrons() && !isInSubstitute(Each.Whole->At))
        Found.push_back({Ban, Each.Where});
  }

  void addInclude(Span Header) {
    StringRef Other = Substitute.trim("<>\"");
    bool IsHeader = isHeaderFile(Other) || Substitute.starts_with("<");
    // The wrapper itself must include what it wraps.
    if (IsHeader && Header.File->path().ends_with(("/" + Other).str()))
      return;
    --Header.Begin;
    ++Header.End;
    bool IsOwn = Substitute.starts_with("\"") ||
                 (Other == Substitute &&
                  In.hasFileNamed(Other.substr(Other.rfind('/') + 1)));
    Found.push_back({Ban, Header,
                     !IsHeader || Other.contains(' ') ? ""
                     : IsOwn ? ("\"" + Other + "\"").str()
                             : ("<" + Other + ">").str()});
  }

  void findIncludes() {
    for (const ForeignInclude &Each : In.directives().Includes)
      if (Each.Where.text() == Banned)
        addInclude(Each.Where);
    // The preprocessor keeps no list of the includes that it has followed.
    std::string Ending = ("/" + Banned).str();
    if (llvm::any_of(In.facts().Files, [&](const SourceFile *File) {
          return File->path().ends_with(Ending);
        }))
      for (const SourceFile *File : In.facts().Files)
        findOwnIncludes(*File, Ending);
  }

  void findOwnIncludes(const SourceFile &File, StringRef Ending) {
    for (StringRef Line : llvm::split(File.all().text(), '\n')) {
      Line = Line.ltrim();
      if (!Line.consume_front("#"))
        continue;
      Line = Line.ltrim();
      if (!Line.consume_front("include"))
        continue;
      StringRef Rest = Line.ltrim().substr(1);
      StringRef Header = Rest.substr(0, Rest.find_first_of("\">"));
      uint32_t Begin = Header.data() - File.contents().data();
      if (Header != Rest && (Header == Banned || Header.ends_with(Ending)))
        addInclude({&File, Begin, uint32_t(Begin + Header.size())});
    }
  }

  Code &In;
  uint32_t Ban;
  StringRef Banned, Substitute;
  std::vector<BannedUse> &Found;
};

} // namespace

static std::vector<BannedUse> read(Code &In) {
  std::vector<BannedUse> Found;
  for (uint32_t Ban = 0; Ban < In.job().Watched.size(); ++Ban)
    UseFinder(In, Ban, Found).run();
  return Found;
}

static Finding describe(const BannedUse &Use, const Ban &Terms) {
  const auto &[Name, Substitute] = Terms.Of;
  Finding Found{Use.Where, Name == "<<<" ? "a launch with '<<<' is banned"
                                         : "'" + Name + "' is banned"};
  if (StringRef Why = Terms.Message; !Why.empty())
    Found.Message += ": " + (Substitute.empty() ? Why : Why.rtrim('.')).str();
  if (!Substitute.empty())
    Found.Message += "; use " + Substitute;
  // Nothing says that the two do the same.
  if (!Use.Replacement.empty())
    Found.Remedy = Fix{
        /*IsSafe=*/false, "use " + Substitute, {{Use.Where, Use.Replacement}}};
  return Found;
}

static void judge(RuleContext &Context) {
  for (const Unit &Each : Context.Sources.Units) {
    for (const BannedUse &Use : Context.factsOf<read>(Each)) {
      const Ban &Terms = Context.Options.Bans[Use.Ban];
      if (!Context.hasReported(Use.Where, Terms.Of.Name) &&
          !covers(Terms.Except, Use.Where.File->path()))
        Context.report(describe(Use, Terms), Terms.Of.Name);
    }
  }
}

const RuleSteps ApiBanned = {judge, Reading<read>};

} // namespace cudalint
