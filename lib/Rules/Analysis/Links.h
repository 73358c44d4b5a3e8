// The links of every configuration, for the link rules.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_LINKS_H
#define CUDALINT_LIB_RULES_ANALYSIS_LINKS_H

#include "cudalint/Build/BuildModel.h"

namespace cudalint {

/// Each program and shared library, once for each way in which it is linked.
/// What a script's own variables make of a build is the user's choice.
std::vector<TargetInBuild> allLinks(const BuildModel &Builds);

} // namespace cudalint

#endif
