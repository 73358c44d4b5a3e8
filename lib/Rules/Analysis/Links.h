// The links of every configuration, for the link rules.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_LINKS_H
#define CUDALINT_LIB_RULES_ANALYSIS_LINKS_H

#include "LibraryUses.h"
#include "cudalint/Build/BuildModel.h"

namespace cudalint {

/// Each program and shared library, once for each way in which it is linked.
/// What a script's own variables make of a build is the user's choice.
std::vector<TargetInBuild> allLinks(RuleContext &Context);

/// Whether the link line of \p Output has, or may have, what \p Use needs.
bool links(const Target &Output, const LibraryUse &Use);
/// Likewise, by what is known of its link line.
bool isKnownToLink(const Target &Output, const LibraryUse &Use);

/// Whether a shared library that lacks the link works all the same.
bool isSuppliedByOthers(TargetInBuild In, const LibraryUse &Use);

} // namespace cudalint

#endif
