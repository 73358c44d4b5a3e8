// The rules as clang-tidy checks. They hand the engine the file's text and do
// not read the host's AST, which in clangd lacks the bodies in headers.

#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "cudalint/Driver/Lint.h"
#include "cudalint/Driver/ProjectRoot.h"
#include "llvm/Support/Path.h"
#include <mutex>

namespace cudalint {

namespace tidy = clang::tidy;
namespace matchers = clang::ast_matchers;

namespace {

/// The one run of the engine that all the checks of a translation unit share.
struct SharedRun {
  bool HasRun = false;
  std::string Path;
  LintResult Linted;

  /// A host makes a unit's checks on one thread, and drops them after it.
  static std::shared_ptr<SharedRun> current() {
    thread_local std::weak_ptr<SharedRun> Current;
    std::shared_ptr<SharedRun> Run = Current.lock();
    if (!Run || Run->HasRun)
      Current = Run = std::make_shared<SharedRun>();
    return Run;
  }

  Error lintMainFile(const clang::SourceManager &Sources) {
    clang::FileID Main = Sources.getMainFileID();
    clang::OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(Main);
    if (std::exchange(HasRun, true) || !Entry)
      return Error::success();
    llvm::SmallString<256> Given(Entry->getName()), Real;
    Sources.getFileManager().makeAbsolutePath(Given);
    // A file that was never saved is in no project yet.
    if (llvm::sys::fs::real_path(Given, Real) || isInstalledHeader(Real))
      return Error::success();
    Path = Real.str();
    LintRequest Request;
    Request.Directory = llvm::sys::path::parent_path(Path);
    Request.Paths = {Path};
    // The host has threads, so the engine must not fork.
    Request.Jobs = 0;
    Request.Overlays[Path] = Sources.getBufferData(Main);
    // Files that are opened together then share one filling of the cache.
    static std::mutex OneAtATime;
    std::scoped_lock Lock(OneAtATime);
    return lint(Request).moveInto(Linted);
  }
};

class RuleCheck : public tidy::ClangTidyCheck {
public:
  RuleCheck(StringRef Name, tidy::ClangTidyContext *Context, StringRef RuleName)
      : ClangTidyCheck(Name, Context), RuleName(RuleName) {}

  void registerMatchers(matchers::MatchFinder *Finder) override {
    Finder->addMatcher(matchers::translationUnitDecl(), this);
  }

  void check(const matchers::MatchFinder::MatchResult &Match) override {
    const clang::SourceManager &Sources = *Match.SourceManager;
    Start = Sources.getLocForStartOfFile(Sources.getMainFileID());
    if (Error Failure = Run->lintMainFile(Sources))
      diag(Start, "cudalint could not run: %0")
          << llvm::toString(std::move(Failure));
    for (const Finding &Found : Run->Linted.Outcome.Findings)
      if (Found.Rule == RuleName)
        report(Found);
  }

private:
  bool isHere(Span Where) const {
    return Where && Where.File->path() == Run->Path;
  }

  clang::CharSourceRange rangeOf(Span Where) const {
    return clang::CharSourceRange::getCharRange(
        Start.getLocWithOffset(Where.Begin), Start.getLocWithOffset(Where.End));
  }

  /// Empty if the fix changes another file, which the host may not do.
  std::vector<clang::FixItHint> hintsOf(const Finding &Found) const {
    std::vector<clang::FixItHint> Hints;
    if (!Found.Remedy)
      return Hints;
    for (const Edit &Each : Found.Remedy->Edits) {
      if (!isHere(Each.Range))
        return {};
      Hints.push_back(clang::FixItHint::CreateReplacement(rangeOf(Each.Range),
                                                          Each.Replacement));
    }
    return Hints;
  }

  void report(const Finding &Found) {
    // A finding in a build file is shown at its cause in this source.
    Span Where = Found.Where;
    if (!isHere(Where) && !Found.Notes.empty())
      Where = Found.Notes.front().Where;
    if (!isHere(Where))
      return;
    clang::SourceLocation At = rangeOf(Where).getBegin();
    std::vector<clang::FixItHint> Hints = hintsOf(Found);
    // clang-tidy applies the fix of a note only with --fix-notes, and clangd
    // gives only such a fix a title.
    bool GoesInNote = !Hints.empty() && (!Found.Remedy->IsSafe || TitlesFixes);
    diag(At, "%0") << Found.Message << rangeOf(Where)
                   << ArrayRef(Hints).take_front(GoesInNote ? 0 : Hints.size());
    for (const Note &Remark : Found.Notes)
      diag(isHere(Remark.Where) ? rangeOf(Remark.Where).getBegin() : At, "%0",
           clang::DiagnosticIDs::Note)
          << withPlace(Remark);
    if (GoesInNote)
      diag(At, "%select{unsafe fix|fix}0: %1", clang::DiagnosticIDs::Note)
          << Found.Remedy->IsSafe << Found.Remedy->Title << ArrayRef(Hints);
  }

  std::string withPlace(const Note &Remark) const {
    if (!Remark.Where || isHere(Remark.Where))
      return Remark.Message;
    return (llvm::sys::path::filename(Remark.Where.File->path()) + ":" +
            Twine(Remark.Where.line()) + ": " + Remark.Message)
        .str();
  }

  StringRef RuleName;
  bool TitlesFixes = Options.getLocalOrGlobal("CudalintTitlesFixes", false);
  std::shared_ptr<SharedRun> Run = SharedRun::current();
  clang::SourceLocation Start;
};

class Module : public tidy::ClangTidyModule {
  void addCheckFactories(tidy::ClangTidyCheckFactories &Factories) override {
    for (const Rule &Each : allRules())
      Factories.registerCheckFactory(
          "cudalint-" + Each.Name.str(),
          [&Each](StringRef Name, tidy::ClangTidyContext *Context) {
            return std::make_unique<RuleCheck>(Name, Context, Each.Name);
          });
  }
};

} // namespace

static tidy::ClangTidyModuleRegistry::Add<Module>
    Registration("cudalint", "Checks for CUDA projects.");

} // namespace cudalint
