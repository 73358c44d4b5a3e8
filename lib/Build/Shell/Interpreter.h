// Follows a shell script without running any program.

#ifndef CUDALINT_BUILD_SHELL_INTERPRETER_H
#define CUDALINT_BUILD_SHELL_INTERPRETER_H

#include "Menus.h"
#include "Script.h"
#include "Utilities.h"
#include "llvm/ADT/StringSet.h"
#include <list>

namespace cudalint::shell {

// The limits. The interpreter lists under `incomplete` where it passes one.
/// A step is about one simple command, or eight bytes of script.
constexpr size_t MaxSteps = 500'000;
/// Blocks, substitutions, calls and sourced files within each other.
constexpr unsigned MaxDepth = 200;
constexpr size_t MaxValueSize = 4 << 20;

using Variables = std::map<std::string, Text, std::less<>>;

/// A program that the script would start.
struct Invocation {
  /// The program and its arguments, less wrappers such as ccache. Not empty.
  ArrayRef<Text> Words;
  StringRef Directory;
  /// What the script itself adds to the program's environment.
  const Variables &Environment;
  const Command &Syntax;
  /// It runs under a condition that cannot be decided.
  bool IsUncertain = false;
  /// Whether a variable's value would be split at blanks, and only there.
  bool SplitsAtBlanks = true;
};

/// A condition that cannot be evaluated.
struct Doubt {
  /// The command whose status is unknown, or `SUBJECT = PATTERNS` for a `case`.
  ArrayRef<Text> Test;
  /// What runs if it succeeds, and what if it fails.
  ArrayRef<Pipeline> OnSuccess, OnFailure;
  bool IsCase = false;
};

/// What a script runs in.
struct Host {
  FileStore &Files;
  Scenario &Run;
  /// The value of an environment variable, if it is known to be set.
  EnvironmentLookup Getenv;
  /// Told of each program that may run. Null if only the output is wanted.
  function_ref<void(const Invocation &)> Observe;
  /// Told of what goes into files. Null if that does not matter.
  function_ref<void(StringRef Path, const Text &Contents, bool Appends)> Write;
  /// Answers whether the test succeeds. If null, both sides are followed, and
  /// what they assign is unknown.
  function_ref<bool(const Doubt &)> Decide;
};

class Interpreter {
public:
  Interpreter(const Host &Outside, StringRef Directory,
              const Variables &Environment = {})
      : Outside(Outside), State{Directory.str(), Environment, Environment} {
    spendOnCopy(Environment);
  }

  /// Follows \p Source, taking both sides of what it cannot decide. Returns
  /// where the syntax stops being understood, if it does.
  Span run(const Text &Source);

  /// What \p Source prints, less the final newlines. What nobody typed in it
  /// is attributed to \p Where.
  Text capture(const Text &Source, Span Where);

  /// Splits at blanks alone, not at operators, and expands each word.
  std::vector<Text> expandArguments(const Text &Source);

  /// Of the last command; empty if it cannot be known.
  std::optional<bool> succeeded() const { return State.Succeeded; }
  /// The command that is running.
  Span current() const { return Current; }
  Text valueOf(StringRef Name, Span Where);
  /// A measure of the work done so far.
  size_t steps() const { return Budget.used(); }

private:
  /// What a subshell keeps to itself.
  struct Process {
    std::string Directory;
    Variables Locals;
    Variables Exported;
    std::optional<bool> Succeeded = true;
    bool HasExited = false;
    bool HasReturned = false;
    /// Those of the function that is running; unknown outside any.
    std::optional<std::vector<Text>> Arguments;
    std::vector<std::string> DirectoryStack;
  };

  /// These count work against MaxSteps. False once it is spent.
  bool spend(size_t Count) { return Budget.spend(Count, Outside.Run, Current); }
  bool spend(const Text &Copied) {
    return spend(Copied.size() / 256 + Copied.pieces().size() / 8);
  }
  void spendOnCopy(const Variables &Copied);
  /// Leaves the script's current command, with all that it has called.
  void abandon(const Twine &Reason);
  bool checkDepth();
  bool isStopped() const { return IsAbandoned || Budget.isSpent(); }

