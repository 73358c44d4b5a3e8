#include "CheckRun.h"
#include "Progress.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Core/WriteFile.h"
#include "cudalint/Driver/Folding.h"
#include "cudalint/Driver/History.h"
#include "cudalint/Driver/ProjectRoot.h"
#include "cudalint/Report/Fixes.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace cudalint {

namespace cl = llvm::cl;

CheckRun::CheckRun(Command &Owner, StringRef FixHelp)
    : Owner(Owner), Flags(Owner),
      ApplyFixes("fix", cl::sub(Owner), cl::desc(FixHelp)),
      UnsafeFixes("unsafe-fixes", cl::sub(Owner),
                  cl::desc("With --fix or --diff: the unsafe fixes too")),
      ShowDiff("diff", cl::sub(Owner),
               cl::desc("Print the fixes as a patch, and change nothing")),
      FormatName("format", cl::sub(Owner), cl::init("text"),
                 cl::value_desc("FORMAT"),
                 cl::desc("text, concise, json, sarif, github or gitlab")),
      FailOn("fail-on", cl::sub(Owner), cl::value_desc("LEVEL"),
             cl::desc("Exit 1 on an error, a warning (the default) or a note")),
      ChangedSince("changed-since", cl::sub(Owner), cl::value_desc("REF"),
                   cl::desc("Report only what is new since a git commit")),
      Baseline("baseline", cl::sub(Owner), cl::value_desc("FILE"),
               cl::desc("Leave out the findings that FILE lists")),
      NewBaseline("write-baseline", cl::sub(Owner), cl::value_desc("FILE"),
                  cl::desc("List today's findings in FILE")),
      FailOnIncomplete("fail-on-incomplete", cl::sub(Owner),
                       cl::desc("Exit 2 if anything could not be analysed")),
      Statistics("statistics", cl::sub(Owner),
                 cl::desc("Count the findings of each rule")),
      StdinName("stdin-filename", cl::sub(Owner), cl::value_desc("PATH"),
                cl::desc("Lint standard input as this file")),
      OutputFile("output-file", cl::sub(Owner), cl::value_desc("FILE"),
                 cl::desc("Write the report there")),
      Quiet("quiet", cl::sub(Owner),
            cl::desc("Print the findings, and no summary")),
      AddsNolint("add-nolint", cl::sub(Owner),
                 cl::desc("Put a NOLINT comment above each finding")) {}

Expected<ExitCode> CheckRun::exitCode(bool Fails, const Report &Outcome) const {
  if (FailOnIncomplete && !Outcome.Gaps.empty())
    return llvm::createStringError(describeGaps(Outcome));
  return Fails ? HasFindings : Clean;
}

Expected<ExitCode> CheckRun::printDiffs(const FixResult &Fixed,
                                        StringRef Directory,
                                        raw_ostream &Out) const {
  for (const FixedFile &File : Fixed.Files)
    printDiff(relativePath(Directory, File.Path), File.Old, File.New, Out);
  const Report &Outcome = Fixed.Remaining.Outcome;
  Out.flush();
  raw_ostream &Remarks = Quiet ? llvm::nulls() : llvm::errs();
  Remarks << (AddsNolint
                  ? "Would suppress " +
                        countOf(Outcome.FixesApplied, "finding") + " in "
                  : "Would apply " +
                        countOf(Outcome.FixesApplied, "fix", "fixes") + " to ")
          << countOf(Outcome.FilesFixed, "file") << ", leaving "
          << countOf(Outcome.Findings.size(), "finding") << ".";
  endSummary(Outcome, Remarks);
  return exitCode(Fixed.FailedBefore, Outcome);
}

/// A file that cannot be written holds back only those of its own group.
static Error writeFiles(const FixResult &Fixed, StringRef Directory) {
  std::map<size_t, std::vector<FileChange>> Groups;
  for (const FixedFile &File : Fixed.Files)
    Groups[File.Group].push_back({File.Root, File.Path, File.Old, File.New});
  Error Failures = Error::success();
  size_t Written = 0;
  for (const auto &[Group, Changes] : Groups) {
    if (Error Failure = replaceFiles(Changes, Directory))
      Failures = llvm::joinErrors(std::move(Failures), std::move(Failure));
    else
      Written += Changes.size();
  }
  if (Failures)
    llvm::errs() << "Fixed " << Written << " of "
                 << countOf(Fixed.Files.size(), "file") << ".\n";
  return Failures;
}

