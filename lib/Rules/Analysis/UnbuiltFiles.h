// An error is something that fails in a build which the project offers.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_UNBUILTFILES_H
#define CUDALINT_LIB_RULES_ANALYSIS_UNBUILTFILES_H

#include "RuleContext.h"

namespace cudalint {

/// The sources and headers that no build compiles, if some build compiles CUDA.
class UnbuiltFiles {
public:
  explicit UnbuiltFiles(RuleContext &Context);

  bool contains(const SourceFile *File) const { return Files.contains(File); }

private:
  llvm::DenseSet<const SourceFile *> Files;
};

} // namespace cudalint

#endif
