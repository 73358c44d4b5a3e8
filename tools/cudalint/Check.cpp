// `cudalint check`, which is also what plain `cudalint` does.

#include "LintFlags.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Report/Fixes.h"

namespace cudalint {

namespace cl = llvm::cl;

static Expected<ExitCode> runCheck();

static Command Check("check", "Lint sources and build files (the default)",
                     runCheck);
static LintFlags Flags(Check);
static cl::opt<bool> ApplyFixes("fix", cl::sub(Check),
                                cl::desc("Apply the safe fixes"));
static cl::opt<bool>
    UnsafeFixes("unsafe-fixes", cl::sub(Check),
                cl::desc("With --fix or --diff: the unsafe fixes too"));
static cl::opt<bool>
    ShowDiff("diff", cl::sub(Check),
             cl::desc("Print the fixes as a patch, and change nothing"));
static cl::opt<std::string>
    FormatName("format", cl::sub(Check), cl::init("text"),
               cl::value_desc("FORMAT"),
               cl::desc("text (the default), concise or json"));
static cl::opt<std::string>
    FailOn("fail-on", cl::sub(Check), cl::value_desc("LEVEL"),
           cl::desc("Exit 1 on an error, a warning (the default) or a note"));

static ExitCode printDiffs(const FixResult &Fixed, StringRef Directory) {
  for (const FixedFile &File : Fixed.Files)
    printDiff(relativePath(Directory, File.Path), File.Old, File.New, output());
  const Report &Outcome = Fixed.Remaining.Outcome;
  output().flush();
  llvm::errs() << "Would apply "
               << countOf(Outcome.FixesApplied, "fix", "fixes") << " to "
               << countOf(Outcome.FilesFixed, "file") << ", leaving "
               << countOf(Outcome.Findings.size(), "finding") << ".\n";
  return Fixed.FailedBefore ? HasFindings : Clean;
}

/// One file that cannot be written does not hold back the others.
static Error writeFiles(const FixResult &Fixed, StringRef Directory) {
  Error Failures = Error::success();
  for (const FixedFile &File : Fixed.Files)
    if (Error Failure = replaceFile(File.Root, File.Path, File.Old, File.New))
      Failures = llvm::joinErrors(
          std::move(Failures),
          llvm::createStringError(
              relativePath(Directory, File.Path) +
              " was not fixed: " + llvm::toString(std::move(Failure))));
  return Failures;
}

static Expected<ExitCode> runCheck() {
  Expected<Format> Chosen = findFormat(FormatName);
  if (!Chosen)
    return flagError(FormatName, Chosen.takeError());
  Expected<LintRequest> Request = Flags.request();
  if (!Request)
    return Request.takeError();
  if (FailOn.getNumOccurrences())
    if (Error Failure =
            parseSeverityName(FailOn).moveInto(Request->Flags.FailOn))
      return flagError(FailOn, std::move(Failure));

  LintResult Linted;
  if (ApplyFixes || ShowDiff) {
    Expected<FixResult> Fixed = fixInMemory(*Request, UnsafeFixes);
    if (!Fixed)
      return Fixed.takeError();
    if (ShowDiff)
      return printDiffs(*Fixed, Request->Directory);
    if (Error Failure = writeFiles(*Fixed, Request->Directory))
      return Failure;
    Linted = std::move(Fixed->Remaining);
  } else if (Error Failure = lint(*Request).moveInto(Linted)) {
    return Failure;
  }
  Chosen->Print(Linted.Outcome, {Request->Directory, output().is_displayed()},
                output());
  return Linted.Fails ? HasFindings : Clean;
}

} // namespace cudalint
