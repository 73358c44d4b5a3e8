// What the makes of one run share: a makefile and the sub-makes that it starts.

#ifndef CUDALINT_BUILD_MAKE_CONTEXT_H
#define CUDALINT_BUILD_MAKE_CONTEXT_H

#include "Syntax.h"
#include "cudalint/Build/Explorer.h"
#include "cudalint/Core/FileStore.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint::make {

/// Expansions, includes, prerequisites and sub-makes within one another.
constexpr unsigned MaxDepth = 600;
constexpr size_t MaxValueSize = 4 << 20;
/// A step is a statement, a reference, or some dozens of bytes of its value.
constexpr size_t MaxStepsPerRun = 5'000'000;
/// Makefiles that have been parsed.
using ParseCache = std::map<const SourceFile *, Program>;

class Evaluator;

/// What a configure script has made, in one run of it.
class Generator {
public:
  virtual ~Generator() = default;

  virtual bool makes(StringRef Path) = 0;
  /// That makefile, or one that a made one includes. Null for a plain one.
  virtual const Program *programOf(StringRef Path) = 0;
  /// The value of a variable that no makefile sets.
  virtual std::optional<Text> valueOf(StringRef Name, Span Where) = 0;
  /// Whether the user's variable goes to the script, and so not to make.
  virtual bool consumes(StringRef Name) const = 0;
  /// These add to a make before and after it has read \p Makefile.
  virtual void prepare(Evaluator &Make, StringRef Makefile) = 0;
  virtual void complete(Evaluator &Make, StringRef Makefile) = 0;
};

struct Context {
  FileStore &Files;
  Scenario &Run;
  ParseCache &Parsed;
  /// Null if the makefiles are the project's own.
  Generator *Maker = nullptr;
  /// Sorted. The makefiles above may start this build with these variables.
  ArrayRef<StringRef> Exported;
  StepBudget Budget{MaxStepsPerRun, "this makefile"};
  unsigned Depth = 0;
  /// A limit was hit deep in a recursion, which must not try its other paths.
  bool IsUnwinding = false;

  bool isMade(StringRef Path) const { return Maker && Maker->makes(Path); }
  /// False once the run has used up its steps.
  bool spend(size_t Count) { return Budget.spend(Count, Run, {}); }
};

/// One level of recursion. Converts to false if it is past a limit.
class Nesting {
public:
  Nesting(Context &Shared, Span Where) : Shared(Shared) {
    if (++Shared.Depth > MaxDepth && !std::exchange(Shared.IsUnwinding, true))
      Shared.Run.addGap(Where, "this is nested too deeply to be followed");
  }
  Nesting(const Nesting &) = delete;
  ~Nesting() { Shared.IsUnwinding &= --Shared.Depth > 0; }

  explicit operator bool() const {
    return Shared.spend(1) && !Shared.IsUnwinding;
  }

private:
  Context &Shared;
};

} // namespace cudalint::make

#endif
