// Follows a tree of Nodes once, under one scenario, without running anything.
// Each language adds its library.

#ifndef CUDALINT_LIB_BUILD_PYTHON_INTERPRETER_H
#define CUDALINT_LIB_BUILD_PYTHON_INTERPRETER_H

#include "../Scripts/Commands.h"
#include "Value.h"
#include "llvm/ADT/StringSet.h"

namespace cudalint::python {

constexpr size_t MaxSteps = 300'000;
/// A longer string is unknown.
constexpr size_t MaxTextSize = 1 << 20;

struct Call {
  Values Positional;
  Value Named = Value::list({}, Value::Kind::Dict);
  Span Where;

  /// None if it is not given.
  Value at(size_t Index, StringRef Name = {}) const;
  /// The positional ones from \p First on, as a list.
  Value rest(size_t First = 0) const;
  /// What a function that is not modelled returns.
  Value unknownResult(const Value &Callee) const;
};

/// The trees of one language's files, each parsed once.
class Trees {
public:
  explicit Trees(Node (*Parse)(const SourceFile &)) : Parse(Parse) {}
  const Node &of(const SourceFile &File);

private:
  Node (*Parse)(const SourceFile &);
  std::map<const SourceFile *, Node> Parsed;
};

/// What one run of an interpreter works with.
struct Setting {
  FileStore &Files;
  Scenario &Run;
  Trees &Parsed;
  /// Takes the programs that the build starts.
  scripts::CommandReader &Commands;
  /// Where the build starts.
  const SourceFile &File;
};

/// Explores the build that starts at \p File, and adds it to \p Into with the
/// builds that it starts. \p Evaluate gives the targets that no command makes.
void exploreProgram(BuildSystem System, const SourceFile &File, Trees &Parsed,
                    scripts::StartedBuilds &Into,
                    function_ref<std::vector<Target>(const Setting &)> Evaluate,
                    const scripts::Machine *On = nullptr);

class Interpreter : protected Setting {
public:
  /// \p Subject names the code in a message: "this Python code".
  Interpreter(const Setting &Given, StringRef Subject)
      : Setting(Given), Current{&File}, Budget(MaxSteps, Subject) {}
  Interpreter(const Interpreter &) = delete;
  virtual ~Interpreter() = default;

protected:
  enum class Flow { Normal, Break, Continue, Return };

  struct Scope {
    llvm::StringMap<Value> Names;
    llvm::StringSet<> Globals;
  };

  /// The value of a name that nothing binds, or of a symbol's attribute.
  virtual Value symbol(const Twine &Name, Span Where) = 0;
  virtual Value callLibrary(const Value &Function, const Call &Given) = 0;
  virtual std::optional<Value> callOn(const Value &Object, StringRef Name,
                                      const Call &Given);
  /// Any binary operator but `and` and `or`.
  virtual std::optional<Value> operate(StringRef Operator, const Value &Left,
                                       const Value &Right, Span Where);
  /// `Object[Key]`. Nothing leaves it to the rules of Python.
  virtual std::optional<Value> lookUp(const Value &, const Node & /*Key*/,
                                      Span) {
    return std::nullopt;
  }
  /// `Object[Key] = Assigned`, or likewise with a dot.
  virtual void storeInto(const Value &Object, const Value &Key,
                         const Value &Assigned, Span Where);
  virtual void define(const Node &Definition);
  virtual void import(const Node &Statement);
  /// For a statement that is not understood.
  virtual void forget(const Node &Skipped);
  /// Answers a test whose value is unknown.
  virtual bool guess(const Value &Tested, Span Test);

  // In Statements.cpp.
  /// Lists the file with the build's, and runs it. A file is run once unless
  /// all have one scope.
  void runFile(const SourceFile &Code);
  Scope &globalsOf(const SourceFile *Code) {
    return Modules[HasOneScope ? nullptr : Code];
  }
  void execute(const Node &Statement);
  void bind(StringRef Name, Value Bound);
  Value callDefined(const Node &Function, const Call &Given);
  /// Counts work against the limits. False once they are spent.
  bool spend(size_t Count);
  /// Ends the run. What was not read may change any target.
  std::vector<Target> finish(std::vector<Target> Targets);

  // In Expressions.cpp.
  Value evaluate(const Node &Expression);
  /// Null if nothing binds it.
  const Value *find(StringRef Name, const SourceFile *From);
  Value callValue(const Value &Callee, const Call &Given);
  bool isTrue(const Value &Tested, Span Test);
  /// What follows an `or` after this is only a default.
  std::optional<Text> askEnvironment(StringRef Name, Span Where) {
    ++EnvironmentReads;
    return Run.getenv(Name, Where);
  }

  /// All files of the build see each other's variables.
  bool HasOneScope = false;
  /// `+=` changes a list, and does not make another.
  bool ExtendsInPlace = true;
  Flow Pending = Flow::Normal;
  /// The statement that is running.
  Span Current;

private:
  // In Statements.cpp.
  void executeFor(const Node &Loop);
  void executeTry(const Node &Try);
  void update(const Node &Statement);
  void assign(const Node &To, const Value &Assigned);

  // In Expressions.cpp.
  Value compute(const Node &Expression);
  Value lookup(const Node &Name);
  Values evaluateItems(ArrayRef<Node> Items);
  Value evaluateDict(const Node &Dict);
  Value evaluateBinary(const Node &Binary);
  Value evaluateIndex(const Node &Index);
  Value evaluateCall(const Node &Syntax);
  void comprehend(const Node &Element, ArrayRef<Node> Clauses, Values &Into);
  bool holds(const Node &Test) { return isTrue(evaluate(Test), Test.Where); }

  // In Classes.cpp.
  Value makeClass(const Node &Class);
  Value instantiate(const Value &Class, const Call &Given);
  Value readAttribute(const Value &Object, const Node &Attribute);
  std::optional<Value> callMember(const Value &Object, StringRef Name,
                                  Call Given);

  std::map<const SourceFile *, Scope> Modules;
  /// Each has an item for each call that is under way.
  std::vector<Scope> Calls;
  std::vector<const Node *> Running;
  Value Returned;
  StepBudget Budget;
  unsigned Depth = 0;
  size_t EnvironmentReads = 0;
};

// In Builtins.cpp and Methods.cpp. These give nothing for what they do not
// know.

std::optional<Value> callBuiltin(StringRef Name, const Call &Given);
/// What cannot be compared keeps its order, which seldom matters.
void sortItems(Values &Items, const Call &Given);
std::optional<Value> callMethod(const Value &Object, StringRef Name,
                                const Call &Given);
std::optional<Value> attributeOf(const Value &Object, StringRef Name);

/// The files that \p Pattern matches from \p Directory, by their absolute
/// paths. `**` spans folders.
Value globFiles(FileStore &Files, StringRef Directory, const Text &Pattern);

} // namespace cudalint::python

#endif
