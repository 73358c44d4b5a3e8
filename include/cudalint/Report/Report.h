// The outcome of a run, and the formats that it is printed in.

#ifndef CUDALINT_REPORT_REPORT_H
#define CUDALINT_REPORT_REPORT_H

#include "cudalint/Core/Coverage.h"
#include "cudalint/Core/Finding.h"
#include <map>

namespace cudalint {

struct Report {
  /// By path and position.
  std::vector<Finding> Findings;
  std::vector<Gap> Gaps;
  size_t Files = 0;
  /// The launches that were judged.
  size_t Launches = 0;
  std::vector<Subject> Subjects;

  /// The findings that a baseline or an earlier commit has too.
  size_t Known = 0;

  /// What `--fix` did before these findings were made.
  size_t FixesApplied = 0;
  size_t FilesFixed = 0;
  /// Sentences for people, such as which toolkit was assumed.
  std::vector<std::string> Remarks;
};

struct RuleHelp {
  StringRef Name;
  Severity Level = Severity::Warning;
  std::string Summary;
  /// In Markdown.
  StringRef Page;
  Stage Stops = Stage::None;
};

/// Why text only counts a finding.
struct Fold {
  enum class Kind {
    Generated,
    Vendored,
    Trial,
    Retired,
    Unbuilt,
    SideBuild,
    Unused,
    Leaving,
    Unchecking,
    CheckedLate,
    Portable,
    Pinned
  } Is = Kind::Generated;
  /// The folder that it is in; empty unless that is the reason.
  std::string Folder;

  auto operator<=>(const Fold &) const = default;
};

using Folds = std::map<const Finding *, Fold>;

/// Whether it is in code that is not the maintainers' to edit.
inline bool isBorrowed(const Finding &Found, const Folds &Folded) {
  auto Entry = Folded.find(&Found);
  return Entry != Folded.end() && (Entry->second.Is == Fold::Kind::Generated ||
                                   Entry->second.Is == Fold::Kind::Vendored);
}

struct PrintOptions {
  /// Paths are shown relative to this.
  std::string Directory;
  /// On a terminal, a rule's long tail of findings is folded into a count.
  bool IsTerminal = false;

  /// In the formats for CI services, paths are relative to this.
  std::string Checkout;
  StringRef Version;
  std::vector<RuleHelp> Rules;
  /// Takes the Markdown that GitHub shows on a job's page; may be null.
  raw_ostream *JobSummary = nullptr;
  /// Hears what a format has no room for; may be null.
  raw_ostream *Warnings = nullptr;
  /// The formats for people print only the findings and the gaps.
  bool IsQuiet = false;
  Folds Folded;
};

struct Format {
  llvm::StringLiteral Name;
  /// Uses colours if the stream has them enabled.
  void (*Print)(const Report &, const PrintOptions &, raw_ostream &);
};

ArrayRef<Format> allFormats();
/// The error suggests the nearest name.
Expected<Format> findFormat(StringRef Name);

/// "2 places could not be analysed".
std::string describeGaps(const Report &Result);
/// Ends a summary's line, with that sentence if there are gaps.
void endSummary(const Report &Result, raw_ostream &Out);

/// For `port`, whose findings are in the order of their stages: by cause, or a
/// line each. Both end with what no fix mends.
void printBlockers(const Report &Result, const PrintOptions &Options,
                   raw_ostream &Out);
void printBlockersConcisely(const Report &Result, const PrintOptions &Options,
                            raw_ostream &Out);

/// A line for each subject that was not judged, and the counts.
void printCoverage(const Report &Result, const PrintOptions &Options,
                   raw_ostream &Out);

/// A table of how many findings each rule has, the most first.
void printStatistics(const Report &Result, raw_ostream &Out);

} // namespace cudalint

#endif