  Text runList(const Script &List);
  Text runUncertain(function_ref<Text()> Body);
  Text runPipeline(const Pipeline &Line);
  Text runCommand(const Command &Step, const Text &Input);
  Text inputOf(const Command &Step, Text Piped);
  /// Has the host decide the last status, if it is unknown.
  void settle(ArrayRef<Pipeline> OnSuccess, ArrayRef<Pipeline> OnFailure);
  Text runInSubshell(function_ref<Text()> Body);
  Text runIf(ArrayRef<Script> Parts);
  /// Whether it is `[ -z "$NAME" ]`, and nothing in sight sets that.
  bool asksIfUnset(const Pipeline &Test);
  Text runFor(const Command &Loop);
  Text runSimple(const Command &Step, const Text &Input);
  Text runCase(const Command &Choice);
  Text runSource(const Text &Source);
  void assign(StringRef Name, Text Value);

  /// Reads `NAME=VALUE`, `NAME+=VALUE` or `NAME=(VALUE...)` into \p Into.
  bool readAssignment(const Text &Word, Variables &Into);

  // In Builtins.cpp.
  std::optional<Text> runBuiltin(ArrayRef<Text> Words);
  void declare(ArrayRef<Text> Words, bool Exports);
  void forget(const Text &Variable, bool IsUnset);
  void changeDirectory(StringRef Program, ArrayRef<Text> Words);
  Text runSourced(const SourceFile &File, ArrayRef<Text> Arguments);
  Text callFunction(const Script &Body, ArrayRef<Text> Arguments);

  // In Words.cpp.
  class Fields;
  std::vector<Text> expandWords(ArrayRef<Text> Words);
  Text expandValue(const Text &Word);
  void expandInto(Fields &Result, const Text &Word, bool IsQuoted);
  Text expandDocument(const Text &Document);
  Text substitute(const Text &Expression);
  Text substituteVariable(const Text &Reference, Span Where);
  Text trimOrReplace(const Text &Value, const Text &Operation, Span Where);
  Text evaluateArithmetic(const Text &Typed);
  std::optional<Text> find(StringRef Name, Span Where);
  /// The value of IFS, or its default if that is unknown.
  StringRef fieldSeparators() const;
  bool splitsAtBlanks() const;

  // In BashWords.cpp.
  std::optional<std::vector<Text>> elementsOf(StringRef Name, Span Where);
  Text indicesOf(StringRef Name, Span Where);
  Text elementOf(StringRef Name, const Text &Subscript, Span Where);
  Text withElement(StringRef Name, const Text &Subscript, Text Value);

  const Host &Outside;
  Process State;
  /// Every script that was parsed, for Functions to point into.
  std::list<Script> Scripts;
  std::map<std::string, const Script *, std::less<>> Functions;
  /// The arrays whose words are not their elements.
  llvm::StringSet<> HasWideElement;
  /// The command that has called the function which is running.
  const Command *Caller = nullptr;
  /// Within a branch that stands in for what the user has not set.
  bool AssignsDefaults = false;
  /// The functions that are running.
  SmallVector<const Script *> Calls;
  /// The command that is running.
  Span Current;
  /// For a host that decides: the last program's words, and whether a `!` stood
  /// before it.
  std::vector<Text> LastProgram;
  bool LastWasNegated = false;
  /// How many conditions that cannot be decided enclose the command.
  unsigned Uncertainty = 0;
  /// What is piped into `{ ...; }`, until its first command takes it.
  Text GroupInput;
  unsigned Depth = 0;
  StepBudget Budget{MaxSteps, "this script"};
  bool IsAbandoned = false;
  /// Where a script was first not understood.
  std::optional<Span> Misread;
  /// Whether the toolkit's version went into anything so far.
  bool SawToolkit = false;
  MenuEntry Entry = MenuEntry::None;
  /// Of the innermost `for`.
  struct LoopRound {
    /// A jump is followed only if it is as sure as the loop.
    std::optional<unsigned> Uncertainty;
    enum : uint8_t { GoesOn, Continues, Breaks } Jump = GoesOn;
  } Round;
};

/// The words that the first plain braces in \p Word make of it; else none.
std::vector<Text> expandBraces(const Text &Word);

/// The NAME of a word that reads `NAME=VALUE`; otherwise empty.
StringRef assignedName(StringRef Word);

} // namespace cudalint::shell

#endif
