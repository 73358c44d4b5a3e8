#include "Goals.h"
#include "../Shell/Utilities.h"
#include "Functions.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/MachineNames.h"

namespace cudalint::make {

static constexpr size_t MaxChainLength = 5;

void GoalWalker::build(const Text &Goal) {
  ++GoalCount;
  for (const Text &Name : fileNames(Goal))
    update(Name, nullptr);
}

void GoalWalker::buildDefaultGoal() {
  if (Make.isDefined(".DEFAULT_GOAL"))
    build(Make.valueOf(".DEFAULT_GOAL", {}));
  else if (!Make.rules().targets().empty())
    build(Make.rules().targets().front()->Name);
}

/// After a `t399`, `t400` is no graphics card.
static bool continuesSeries(const RuleBase &Rules, StringRef Goal) {
  StringRef Stem = Goal.rtrim("0123456789");
  unsigned Number = 0;
  if (Goal.drop_front(Stem.size()).getAsInteger(10, Number))
    return false;
  std::string Previous = (Stem + Twine(Number - 1)).str();
  return Rules.find(Previous) && !namesMachine(Previous);
}

/// A goal such as `kepler` or `sm_35` is an entry of a menu, and so is built in
/// a variant of its own, as the user's choice.
static bool isLeftToVariant(Scenario &Run, const RuleBase &Rules,
                            const Text &Goal) {
  if (!Goal.origin() || !namesMachine(Goal.str()) ||
      continuesSeries(Rules, Goal.str()))
    return false;
  Run.offerSwitch(GoalsVariable, Goal.str(), Goal.origin(), /*IsGoal=*/true);
  auto Chosen = Run.variables().find(GoalsVariable);
  return Chosen == Run.variables().end() ||
         !llvm::is_contained(llvm::split(Chosen->second, ' '), Goal.str());
}

void GoalWalker::buildRemainingTargets() {
  // Prerequisites come last, so that they inherit their users' variables.
  // A recipe's `eval` may add targets, so the list is copied.
  for (bool Prerequisites : {false, true})
    for (const ExplicitTarget *Target : Make.rules().targets().vec())
      if (StringRef Name = Target->Name.str();
          Make.rules().isPrerequisite(Name) == Prerequisites &&
          !Visited.contains(Name) &&
          !isLeftToVariant(Make.context().Run, Make.rules(), Target->Name))
        build(Target->Name);
}

void GoalWalker::buildFromCudaPatterns() {
  for (const PatternRule &Each : Make.rules().patterns().vec()) {
    for (const Text &Source : fileNames(Each.Body->Prerequisites)) {
      if (!Source.str().contains('%') || !Source.str().ends_with(".cu"))
        continue;
      for (const Text &File :
           shell::glob(Make.context().Files, Make.directory(),
                       fillPattern(Source, Text("*")))
               .value_or(std::vector<Text>()))
        build(substitutePattern(Source, Each.Pattern, File));
    }
  }
}

/// The name under which the file exists or has a rule, following `vpath`.
std::optional<Text> GoalWalker::locate(const Text &Name) const {
  auto Exists = [&](StringRef Path) {
    return Make.context().Files.exists(resolvePath(Make.directory(), Path));
  };
  const ExplicitTarget *Target = Make.rules().find(Name.str());
  if (Exists(Name.str()) ||
      (Target && llvm::any_of(Target->Rules, [](const Rule *Each) {
         return !Each->Recipe.empty();
       })))
    return Name;
  for (const SearchPath &Search : Make.searchPaths()) {
    if (!matchPattern(Search.Pattern, Name.str()))
      continue;
    for (const Text &Folder : Search.Directories) {
      Text Path = Folder.slice(Folder.str().rtrim('/')) + Text("/") + Name;
      if (Exists(Path.str()) || Make.rules().find(Path.str()))
        return fileNames(Path).front();
    }
  }
  return Target ? std::optional(Name) : std::nullopt;
}

void GoalWalker::addPrerequisites(Job &Target, const Match &From,
                                  bool OnlyOwn) {
  // After the last pattern often comes a long list of headers for every target.
  const Text &All = From.Body->Prerequisites;
  size_t OwnEnd = All.str().find_first_of(" \t", All.str().rfind('%'));
  Text List = All.slice(0, OwnEnd);
  if (!From.Stem.empty())
    List = mapWords(List, [&](const Text &Word) {
      return Word.str().contains('%')
                 ? From.Folder + fillPattern(Word, From.Stem)
                 : Word;
    });
  if (!OnlyOwn || From.Body->ExpandsAgain)
    List += All.slice(OwnEnd);
  if (From.Body->ExpandsAgain) {
    const Job *Outer = Make.enter(&Target);
    List = Make.expand(parseExpr(List));
    Make.enter(Outer);
  }
  Make.context().spend(List.size() / 16);
  auto AddTo = [&](std::vector<Text> &Names, StringRef Part) {
    for (Text &Name : fileNames(List.slice(Part))) {
      std::optional<std::vector<Text>> Matches;
      if (Name.str().contains('*'))
        Matches = shell::glob(Make.context().Files, Make.directory(), Name);
      if (Matches && !Matches->empty())
        llvm::append_range(Names, *Matches);
      else
        Names.push_back(Make.searchPaths().empty()
                            ? std::move(Name)
                            : locate(Name).value_or(Name));
    }
  };
  auto [Normal, OrderOnly] = List.str().split('|');
  AddTo(Target.Prerequisites, Normal);
  AddTo(Target.OrderOnly, OrderOnly);
}

/// The pattern rules that match, the one with the shortest stem first.
std::vector<GoalWalker::Match>
GoalWalker::matchingRules(const Text &Name, bool IsIntermediate) const {
  StringRef File = shell::programName(Name.str());
  std::multimap<size_t, Match> ByStemSize;
  bool IsSpecific = IsIntermediate || isCodeFile(File);
  Make.context().spend(Make.rules().patterns().size() / 16);
  for (const PatternRule &Each : Make.rules().patterns()) {
    bool HasSlash = Each.Pattern.str().contains('/');
    std::optional<StringRef> Stem =
        matchPattern(Each.Pattern.str(), HasSlash ? Name.str() : File);
    if (!Stem || Stem->empty() || llvm::is_contained(Chain, Each.Body))
      continue;
    IsSpecific |= Each.Pattern.size() > 1;
    Text Folder = Name.slice(0, HasSlash ? 0 : Name.size() - File.size());
    ByStemSize.emplace(Folder.size() + Stem->size(),
                       Match{Each.Body, Folder, Name.slice(*Stem)});
  }
  // A rule for any file at all does not apply to a file of a known kind.
  std::vector<Match> Matches;
  for (auto &[StemSize, Each] : ByStemSize)
    if (!IsSpecific || StemSize < Name.size() || Each.Body->IsDoubleColon)
      Matches.push_back(std::move(Each));
  return Matches;
}

bool GoalWalker::hasPrerequisites(const Match &Candidate, const Job &Target,
                                  bool MayChain, bool OnlyOwn) {
  Job Trial{Target.Name, Candidate.Folder + Candidate.Stem};
  Trial.Scopes = Target.Scopes;
  addPrerequisites(Trial, Candidate, OnlyOwn);
  Chain.push_back(Candidate.Body);
  bool IsUsable = llvm::all_of(Trial.Prerequisites, [&](const Text &Name) {
    if (locate(Name) ||
        llvm::any_of(Target.Prerequisites, [&](const Text &Stated) {
          return Stated.str() == Name.str();
        }))
      return true;
    // What the rule needs for every target may come from a missing submodule
    // or from outside the project.
    return MayChain && (!Name.str().contains(Candidate.Stem.str()) ||
                        findImplicitRule({Name}, /*IsIntermediate=*/true));
  });
  Chain.pop_back();
  return IsUsable;
}

bool GoalWalker::canUse(const Match &Candidate, const Job &Target,
                        bool MayChain) {
  if (!hasPrerequisites(Candidate, Target, MayChain, /*OnlyOwn=*/true))
    return false;
  if (MayChain || HasSharedPrerequisites.contains(Candidate.Body))
    return true;
  return hasPrerequisites(Candidate, Target, MayChain, /*OnlyOwn=*/false) &&
         HasSharedPrerequisites.insert(Candidate.Body).second;
}

std::optional<GoalWalker::Match>
GoalWalker::findImplicitRule(const Job &Target, bool IsIntermediate) {
  if (Chain.size() > MaxChainLength || !Make.context().spend(1))
    return std::nullopt;
  std::vector<Match> Candidates = matchingRules(Target.Name, IsIntermediate);
  for (bool MayChain : {false, true})
    for (const Match &Candidate : Candidates)
      if (canUse(Candidate, Target, MayChain))
        return Candidate;
  return std::nullopt;
}

void GoalWalker::update(const Text &Name, const Job *Parent) {
  Nesting Level(Make.context(), Name.origin());
  if (!Level)
    return;
  Job Target{Name};
  if (Parent)
    Target.Scopes = Parent->Scopes;
  // Another goal builds a file again only if it hands down other variables.
  auto [Entry, IsNew] = Visited.try_emplace(Name.str());
  Visit &Last = Entry->second;
  if (!IsNew && (Last.Goal == GoalCount || Last.Scopes == Target.Scopes))
    return;
  Last = {GoalCount, Target.Scopes};
  Make.addScopesOf(Target);

  SmallVector<const Rule *, 2> Rules;
  if (const ExplicitTarget *Explicit = Make.rules().find(Name.str()))
    Rules = Explicit->Rules;
  if (Rules.empty() || !Rules.front()->IsDoubleColon)
    return runRules(std::move(Target), Rules);
  for (const Rule *Each : Rules)
    runRules(Target, Each);
}

void GoalWalker::runRules(Job Target, ArrayRef<const Rule *> Rules) {
  // The last recipe wins, and its rule's prerequisites come first.
  const Rule *Chosen = nullptr;
  for (const Rule *Each : Rules)
    Chosen = Each->Recipe.empty() ? Chosen : Each;
  auto AddExplicit = [&](const Rule *Each) {
    Text Stem = Target.Name.slice(
        matchPattern(Each->TargetPattern.str(), Target.Name.str())
            .value_or(""));
    if (!Stem.empty())
      Target.Stem = Stem;
    addPrerequisites(Target, {Each, {}, Stem});
  };
  Target.Stem = Target.Name.slice(0, Target.Name.str().rfind('.'));
  if (Chosen)
    AddExplicit(Chosen);
  for (const Rule *Each : Rules)
    if (Each != Chosen)
      AddExplicit(Each);

  if (!Chosen && !Make.rules().isPhony(Target.Name.str())) {
    if (std::optional<Match> Found =
            findImplicitRule(Target, /*IsIntermediate=*/false)) {
      Chosen = Found->Body;
      Target.Stem = Found->Folder + Found->Stem;
      std::vector<Text> Stated = std::exchange(Target.Prerequisites, {});
      addPrerequisites(Target, *Found);
      llvm::append_range(Target.Prerequisites, Stated);
    }
  }

  for (const Text &Name :
       llvm::concat<const Text>(Target.Prerequisites, Target.OrderOnly))
    update(Name, &Target);
  if (!Chosen)
    return;
  Span Named = Rules.empty() ? Target.Name.origin() : Rules.front()->Where;
  const Job *Outer = Make.enter(&Target);
  Handle(Target, *Chosen, Named);
  Make.enter(Outer);
}

} // namespace cudalint::make