/// Lints the command after `--`, and the files that it names.
static Error useCommand(const std::vector<std::string> &Words,
                        LintRequest &Request) {
  if (Request.Paths != std::vector<std::string>{"."})
    return llvm::createStringError("give paths or a command, not both");
  Request.Command = Words;
  Request.Paths.clear();
  for (auto [Before, Word] :
       llvm::zip(Request.Command, llvm::drop_begin(Request.Command)))
    if (!Word.starts_with("-") && Before != "-o" &&
        (languageOfFile(Word) || Word.ends_with(".o")))
      Request.Paths.push_back(Word);
  if (Request.Paths.empty())
    return llvm::createStringError("the command names no source or object");
  return Error::success();
}

Error CheckRun::checkCombination() const {
  if (AddsNolint && (ApplyFixes || UnsafeFixes))
    return llvm::createStringError("--add-nolint does not go with --fix");
  if (OutputFile.getNumOccurrences() && OutputFile.empty())
    return flagError(OutputFile, llvm::createStringError("name a file"));
  if (NewBaseline.getNumOccurrences() &&
      (NewBaseline.empty() || ApplyFixes || ShowDiff || AddsNolint ||
       ChangedSince.getNumOccurrences() || readsStandardInput()))
    return llvm::createStringError(
        "--write-baseline needs a file, and does not go with --fix, --diff, "
        "--add-nolint, --changed-since or --stdin-filename");
  return Error::success();
}

Error CheckRun::readStandardInput(LintRequest &Request) const {
  // Editors and other linters' users give `-` as the path.
  if (Request.Paths.size() > 1 || !Request.Command.empty() ||
      (Request.Paths.front() != "." && Request.Paths.front() != "-"))
    return llvm::createStringError("it takes the place of paths");
  auto Text = llvm::MemoryBuffer::getSTDIN();
  if (!Text)
    return llvm::errorCodeToError(Text.getError());
  if ((*Text)->getBufferSize() > FileStore::MaxFileSize)
    return llvm::createStringError("the text is too large");
  return lintTextAs(Request, StdinName, (*Text)->getBuffer().str());
}

Expected<LintRequest> CheckRun::request() const {
  if (Error Failure = checkCombination())
    return Failure;
  Expected<LintRequest> Request = Flags.request();
  if (!Request)
    return Request;
  if (!Owner.Trailing.empty())
    if (Error Failure = useCommand(Owner.Trailing, *Request))
      return Failure;
  if (FailOn.getNumOccurrences())
    if (Error Failure =
            parseSeverityName(FailOn).moveInto(Request->Flags.FailOn))
      return flagError(FailOn, std::move(Failure));
  if (Baseline.getNumOccurrences())
    Request->Flags.Baseline =
        Baseline.empty() ? "" : resolvePath(Request->Directory, Baseline);
  if (readsStandardInput())
    if (Error Failure = readStandardInput(*Request))
      return flagError(StdinName, std::move(Failure));
  Request->Suppresses = AddsNolint;
  if (!Quiet)
    Request->OnProgress = progressLine();
  if (ChangedSince.getNumOccurrences())
    if (Error Failure =
            findingsAt(ChangedSince, *Request).moveInto(Request->Known))
      return flagError(ChangedSince, std::move(Failure));
  return Request;
}

Expected<ExitCode> CheckRun::recordBaseline(LintRequest Request) const {
  Request.Flags.Baseline = "";
  Expected<LintResult> Linted = lint(Request);
  if (!Linted)
    return Linted.takeError();
  ArrayRef<Finding> Findings = Linted->Outcome.Findings;
  if (Error Failure =
          writeBaseline(resolvePath(Request.Directory, NewBaseline), Findings))
    return flagError(NewBaseline, std::move(Failure));
  raw_ostream &Out = Quiet ? llvm::nulls() : output();
  Out << "Wrote " << countOf(Findings.size(), "finding") << " to "
      << toPrintable(NewBaseline) << ".";
  endSummary(Linted->Outcome, Out);
  return exitCode(/*Fails=*/false, Linted->Outcome);
}

static PrintOptions printOptions(const std::string &Directory,
                                 raw_ostream &Out) {
  StringRef Checkout = findCheckout(Directory);
  PrintOptions Options{Directory, Out.is_displayed(),
                       Checkout.empty() ? Directory : Checkout.str(),
                       version()};
  for (const Rule &Each : allRules())
    Options.Rules.push_back({Each.Name, Each.DefaultLevel, Each.summary(),
                             Each.page(), Each.Stops});
  return Options;
}

