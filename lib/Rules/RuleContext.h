// What a rule reads, and where it reports.

#ifndef CUDALINT_LIB_RULES_RULECONTEXT_H
#define CUDALINT_LIB_RULES_RULECONTEXT_H

#include "cudalint/Core/AnalysisSet.h"
#include "cudalint/Rules/Focus.h"
#include "cudalint/Rules/Rule.h"
#include <map>

namespace cudalint {

class RuleContext {
public:
  RuleContext(const BuildModel &Builds, const SourceModel &Sources,
              const RuleOptions &Options, FileStore &Files, Focus &Wanted)
      : Builds(Builds), Sources(Sources), Options(Options), Files(Files),
        Wanted(Wanted) {}

  /// An analysis that rules share, made from this context when first asked for.
  template <typename Analysis> Analysis &get() {
    return Analyses.get<Analysis>(*this);
  }

  /// What the running rule's own step \p Read has given for the unit.
  template <auto Read> const auto &factsOf(const Unit &Each) const {
    return *static_cast<const std::invoke_result_t<decltype(Read), Code &> *>(
        Each.ForRules.OfReader[Reader].get());
  }

  /// Keeps the first finding of the running rule for each place and \p Subject.
  void report(Finding Found, StringRef Subject = {});
  /// Lets a rule skip the work on a finding that would not be kept.
  bool hasReported(Span Where, StringRef Subject = {}) const;

  /// Counts something that a rule has judged, or says why it has not.
  void account(Subject Seen) {
    if (Seen.Where)
      Subjects.push_back(std::move(Seen));
  }
  ArrayRef<Subject> subjects() const { return Subjects; }

  /// Runs \p Checked, and returns what it reports.
  std::vector<Finding> run(const Rule &Checked);

  const BuildModel &Builds;
  const SourceModel &Sources;
  const RuleOptions &Options;
  FileStore &Files;
  /// A rule that looks across units, other than through the call graph, tells
  /// this what it looks for.
  Focus &Wanted;

private:
  AnalysisSet Analyses;
  std::map<std::pair<Span, std::string>, Finding> Reported;
  std::vector<Subject> Subjects;
  /// The running rule's place in allReaders().
  size_t Reader = 0;
};

#define RULE(Name, Steps, Level, IsOn, Stops) extern const RuleSteps Steps;
#include "cudalint/Rules/Rules.def"

} // namespace cudalint

#endif
