// Workflow commands for GitHub Actions, and the job's summary.

#include "Formats.h"
#include "TextParts.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Report/Utf16.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

/// GitHub drops a summary of more than 1 MiB.
static constexpr uint64_t MaxSummaryBytes = 1000 * 1000;

/// The runner undoes these escapes in the message of a command.
static std::string escapeMessage(StringRef Words) {
  std::string Result;
  for (char C : toValidUtf8(Words)) {
    if (C == '%' || C == '\r' || C == '\n')
      Result += "%" + llvm::utohexstr(C, /*LowerCase=*/false, 2);
    else
      Result += C;
  }
  return toPrintable(Result);
}

static std::string escapeProperty(StringRef Words) {
  std::string Result;
  for (char C : escapeMessage(Words))
    Result += C == ':' ? "%3A" : C == ',' ? "%2C" : std::string(1, C);
  return Result;
}

/// Entities mean nothing to Markdown, to a table or to HTML.
static std::string escapeMarkdown(StringRef Words) {
  std::string Result;
  for (char C : toPrintable(Words)) {
    if (StringRef("\\`*_[]<>&|~$@#:").contains(C))
      Result += "&#" + std::to_string(int(C)) + ";";
    else
      Result += C;
  }
  return Result;
}

static void printAnnotation(const Finding &Found, StringRef Directory,
                            raw_ostream &Out) {
  Span Where = Found.Where;
  Out << "::"
      << (Found.Level == Severity::Note ? "notice" : severityName(Found.Level))
      << " title=" << Found.Rule
      << ",file=" << escapeProperty(relativePath(Directory, Where.File->path()))
      << ",line=" << Where.line() << ",endLine=" << Where.atEnd().line();
  if (Where.line() == Where.atEnd().line())
    Out << ",col=" << utf16UnitsBefore(*Where.File, Where.Begin) + 1
        << ",endColumn=" << utf16UnitsBefore(*Where.File, Where.End) + 1;
  // The log shows only the message, so it names the place too.
  std::string Message = describePlace(Where, Directory) + ": " + Found.Message;
  for (const Note &Remark : Found.Notes)
    Message += "\nnote: " +
               (Remark.Where ? describePlace(Remark.Where, Directory) + ": "
                             : std::string()) +
               Remark.Message;
  if (Found.Remedy)
    Message += (Found.Remedy->IsSafe ? "\nfix: " : "\nunsafe fix: ") +
               Found.Remedy->Title;
  Out << "::" << escapeMessage(Message) << '\n';
}

static void printJobSummary(const Report &Result,
                            ArrayRef<const Finding *> Findings,
                            StringRef Directory, raw_ostream &Out) {
  uint64_t Start = Out.tell();
  Out << "### cudalint\n\n";
  printCounts(Result, Out);
  if (!Findings.empty())
    Out << "\n| severity | rule | place | message |\n|---|---|---|---|\n";
  while (!Findings.empty() && Out.tell() - Start < MaxSummaryBytes) {
    const Finding &Found = *Findings.consume_front();
    Out << "| " << severityName(Found.Level) << " | " << Found.Rule << " | "
        << escapeMarkdown(describePlace(Found.Where, Directory)) << " | "
        << escapeMarkdown(Found.Message) << " |\n";
  }
  if (!Findings.empty())
    Out << "\nThe log has " << Findings.size() << " more.\n";
  Out << '\n';
}

void printGitHub(const Report &Result, const PrintOptions &Options,
                 raw_ostream &Out) {
  // Only the first few annotations of a step are shown.
  std::vector<const Finding *> Findings;
  llvm::append_range(Findings, llvm::make_pointer_range(Result.Findings));
  std::ranges::stable_sort(Findings, std::greater(), &Finding::Level);
  for (const Finding *Found : Findings)
    printAnnotation(*Found, Options.Checkout, Out);
  for (const Gap &Skipped : Result.Gaps)
    Out << "::notice title=incomplete,file="
        << escapeProperty(relativePath(Options.Checkout, Skipped.Path))
        << ",line=" << Skipped.Line << "::" << escapeMessage(Skipped.Reason)
        << '\n';
  printCounts(Result, Out);
  if (Options.JobSummary)
    printJobSummary(Result, Findings, Options.Checkout, *Options.JobSummary);
}

} // namespace cudalint
