// Checks of launches that a macro turns on, as in a debug build. A project that
// has one has chosen to do without it otherwise.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_OPTIONALCHECKS_H
#define CUDALINT_LIB_RULES_ANALYSIS_OPTIONALCHECKS_H

#include "cudalint/Source/Code.h"

namespace cudalint {

struct OptionalChecks {
  /// The tests of the skipped blocks that read the last error.
  std::vector<Span> Blocks;
  /// The macros that read it in only one of their definitions, or in a skipped
  /// one.
  std::vector<std::string> Macros;

  /// The functions that hold one of those blocks.
  std::vector<std::string> Functions;

  /// The bodies of the functions with a launch.
  std::vector<Span> Launchers;

  /// Whether one of the blocks or macros comes later in the launch's function.
  bool follow(const Launch &Made) const;
  /// Whether the flow leads from \p Node to one of the functions.
  bool areCalledAfter(const Function &Body, uint32_t Node) const;
};

OptionalChecks findOptionalChecks(Code &In);

} // namespace cudalint

#endif
