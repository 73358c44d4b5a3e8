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
  /// The prebuilt file that has it, which Where then names.
  StringRef Object;
  /// Code that is included but absent may define the function.
  bool MayBeDefined = false;

  /// What the linker would miss.
  StringRef symbol() const {
    return Function.empty() ? "cudaLaunchKernel" : Function;
  }
  Note note() const;
};

class LibraryUses {
public:
  explicit LibraryUses(RuleContext &Context)
      : Sources(Context.Sources), Calls(Context.get<CallGraph>()) {}

  /// The surest use of each library in the objects of \p Output.
  std::vector<LibraryUse> in(const Target &Output);
  std::vector<LibraryUse> in(const Unit &Each, const Compile &Step);
  /// Likewise, in the members of \p Archive that linking \p User pulls in.
  std::vector<LibraryUse> pulledFrom(const Target &Archive, TargetInBuild User);
  /// Bit N is set if a prebuilt input may stand in for cudaLibraries()[N].
  uint32_t suppliedByPrebuilt(const Target &Output) const;

private:
  using Uses = SmallVector<LibraryUse, 2>;

  void addUnit(const Unit &Each, const Compile &Step, Uses &Found);
  std::vector<LibraryUse> inPrebuilt(const Target &Output) const;
  ArrayRef<const SourceFile *> sourcesCalledBy(const Unit &Caller);
  Uses usesOf(Instance In);
  Uses usesThrough(Instance From, const Call &Made);

  const SourceModel &Sources;
  const CallGraph &Calls;
  llvm::DenseMap<const Unit *, Uses> OfUnit;
  llvm::DenseMap<const Unit *, std::vector<const SourceFile *>> CalledBy;
  llvm::DenseMap<std::pair<const Unit *, const Function *>, Uses> OfFunction;
  unsigned CallDepth = 0;
};

} // namespace cudalint

#endif
