// Each program and library, once for each set of targets that it is made of.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_DISTINCTLINKS_H
#define CUDALINT_LIB_RULES_ANALYSIS_DISTINCTLINKS_H

#include "RuleContext.h"

namespace cudalint {

struct DistinctLinks {
  struct Link {
    TargetInBuild In;
    /// As Configuration::linkedParts.
    std::vector<const Target *> Parts;
  };

  explicit DistinctLinks(RuleContext &Context);

  std::vector<Link> All;
  /// The units of each link, with those under supposed macros; each list once.
  std::vector<std::vector<const Unit *>> UnitLists;
};

} // namespace cudalint

#endif
