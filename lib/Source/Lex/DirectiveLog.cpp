#include "HeaderFileSystem.h"
#include "Preprocessor.h"
#include "TestedMacros.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Source/DirectiveText.h"
#include "clang/Lex/Preprocessor.h"
#include <set>

namespace cudalint {

using clang::SourceLocation;

bool DirectiveLog::isUnder(uint32_t Innermost, Filter Matches) const {
  for (uint32_t At = Innermost; At != NoIndex; At = Guards[At].Enclosing)
    if (!Guards[At].IsIncludeGuard && Matches(Guards[At]))
      return true;
  return false;
}

bool DirectiveLog::isUnder(uint32_t At, Span Spelling, Filter Matches) const {
  return llvm::any_of(Guards, [&](const Guard &Each) {
    return !Each.IsIncludeGuard &&
           ((Each.Tokens.Begin <= At && At < Each.Tokens.End) ||
            Span{Each.Test.File, Each.Test.Begin, Each.EndOffset}.contains(
                Spelling)) &&
           Matches(Each);
  });
}

/// What follows a directive's name, up to a comment or the end of its line.
static Span restOfDirective(Span Name) {
  if (!Name)
    return {};
  StringRef Rest = Name.File->contents().substr(Name.End);
  StringRef Test =
      continuedLine(Rest).split("//").first.split("/*").first.trim();
  uint32_t Begin = Name.End + (Test.data() - Rest.data());
  return {Name.File, Begin, uint32_t(Begin + Test.size())};
}

/// Whether the text may hold something that a rule looks at.
static bool mayUseCuda(StringRef Text) {
  for (size_t At = 0; (At = Text.find("cu", At)) != StringRef::npos; ++At)
    if (StringRef Word = Text.substr(At).take_while(isNameChar);
        (Word.starts_with("cuda") && Word.size() > 4 &&
         llvm::isUpper(Word[4])) ||
        libraryOfFunction(Word))
      return true;
  return containsAny(Text, {"<<<", "__global__", "__shared__", "__sync"});
}

namespace {

class Logger final : public clang::PPCallbacks {
public:
  Logger(clang::Preprocessor &PP, Progress &Run, SkippedBlocks &Skipped,
         Preprocessed &Result)
      : PP(PP), Run(Run), Skipped(Skipped), Result(Result),
        Guards(Result.Directives.Guards) {}

  void If(SourceLocation At, clang::SourceRange,
          ConditionValueKind Value) override {
    open(At, Value == CVK_True);
  }
  void Ifdef(SourceLocation At, const clang::Token &,
             const clang::MacroDefinition &Macro) override {
    open(At, bool(Macro));
  }
  void Ifndef(SourceLocation At, const clang::Token &,
              const clang::MacroDefinition &Macro) override {
    open(At, !Macro);
  }
  void Elif(SourceLocation At, clang::SourceRange, ConditionValueKind Value,
            SourceLocation) override {
    noteElse();
    open(At, Value == CVK_True);
  }
  void Else(SourceLocation, SourceLocation) override { noteElse(); }
  void Endif(SourceLocation At, SourceLocation) override {
    Latest = Current;
    while (Current != NoIndex) {
      Guard &Closed = Guards[Current];
      Closed.Tokens.End = Run.position();
      Closed.EndOffset = spanAt(At).Begin;
      Current = Closed.Enclosing;
      if (Closed.Directive != "elif")
        break;
    }
    noteOpenGuards();
  }

  void SourceRangeSkipped(clang::SourceRange Range, SourceLocation) override {
    Span Block = spanAt(Range.getBegin());
    Block.End = spanAt(Range.getEnd()).Begin;
    if (!Block || Latest == NoIndex || Block.End < Block.Begin)
      return;
    if (!isOneOf(Guards[Latest].Test.text(), {"0", "1"}) &&
        !IncludeGuards.contains(Guards[Latest].Test))
      Result.Directives.Skipped.push_back(Block);
    auto [HasCuda, IsNew] =
        Skipped.try_emplace({Block.text().data(), Block.size()});
    if (IsNew)
      HasCuda->second = mayUseCuda(Block.text());
    if (!HasCuda->second)
      return;
    Span Test;
    for (uint32_t At = Latest;; At = Guards[At].Enclosing) {
      const Guard &Each = Guards[At];
      // `#if 0` is a comment, and a header's second reading repeats its first.
      if (!isOneOf(Each.Test.text(), {"0", "1", "false", "true"}) &&
          !(Each.Directive == "ifndef" && IncludeGuards.contains(Each.Test)))
        Test = Each.Test;
      if (Each.FollowsUnknownHeader && !Each.Turners.empty())
        suppose(Each);
      if (Each.Directive != "elif" || Each.Enclosing == NoIndex)
        break;
    }
    if (Test && containsAny(Block.text(), {"<<<", "__global__"}))
      addSkippedSubjects(Range.getBegin(), Block, Test);
  }

  void MacroDefined(const clang::Token &Name,
                    const clang::MacroDirective *) override {
    if (Current == NoIndex)
      return;
    StringRef Test = Guards[Current].Test.text().rtrim(") ");
    if (!Test.consume_back(Name.getIdentifierInfo()->getName()) ||
        (Guards[Current].Directive != "ifndef" &&
         Test.rtrim("( ") != "!defined"))
      return;
    Guards[Current].IsIncludeGuard = true;
    IncludeGuards.insert(Guards[Current].Test);
    noteOpenGuards();
  }

