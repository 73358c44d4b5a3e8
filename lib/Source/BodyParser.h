// Turns the tokens of one function into its calls, launches and control flow.
// It goes by the shape of statements and needs no types, so no missing header
// can cost a launch.

#ifndef CUDALINT_LIB_SOURCE_BODYPARSER_H
#define CUDALINT_LIB_SOURCE_BODYPARSER_H

#include "Declarations.h"
#include "FlowBuilder.h"
#include "Preprocessor.h"

namespace cudalint {

/// What the parsers of one unit's functions share.
struct UnitContext {
  const TokenList &Tokens;
  const Preprocessed &Source;
  const Declarations &Declared;
  Unit &Facts;
  /// The `<<<` tokens that have become launches.
  llvm::DenseSet<uint32_t> JudgedLaunches;
};

bool readsLastErrorIn(const TokenList &Tokens, Range Code);
bool synchronizesIn(const TokenList &Tokens, Range Code);

class BodyParser {
public:
  /// Adds the function, and the lambdas that it names, to the unit's facts.
  static void parse(UnitContext &Context, const Definition &Defined);

private:
  struct Variable {
    Declarator Syntax;
    /// Unique in the function.
    uint32_t Id = 0;
    /// How many assignments to it have been read.
    unsigned Version = 0;
    /// The Function::Name of the lambda that it holds, if it holds one.
    std::string Lambda;
    bool IsParameter = false;
  };

  /// Where `break`, `continue` and `case` lead.
  struct Breakable {
    bool IsSwitch = false;
    bool HasDefault = false;
    FlowBuilder::Frontier Dispatch, Breaks, Continues;
  };

  /// What becomes of an expression's value.
  struct Destination {
    Call::Use Use = Call::Use::Used;
    /// For an argument: the calls in it, to be told their outer call.
    SmallVector<uint32_t> *Arguments = nullptr;
    /// The Id of a local variable that takes it.
    uint32_t Variable = NoIndex;
  };

  /// `a::b<T>::name<U>`
  struct QualifiedName {
    uint32_t Last = 0;
    StringRef Qualifier;
    Range TemplateArguments;
    uint32_t End = 0;
  };

  struct TestIdentity {
    uint32_t Hash = 0;
    bool IsNegated = false;
  };

  /// The first and last tokens of the `if`, `else` or loop that a statement is
  /// the only body of.
  using Header = std::optional<Range>;

  BodyParser(UnitContext &Context, Function Head, uint32_t NameToken);

  // BodyParser.cpp: functions, variables and types.
  void parseFunction(const Definition &Defined);
  void declareParameters(uint32_t Open);
  Variable &declare(const Declarator &Syntax);
  Variable *findLocal(StringRef Name);
  const Declarator *findVariable(StringRef Name);
  Range qualifiedValue(StringRef Scope, StringRef Name) const;
  Range constantValue(StringRef Name);
  bool collectClasses(Range Type, std::vector<std::string> &Classes,
                      unsigned Depth = 0) const;
  bool classesOf(const Declarator &Syntax,
                 std::vector<std::string> &Classes) const;
  uint32_t parametersOf(const Declarator &Syntax) const;
  void initialize(const Declarator &Syntax, Destination To);
  void initializeParts(Range Initializers);
  void destroyLocals(size_t Keep);
  void inlineLambda(const Lambda &Found);
  std::string defineLambda(const Lambda &Found, uint32_t NameToken);
  bool isTooDeep();

  // Statements.cpp
  void parseBlock(Range Statements);
  uint32_t parseStatement(Range Rest, Header Owner = {});
  uint32_t parseKeywordStatement(Range Rest);
  uint32_t parseIf(Range Rest);
  void enterBranch(Range Test, TestIdentity Same, bool Outcome);
  uint32_t parseLoop(Range Rest);
  uint32_t parseDoLoop(Range Rest);
  uint32_t parseSwitch(Range Rest);
  uint32_t parseCase(Range Rest);
  uint32_t parseTry(Range Rest);
  uint32_t parseJump(Range Rest);
  uint32_t parseSimpleStatement(Range Rest, Header Owner);
  uint32_t findStatementEnd(Range Rest) const;
  Range parseCondition(Range Inside);
  bool parseDeclaration(Range Statement, bool IsTested);
  void parseExpressionStatement(Range Statement);
  uint32_t label(StringRef Name);

  // Conditions.cpp
  std::optional<bool> constantOutcome(Range Test);
  bool holdsAtFirst(Range Test, Range LoopHeader);
  bool meansFailure(Range Test, bool Outcome);
  TestIdentity identify(Range Test);

  // Expressions.cpp
  void scan(Range Expression, Destination To);
  void scan(Range Expression) { scan(Expression, Destination()); }
  uint32_t scanWord(Range Rest, Destination To);
  uint32_t scanGroup(Range Rest, Destination To);
  void scanReference(const QualifiedName &Name, Destination To);
  QualifiedName readName(Range Rest);
  Call describeCall(uint32_t First, const QualifiedName &Name);
  void describeReceiver(uint32_t Last, Call &Made);
  void describeObjectCall(const Declarator &Object, Call &Made) const;
  void scanCall(Call Made, uint32_t Open, Range TemplateArguments,
                Destination To);
  char typeCodeOf(Range Argument);
  bool isOutsideFlag(StringRef Name);
  void scanSpecialCall(StringRef Name, uint32_t NameToken, uint32_t Open);
  Call callOf(uint32_t NameToken, Call::Kind How = Call::Kind::Plain) const;
  uint32_t addCall(Call Made, Destination To);

  // Launches.cpp
  uint32_t scanLaunch(uint32_t Open);
  void describeLaunchStatement(Range Statement, Header Owner);
  void describeFollower(Launch &Before, Range Statement, uint32_t FirstNode);
  bool addNeeds(uint32_t At, Follower &Next);

  UnitContext &Context;
  const TokenList &Tokens;
  const Declarations &Declared;
  const Locator &Places;
  Function Result;
  FlowBuilder Flow;
  /// The whole body.
  Range Extent;

  /// The variables in scope, the innermost last.
  std::vector<Variable> Locals;
  uint32_t VariableCount = 0;
  std::vector<Breakable> Breakables;
  llvm::DenseMap<StringRef, uint32_t> Labels;
  /// Inside a lambda that is read in place: where its returns are collected.
  FlowBuilder::Frontier *LambdaReturns = nullptr;
  /// The tokens of the last launch that was read.
  Range LastLaunch;
  unsigned Depth = 0;
  bool WasTooDeep = false;
};

} // namespace cudalint

#endif
