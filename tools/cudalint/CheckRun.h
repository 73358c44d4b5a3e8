// The flags and the steps that `check` and `port` share.

#ifndef CUDALINT_TOOLS_CUDALINT_CHECKRUN_H
#define CUDALINT_TOOLS_CUDALINT_CHECKRUN_H

#include "LintFlags.h"
#include "cudalint/Driver/FixLoop.h"

namespace cudalint {

class CheckRun {
public:
  /// \p FixHelp describes `--fix`.
  CheckRun(Command &Owner, StringRef FixHelp);

  Expected<LintRequest> request() const;
  /// A request to port takes the unsafe fixes unasked.
  Expected<ExitCode> run(const LintRequest &Request) const;

private:
  Expected<ExitCode> exitCode(bool Fails, const Report &Outcome) const;
  Error checkCombination() const;
  Error readStandardInput(LintRequest &Request) const;
  Expected<ExitCode> recordBaseline(LintRequest Request) const;
  Expected<FixResult> fix(const LintRequest &Request) const;
  Expected<ExitCode> printDiffs(const FixResult &Fixed, StringRef Directory,
                                raw_ostream &Out) const;
  void printReport(const LintRequest &Request, const LintResult &Linted,
                   const Format &Chosen, raw_ostream &Out) const;
  Expected<ExitCode> lintAndPrint(const LintRequest &Request,
                                  raw_ostream &Out) const;

  bool readsStandardInput() const { return StdinName.getNumOccurrences(); }
  bool rewrites() const { return (ApplyFixes || AddsNolint) && !ShowDiff; }

  Command &Owner;
  LintFlags Flags;
  llvm::cl::opt<bool> ApplyFixes, UnsafeFixes, ShowDiff;
  llvm::cl::opt<std::string> FormatName, FailOn, ChangedSince, Baseline,
      NewBaseline;
  llvm::cl::opt<bool> FailOnIncomplete, Statistics;
  llvm::cl::opt<std::string> StdinName, OutputFile;
  llvm::cl::opt<bool> Quiet, AddsNolint;
};

} // namespace cudalint

#endif
