// Each finder adds one kind of fact to a unit's Usage.

#ifndef CUDALINT_LIB_SOURCE_USAGE_FINDERS_H
#define CUDALINT_LIB_SOURCE_USAGE_FINDERS_H

#include "Usage/Code.h"

namespace cudalint {

/// Runs all the finders that need only the host pass.
void findHostUsage(const Code &Host, const SourceFlags &Flags, Usage &Uses);

void findRemovedApis(const Code &Host, Usage &Uses);
void findArchTestsInHost(const Code &Host, bool IsCuda, Usage &Uses);
void findDivergentBarriers(const Code &Host, const Definition &Function,
                           Usage &Uses);
void findSpaceMismatches(const Code &Host, Usage &Uses);

// These take the device pass for the target.
void findWarpOperations(const Code &Device, Arch Target, Usage &Uses);
void findMissingFeatures(const Code &Device, Arch Target, Usage &Uses);

/// The file that holds source for NVRTC, and the means to preprocess that.
struct RuntimeHost {
  Preprocessor &Frontend;
  StringRef Path;
  const SourceFlags &Flags;
};

void findNvrtcIncludes(const Code &Host, RuntimeHost In, Usage &Uses);
Unit analyzeCupyFile(const SourceFile &File, RuntimeHost In);

} // namespace cudalint

#endif
