#include "TextParts.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include <map>

namespace cudalint {

using Colors = raw_ostream::Colors;

/// On a terminal, more places with one reason are only counted.
static constexpr size_t MaxGapsPerReason = 5;

void printColored(raw_ostream &Out, Colors Color, bool IsBold,
                  const Twine &Words) {
  Out.changeColor(Color, IsBold);
  Out << toPrintable(Words.str());
  Out.resetColor();
}

std::string describePlace(Span Where, StringRef Directory) {
  return (relativePath(Directory, Where.File->path()) + ":" +
          Twine(Where.line()) + ":" + Twine(Where.File->columnOf(Where.Begin)))
      .str();
}

static void printPlace(Span Where, const PrintOptions &Options,
                       raw_ostream &Out) {
  if (Where)
    printColored(Out, Colors::SAVEDCOLOR, true,
                 describePlace(Where, Options.Directory) + ": ");
}

void printHeadline(const Finding &Found, const PrintOptions &Options,
                   raw_ostream &Out) {
  printPlace(Found.Where, Options, Out);
  Colors Color = Found.Level == Severity::Error     ? Colors::RED
                 : Found.Level == Severity::Warning ? Colors::MAGENTA
                                                    : Colors::CYAN;
  printColored(Out, Color, true, severityName(Found.Level) + ": ");
  printColored(Out, Colors::SAVEDCOLOR, true, Found.Message);
  Out << " [" << Found.Rule << "]\n";
}

void printHeadline(const Note &Remark, const PrintOptions &Options,
                   raw_ostream &Out) {
  printPlace(Remark.Where, Options, Out);
  printColored(Out, Colors::CYAN, true, "note: ");
  Out << toPrintable(Remark.Message) << '\n';
}

std::string describeGaps(const Report &Result) {
  return countOf(Result.Gaps.size(), "place") + " could not be analysed";
}

void endSummary(const Report &Result, raw_ostream &Out) {
  if (!Result.Gaps.empty())
    Out << ' ' << describeGaps(Result) << '.';
  Out << '\n';
}

std::string countBySeverity(ArrayRef<const Finding *> Findings) {
  std::vector<std::string> Counts;
  for (Severity Level : {Severity::Error, Severity::Warning, Severity::Note})
    if (size_t Count = std::ranges::count(Findings, Level, &Finding::Level))
      Counts.push_back(countOf(Count, severityName(Level)));
  return listOf(Counts);
}

void printCounts(const Report &Result, raw_ostream &Out) {
  std::string Counts = countBySeverity(llvm::to_vector_of<const Finding *>(
      llvm::make_pointer_range(Result.Findings)));
  if (Result.FixesApplied)
    Out << "Applied " << countOf(Result.FixesApplied, "fix", "fixes") << " to "
        << countOf(Result.FilesFixed, "file") << ".\n";
  printColored(Out, Counts.empty() ? Colors::GREEN : Colors::SAVEDCOLOR, true,
               Counts.empty() ? "No findings" : "Found " + Counts);
  Out << " in " << countOf(Result.Files, "file") << " with "
      << countOf(Result.Launches, "launch", "launches") << ".";
  if (Result.Known)
    Out << " Left out " << countOf(Result.Known, "known finding") << ".";
  endSummary(Result, Out);
}

static void printFixable(const Report &Result, const Folds &Folded,
                         raw_ostream &Out) {
  size_t Safe = 0, Unsafe = 0;
  for (const Finding &Found : Result.Findings)
    if (Found.Remedy && !isBorrowed(Found, Folded))
      ++(Found.Remedy->IsSafe ? Safe : Unsafe);
  if (Safe && Unsafe)
    Out << "--fix mends " << Safe << "; with --unsafe-fixes, " << Unsafe
        << " more.\n";
  else if (Safe)
    Out << "--fix mends " << Safe << ".\n";
  else if (Unsafe)
    Out << "--fix --unsafe-fixes mends " << Unsafe << ".\n";
}

void printGaps(const Report &Result, const PrintOptions &Options,
               raw_ostream &Out) {
  std::map<StringRef, size_t> CountOfReason;
  for (const Gap &Skipped : Result.Gaps) {
    if (++CountOfReason[Skipped.Reason] > MaxGapsPerReason &&
        Options.IsTerminal)
      continue;
    printColored(Out, Colors::SAVEDCOLOR, true,
                 relativePath(Options.Directory, Skipped.Path) + ":" +
                     Twine(Skipped.Line) + ": ");
    printColored(Out, Colors::YELLOW, true, "incomplete: ");
    Out << toPrintable(Skipped.Reason) << '\n';
  }
  for (auto [Reason, Count] : CountOfReason)
    if (Count > MaxGapsPerReason && Options.IsTerminal)
      Out << "... and " << Count - MaxGapsPerReason
          << " more: " << toPrintable(Reason) << '\n';
}

static void printUnjudged(const Report &Result, raw_ostream &Out) {
  std::vector<std::string> Parts;
  for (const SubjectCount &Each : countSubjects(Result.Subjects))
    if (size_t Count = Each.Seen - Each.Judged)
      Parts.push_back(countOf(Count, Each.Singular, Each.Plural));
  if (!Parts.empty())
    Out << "Not judged: " << listOf(Parts)
        << "; `cudalint coverage` says why.\n";
}

void printSummary(const Report &Result, const PrintOptions &Options,
                  raw_ostream &Out) {
  printGaps(Result, Options, Out);
  if (Options.IsQuiet)
    return;
  printCounts(Result, Out);
  printFixable(Result, Options.Folded, Out);
  printUnjudged(Result, Out);
  for (const std::string &Remark : Result.Remarks)
    Out << toPrintable(Remark) << '\n';
}

} // namespace cudalint
