// Which CUDA libraries the object file of a unit needs.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_LIBRARYUSES_H
#define CUDALINT_LIB_RULES_ANALYSIS_LIBRARYUSES_H

#include "Analysis/CallGraph.h"
#include "cudalint/Build/BuildEditor.h"

namespace cudalint {

struct LibraryUse {
  const CudaLibrary *Library = nullptr;
  /// The function; empty for a launch.
  StringRef Function;
  Span Where;
  /// It is looked up in the running program, not called.
  bool IsLookup = false;
  /// It is there only as long as some macro is not defined.
  bool NeedsUndefinedMacro = false;
};

class LibraryUses {
public:
  explicit LibraryUses(RuleContext &Context)
      : Sources(Context.Sources), Calls(Context.get<CallGraph>()) {}

  /// The surest use of each library in the objects of \p Output.
  std::vector<LibraryUse> in(const Target &Output);
  /// Likewise, in the members of \p Archive that linking \p User pulls in.
  std::vector<LibraryUse> pulledFrom(const Target &Archive, TargetInBuild User);

private:
  using Uses = SmallVector<LibraryUse, 2>;

  void addUnit(const Unit &Each, const Compile &Step, Uses &Found);
  Uses usesOf(Instance In);
  Uses usesThrough(Instance From, const Call &Made);

  const SourceModel &Sources;
  const CallGraph &Calls;
  llvm::DenseMap<const Unit *, Uses> OfUnit;
  llvm::DenseMap<std::pair<const Unit *, const Function *>, Uses> OfFunction;
  unsigned CallDepth = 0;
};

} // namespace cudalint

#endif