  bool FileNotFound(StringRef Header) override {
    addInclude(Header);
    return true;
  }
  void InclusionDirective(SourceLocation, const clang::Token &,
                          StringRef Header, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef File, StringRef,
                          StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (File && File->getName().starts_with(HeaderFileSystem::ToolkitFolder))
      addInclude(Header);
  }

private:
  Span spanAt(SourceLocation At) const {
    return Result.spelling({.Location = At.getRawEncoding()});
  }

  void open(SourceLocation At, bool Holds) {
    Span Name = spanAt(At);
    Guard &Opened = Guards.emplace_back(restOfDirective(Name), Name.text());
    Opened.Tokens.Begin = Run.position();
    Opened.Enclosing = std::exchange(Current, Guards.size() - 1);
    Opened.FollowsUnknownHeader = Result.Facts.MissesUnknownHeader;
    noteUndefinedMacros(
        Opened, Holds, [&](StringRef Word) { return PP.isMacroDefined(Word); });
    Latest = Current;
    noteOpenGuards();
  }

  void noteElse() {
    Latest = Current;
    if (Current != NoIndex)
      Guards[Current].HasElse = true;
  }

  void noteOpenGuards() {
    Run.NeedsUndefinedMacro = Result.Directives.isUnder(
        Current, [](const Guard &Each) { return !Each.Turners.empty(); });
  }

  void suppose(const Guard &Turned) {
    Unit::Supposition Supposed{Turned.Test};
    for (const TurningMacro &Each : Turned.Turners)
      Supposed.Defines.push_back(Each.Name.str() + "=" + Each.Value);
    Result.Facts.Suppositions.push_back(std::move(Supposed));
  }

  /// Counts the launches and kernels of a block that is not compiled.
  void addSkippedSubjects(SourceLocation Start, Span Block, Span Test) {
    StringRef All = Block.File->contents();
    std::string Text = Block.text().str();
    clang::Lexer Raw(Start, PP.getLangOpts(), Text.data(), Text.data(),
                     Text.data() + Text.size());
    // Another unit may take the block, and yet skip a branch within it.
    std::vector<Subject> &Subjects = Result.Facts.Subjects;
    size_t FirstOpen = Subjects.size();
    Span Stretch = Block;
    auto EndStretch = [&](uint32_t At) {
      for (; FirstOpen < Subjects.size(); ++FirstOpen)
        Subjects[FirstOpen].SkippedIn.End = At;
      Stretch.Begin = At;
    };
    auto Add = [&](Subject::Kind Is, uint32_t Begin, uint32_t Length) {
      Subjects.push_back({Is,
                          {Block.File, Begin, Begin + Length},
                          "no build that was read compiles this branch of '" +
                              Test.text().split('\n').first.str() + "'",
                          Stretch});
    };
    bool IsInDirective = false;
    std::optional<uint32_t> Kernel;
    clang::Token Next;
    for (Raw.LexFromRawLexer(Next); Next.isNot(clang::tok::eof);
         Raw.LexFromRawLexer(Next)) {
      if (Next.isAtStartOfLine())
        IsInDirective = Next.is(clang::tok::hash);
      uint32_t At =
          Block.Begin + Raw.getCurrentBufferOffset() - Next.getLength();
      if (Next.isAtStartOfLine() && IsInDirective && !Kernel)
        if (StringRef Name = All.substr(At + 1).ltrim();
            Name.starts_with("if") || Name.starts_with("e"))
          EndStretch(At);
      if (IsInDirective)
        continue;
      if (Next.is(clang::tok::lessless) && All.substr(At).starts_with("<<<"))
        Add(Subject::Kind::Launch, At, strlen("<<<"));
      else if (All.substr(At, Next.getLength()) == "__global__")
        Kernel = At;
      else if (Kernel && Next.is(clang::tok::l_brace))
        Add(Subject::Kind::Kernel, *Kernel, strlen("__global__"));
      if (Next.isOneOf(clang::tok::l_brace, clang::tok::semi))
        Kernel.reset();
    }
  }

  /// The name points into the file, unless a macro has made it.
  void addInclude(StringRef Header) {
    const SourceFile *File =
        spanAt(
            static_cast<clang::Lexer *>(PP.getCurrentFileLexer())->getFileLoc())
            .File;
    if (!File)
      return;
    if (Header.begin() < File->contents().begin() ||
        Header.end() > File->contents().end()) {
      Result.Directives.HasComputedInclude = true;
      return;
    }
    uint32_t Begin = Header.begin() - File->contents().begin();
    Result.Directives.Includes.push_back(
        {{File, Begin, uint32_t(Begin + Header.size())},
         Current,
         Run.NeedsUndefinedMacro,
         Run.position()});
  }

  clang::Preprocessor &PP;
  Progress &Run;
  SkippedBlocks &Skipped;
  Preprocessed &Result;
  std::vector<Guard> &Guards;
  std::set<Span> IncludeGuards;
  uint32_t Current = NoIndex;
  /// The last clause of the conditional whose directive was read last.
  uint32_t Latest = NoIndex;
};

} // namespace

void logDirectives(clang::Preprocessor &PP, Progress &Run,
                   SkippedBlocks &Skipped, Preprocessed &Result) {
  PP.addPPCallbacks(std::make_unique<Logger>(PP, Run, Skipped, Result));
}

} // namespace cudalint
