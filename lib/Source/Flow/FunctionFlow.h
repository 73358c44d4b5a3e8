// Makes a function's calls, launches and control flow from its syntax tree.

#ifndef CUDALINT_LIB_SOURCE_FLOW_FUNCTIONFLOW_H
#define CUDALINT_LIB_SOURCE_FLOW_FUNCTIONFLOW_H

#include "Flow/FlowBuilder.h"
#include "Flow/FlowStore.h"

namespace cudalint {

struct SharedPlace {
  const syntax::Node *After = nullptr;
  /// It chooses among launches, and may choose none.
  bool MayNotLaunch = false;
};
/// By the statement of each launch.
using SharedPlaces = llvm::DenseMap<const syntax::Node *, SharedPlace>;

/// The graph of one function while it grows.
struct FunctionFlow {
  /// Where `break`, `continue` and `case` lead.
  struct Breakable {
    bool IsSwitch = false;
    bool HasDefault = false;
    /// How many guards were alive where it began.
    size_t Guards = 0;
    FlowBuilder::Frontier Dispatch, Breaks, Continues;
  };

  /// An object that does something when its scope ends.
  struct Guard {
    const syntax::Variable *Object = nullptr;
    /// The lambda that it runs; else its destructor is called.
    const syntax::Routine *Lambda = nullptr;
    StringRef Class;
  };

  FunctionFlow(Code &In, Function Head)
      : In(In), Result(std::move(Head)), Graph(Result) {}

  Code &In;
  Function Result;
  FlowBuilder Graph;
  /// The function or the named lambda; null for a global's initialiser.
  const syntax::Routine *Owner = nullptr;

  std::vector<Guard> Guards;
  std::vector<Breakable> Breakables;
  llvm::DenseMap<StringRef, uint32_t> Labels;
  /// How many assignments to each variable have been met.
  llvm::DenseMap<const syntax::Decl *, unsigned> Versions;
  /// Inside a lambda that is read in place: where its returns are collected.
  FlowBuilder::Frontier *LambdaReturns = nullptr;
  /// How many of the guards are outside that lambda.
  size_t OuterGuards = 0;
  /// The lambda that a guard holds, which does not run where it is written.
  const syntax::Routine *Deferred = nullptr;
  unsigned DefaultArguments = 0;
  /// What is alike for all launches of a function or a lambda.
  llvm::DenseMap<const syntax::Routine *, Surroundings> Contracts;
  /// For each of those, the statement whose check would serve each launch.
  llvm::DenseMap<const syntax::Routine *, SharedPlaces> Places;

  /// Guards within guards, each run at many exits, could grow without bound.
  bool isTooLarge() const { return Graph.nodeCount() > 1'000'000; }
};

/// What becomes of an expression's value.
struct Destination {
  Call::Use Use = Call::Use::Used;
  /// For an argument: the calls in it, to be told their outer call.
  SmallVector<uint32_t> *Arguments = nullptr;
  /// The local variable that takes it.
  const syntax::Variable *Variable = nullptr;
  bool IsCastToVoid = false;
};

/// The paths on which a test holds, and those on which it fails.
struct Outcomes {
  FlowBuilder::Frontier Holds, Fails;
};

// Functions.cpp

/// Adds the unit's functions and the initialisers of its globals to its facts.
void addFunctions(Code &In, FlowStore &Store);
/// Adds a lambda that a variable holds as a function of its own.
void addNamedLambda(FunctionFlow &Outer, const syntax::Variable &Holder);

// Statements.cpp

void addStatement(FunctionFlow &Flow, const syntax::Node *Statement);
/// Reads a lambda as if it ran where it is written, which is what dispatch
/// macros and algorithms do with theirs.
void inlineLambda(FunctionFlow &Flow, const syntax::Routine &Lambda);
/// Reads what gives a variable its first value, which may be a constructor.
void addInitializer(FunctionFlow &Flow, const syntax::Variable &Object,
                    bool IsTested = false);

// Expressions.cpp

void addExpression(FunctionFlow &Flow, const syntax::Node *Expression,
                   Destination To = {});
/// Adds the arguments, which may be null, and then the call.
void addCall(FunctionFlow &Flow, Call Made, const syntax::List *Arguments,
             Destination To = {});

// Conditions.cpp

/// Whether the test has this outcome only if a call has returned an error.
bool meansFailure(const Code &In, const syntax::Node *Test, bool Outcome,
                  unsigned Depth = 0);
/// Adds the test. If it \p IsRepeatable, the same test elsewhere is taken to
/// have the same outcome.
Outcomes addTest(FunctionFlow &Flow, const syntax::Node *Test,
                 bool IsRepeatable = true);
/// Runs \p Add on \p From, where the test is known to have this outcome.
void addBranch(FunctionFlow &Flow, const syntax::Node *Test, bool Outcome,
               FlowBuilder::Frontier From, function_ref<void()> Add);
/// The same for two parts of the text that mean the same.
uint32_t identify(const FunctionFlow &Flow, Range Tokens);

// CallFacts.cpp

Call callOf(const Code &In, uint32_t At, Call::Kind How = Call::Kind::Plain);
/// Nothing if it calls no function, as a conversion to a built-in type does.
std::optional<Call> describeCall(Code &In, const syntax::Invocation &Made);
/// The `f` of `f.template operator()<N>()`, or else all of \p Callee.
const syntax::Node *calledObject(const syntax::Node *Callee);
/// Like a lambda, an object with `operator()` runs where it is passed.
std::optional<Call> describeFunctor(const Code &In,
                                    const syntax::Node &Argument);
/// Nothing unless the name is that of a function, which is not called here.
std::optional<Call> describeReference(const Code &In,
                                      const syntax::Name &Named);
/// A letter for each parameter, as in Function::Shape.
std::string shapeOf(ArrayRef<const syntax::Variable *> Parameters);
/// A byte of Function::ParameterTypes; 0 for a type that is not known.
char typeCode(const syntax::Type &Passed);
/// The last word of it.
StringRef lastWordOf(const syntax::WrittenType &Written);
/// Empty unless the variable is given a lambda.
std::string lambdaName(const Code &In, const syntax::Variable &Holder);

// LaunchPlaces.cpp

/// Notes where a check can be added, if the launch is a statement of its own.
void describePlaces(FunctionFlow &Flow, const LaunchSite &Site, Launch &Made);

// SharedPlaces.cpp

/// Finds where one check serves several launches of \p Body.
SharedPlaces findSharedPlaces(const Code &In, const syntax::Node *Body);
bool isLaunch(const syntax::Node *Statement);

// Surroundings.cpp

bool hasCLinkage(const Code &In, const syntax::Routine &Function);
Surroundings surroundingsOf(FunctionFlow &Flow, const syntax::Routine &Owner,
                            const syntax::Node &Launch);
/// The same for two `return` statements that give the same.
NameId idOfResult(const Code &In, const syntax::Jump &Return);
NameId idOfTest(const Guard &Directive);
/// Whether the unit includes \p Header before the token \p At, and lacks it.
bool isIncludedBefore(Code &In, StringRef Header, uint32_t At);

// IdleCode.cpp

void noteIdleCode(Code &In);

// Followers.cpp

/// Adds to the unit's facts what a copied statement may rely on.
void noteNames(Code &In);
/// Nothing unless the statement could be copied to after another launch.
std::optional<Follower> describeFollower(Code &In, Span Launch,
                                         const syntax::Node &Statement);
bool readsLastErrorIn(const Code &In, const syntax::Node &Statement);
bool synchronizesIn(const Code &In, const syntax::Node &Statement);

} // namespace cudalint

#endif