/// The annotations matter more than the summary, so a failure only warns.
static void appendJobSummary(StringRef Markdown) {
  const char *Path = std::getenv("GITHUB_STEP_SUMMARY");
  if (!Path || !*Path || Markdown.empty())
    return;
  std::error_code Failure;
  llvm::raw_fd_ostream File(Path, Failure, llvm::sys::fs::OF_Append);
  if (!Failure)
    (File << Markdown).flush();
  if (Failure || File.has_error())
    llvm::errs() << "cudalint: warning: cannot write GITHUB_STEP_SUMMARY\n";
  File.clear_error();
}

void CheckRun::printReport(const LintRequest &Request, const LintResult &Linted,
                           const Format &Chosen, raw_ostream &Out) const {
  const Report &Outcome = Linted.Outcome;
  if (Statistics && (Chosen.Name == "text" || Chosen.Name == "concise"))
    return printStatistics(Outcome, Out);
  std::string Summary;
  llvm::raw_string_ostream SummaryStream(Summary);
  PrintOptions Options = printOptions(Request.Directory, Out);
  Options.JobSummary = &SummaryStream;
  Options.Warnings = &llvm::errs();
  Options.IsQuiet = Quiet;
  Options.Folded = findFolds(Request, Linted);
  Chosen.Print(Outcome, Options, Out);
  appendJobSummary(Summary);
  if (Statistics)
    printStatistics(Outcome, llvm::errs());
}

/// Writes the fixed files, or prints the fixed text of standard input.
Expected<FixResult> CheckRun::fix(const LintRequest &Request) const {
  std::string Piped = readsStandardInput() ? Request.Paths.front() : "";
  Expected<FixResult> Fixed =
      fixInMemory(Request, UnsafeFixes || Request.Port, Piped);
  if (!Fixed || !rewrites())
    return Fixed;
  if (readsStandardInput())
    llvm::outs() << (Fixed->Files.empty() ? Request.Overlays.at(Piped)
                                          : Fixed->Files.front().New);
  else if (Error Failure = writeFiles(*Fixed, Request.Directory))
    return Failure;
  if (Report &Outcome = Fixed->Remaining.Outcome; AddsNolint)
    Outcome.Remarks.push_back(
        "Suppressed " +
        countOf(std::exchange(Outcome.FixesApplied, 0), "finding") + " in " +
        countOf(Outcome.FilesFixed, "file") + ".");
  return Fixed;
}

Expected<ExitCode> CheckRun::lintAndPrint(const LintRequest &Request,
                                          raw_ostream &Out) const {
  Expected<Format> Chosen = findFormat(FormatName);
  if (!Chosen)
    return flagError(FormatName, Chosen.takeError());
  if (NewBaseline.getNumOccurrences())
    return recordBaseline(Request);

  // The process is about to end, and freeing it all would take milliseconds.
  auto *Kept = new LintResult;
  llvm::BuryPointer(Kept);
  LintResult &Linted = *Kept;
  if (rewrites() || ShowDiff) {
    Expected<FixResult> Fixed = fix(Request);
    if (!Fixed)
      return Fixed.takeError();
    if (ShowDiff)
      return printDiffs(*Fixed, Request.Directory, Out);
    Linted = std::move(Fixed->Remaining);
  } else if (Error Failure = lint(Request).moveInto(Linted)) {
    return Failure;
  }
  if (Request.Port) {
    std::ranges::stable_sort(
        Linted.Outcome.Findings, {}, [](const Finding &Found) {
          return llvm::cantFail(findRule(Found.Rule)).Stops;
        });
    if (Chosen->Name == "text" || Chosen->Name == "concise")
      Chosen->Print =
          Chosen->Name == "text" ? printBlockers : printBlockersConcisely;
  }
  printReport(Request, Linted, *Chosen, Out);
  return exitCode(Linted.Fails, Linted.Outcome);
}

Expected<ExitCode> CheckRun::run(const LintRequest &Request) const {
  llvm::errs().enable_colors(llvm::errs().has_colors());
  if (OutputFile.empty())
    return lintAndPrint(
        Request, readsStandardInput() && rewrites() ? llvm::errs() : output());
  std::string Printed;
  llvm::raw_string_ostream Out(Printed);
  Expected<ExitCode> Code = lintAndPrint(Request, Out);
  // A run that could not start leaves the last report alone.
  if (Code || !Printed.empty())
    if (Error Failure = writeFile(OutputFile, Printed))
      return llvm::joinErrors(Code.takeError(),
                              flagError(OutputFile, std::move(Failure)));
  return Code;
}

} // namespace cudalint
