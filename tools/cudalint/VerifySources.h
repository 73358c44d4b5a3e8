// `cudalint verify --sources`.

#ifndef CUDALINT_TOOLS_CUDALINT_VERIFYSOURCES_H
#define CUDALINT_TOOLS_CUDALINT_VERIFYSOURCES_H

#include "Command.h"
#include "cudalint/Driver/Lint.h"
#include "cudalint/Verify/SourceTree.h"

namespace cudalint {

/// Each CUDA source that is asked for, as the first build to name it has it.
std::vector<SourceCompile> cudaSourcesOf(const LintedProject &Project,
                                         const LintRequest &Request);

/// Compiles what `port` judges, as it is and as `port --fix` would leave it.
Expected<ExitCode> verifySources(LintRequest Request, const InstalledNvcc &Nvcc,
                                 bool WantsJson);

} // namespace cudalint

#endif
