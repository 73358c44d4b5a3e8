// Sources for AMD's GPUs, which look like CUDA and are not.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_ROCM_H
#define CUDALINT_LIB_RULES_ANALYSIS_ROCM_H

#include "cudalint/Source/Code.h"

namespace cudalint {

/// Whether the file, by itself or with its headers, includes HIP's runtime and
/// nothing of CUDA's.
bool isForRocm(Code &In);

} // namespace cudalint

#endif
