// Make's second phase: from goals to the recipes that would run.

#ifndef CUDALINT_BUILD_MAKE_GOALS_H
#define CUDALINT_BUILD_MAKE_GOALS_H

#include "Evaluator.h"

namespace cudalint::make {

/// Walks the rules of one make as if nothing had been built yet.
class GoalWalker {
public:
  /// Called for each recipe, with its job current in the evaluator. \p Named is
  /// the line that names the target.
  using RecipeHandler =
      std::function<void(const Job &, const Rule &, Span Named)>;

  GoalWalker(Evaluator &Make, RecipeHandler Handle)
      : Make(Make), Handle(std::move(Handle)) {}

  void build(const Text &Goal);
  void buildDefaultGoal();
  /// Builds each explicit target that no goal has reached so far.
  void buildRemainingTargets();
  /// Applies the rules that make something of a .cu file to the files at hand,
  /// for a makefile that leaves it to the user to name one.
  void buildFromCudaPatterns();

private:
  struct Match {
    const Rule *Body = nullptr;
    /// The directory that a pattern with no slash leaves aside.
    Text Folder;
    Text Stem;
  };

  struct Visit {
    unsigned Goal = 0;
    SmallVector<const VariableTable *, 2> Scopes;
  };

  void update(const Text &Name, const Job *Parent);
  void runRules(Job Target, ArrayRef<const Rule *> Rules);
  /// With \p OnlyOwn, may leave out those that do not depend on the stem.
  void addPrerequisites(Job &Target, const Match &From, bool OnlyOwn = false);
  std::optional<Match> findImplicitRule(const Job &Target, bool IsIntermediate);
  std::vector<Match> matchingRules(const Text &Name, bool IsIntermediate) const;
  bool hasPrerequisites(const Match &Candidate, const Job &Target,
                        bool MayChain, bool OnlyOwn);
  bool canUse(const Match &Candidate, const Job &Target, bool MayChain);
  std::optional<Text> locate(const Text &Name) const;

  Evaluator &Make;
  RecipeHandler Handle;
  llvm::StringMap<Visit> Visited;
  unsigned GoalCount = 0;
  /// The pattern rules of the chain that is being tried.
  SmallVector<const Rule *> Chain;
  /// The pattern rules whose prerequisites without a stem are known to exist.
  std::set<const Rule *> HasSharedPrerequisites;
};

} // namespace cudalint::make

#endif
