#include "Analysis/UnbuiltFiles.h"
#include "RuleContext.h"
#include "cudalint/Core/EmbeddedFile.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Rules/Causes.h"

namespace cudalint {

ArrayRef<EmbeddedFile> rulePages();

StringRef Rule::page() const {
  return findEmbedded(rulePages(), Name.str() + ".md");
}

std::string Rule::summary() const {
  // The paragraph after the title.
  std::string Sentence = page().split("\n\n").second.split("\n\n").first.str();
  llvm::replace(Sentence, '\n', ' ');
  return Sentence;
}

const RuleSteps ByDriver;

ArrayRef<Rule> allRules() {
  static constexpr Rule Rules[] = {
#define RULE(Name, Steps, Level, IsOn, Stops)                                  \
  {Name, Severity::Level, IsOn, Stage::Stops, &(Steps)},
#include "cudalint/Rules/Rules.def"
  };
  return Rules;
}

ArrayRef<FactReader> allReaders() {
  static const std::vector<FactReader> Readers = [] {
    std::vector<FactReader> Found;
    for (const Rule &Each : allRules())
      if (Each.Steps->Reader.Read)
        Found.push_back(Each.Steps->Reader);
    return Found;
  }();
  return Readers;
}

Expected<const Rule &> findRule(StringRef Name) {
  std::vector<std::string> Valid;
  for (const Rule &Each : allRules()) {
    if (Each.Name == Name)
      return Each;
    Valid.push_back(Each.Name.str());
  }
  return llvm::createStringError("unknown rule '" + Name + "'" +
                                 suggestName(Name, Valid));
}

void RuleContext::report(Finding Found, StringRef Subject) {
  if (Span Where = Found.Where; !hasReported(Where, Subject))
    Reported[{Where.atBegin(), Subject.str()}] = std::move(Found);
}

bool RuleContext::hasReported(Span Where, StringRef Subject) const {
  return !Where || Reported.contains({Where.atBegin(), Subject.str()});
}

std::vector<Finding> RuleContext::run(const Rule &Checked) {
  ArrayRef<FactReader> Readers = allReaders();
  Reader = std::ranges::find(Readers, Checked.Steps->Reader.Read,
                             &FactReader::Read) -
           Readers.begin();
  if (Checked.Steps->Judge)
    Checked.Steps->Judge(*this);
  std::vector<Finding> Findings;
  for (auto &[Place, Found] : std::exchange(Reported, {})) {
    Found.Rule = Checked.Name;
    Found.Level = Found.Cause == FailsOnlyPastPins ? Severity::Warning
                                                   : Checked.DefaultLevel;
    if (Checked.Stops == Stage::Compiling && Found.Cause != FailsOnlyPastPins &&
        get<UnbuiltFiles>().contains(Found.Where.File)) {
      Found.Level = Severity::Warning;
      Found.Notes.push_back(
          {{},
           "no build that was read compiles this file, so it is no error yet"});
    }
    Findings.push_back(std::move(Found));
  }
  return Findings;
}

std::vector<Finding> runRules(ArrayRef<const Rule *> Rules,
                              const BuildModel &Builds,
                              const SourceModel &Sources,
                              const RuleOptions &Options, FileStore &Files,
                              std::vector<Subject> &Subjects, Focus &Wanted) {
  RuleContext Context(Builds, Sources, Options, Files, Wanted);
  std::vector<Finding> Findings;
  for (const Rule *Each : Rules)
    std::ranges::move(Context.run(*Each), std::back_inserter(Findings));
  llvm::append_range(Subjects, Context.subjects());
  return Findings;
}

} // namespace cudalint
