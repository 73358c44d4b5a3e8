// A large project compiles each file in dozens of ways, nearly all of which
// differ in nothing that a rule looks at. Once the default ones are analysed,
// these functions choose the others that can show something new.

#ifndef CUDALINT_LIB_DRIVER_VARIANTCHOICE_H
#define CUDALINT_LIB_DRIVER_VARIANTCHOICE_H

#include "CudaMentions.h"
#include "SourcePlan.h"

namespace cudalint {

/// Whether a run on a few sources cares for what a header has under other
/// flags.
using HeaderFilter = function_ref<bool(const SourceFile &)>;

/// Wants the uses that may compile a launch or a CUDA call that no unit has
/// yet, or a call into a library that their target does not link. A header is
/// tried with one includer for each set of flags, and with
/// those that define a macro for it.
void wantUnseenCode(SourcePlan &Plan, FileStore &Files, MentionIndex &Index,
                    HeaderFilter Matters);

/// Wants the other includers of a header that has turned out to call a library
/// which their target does not link.
void wantUnlinkedCalls(SourcePlan &Plan, FileStore &Files, MentionIndex &Index,
                       HeaderFilter Matters);

/// Wants the uses that set a macro in another way which decides on device code.
void wantUnseenKernels(SourcePlan &Plan);

/// Wants all of a configuration that has a launch which no default use has,
/// because its helpers and callers may depend on the same switch.
void wantAroundNewLaunches(SourcePlan &Plan);

/// Adds uses for the code that a macro of an absent header would bring in, as
/// a switch would. False if there is none that has not been tried.
bool wantSupposedCode(SourcePlan &Plan, std::set<Span> &Tried,
                      HeaderFilter Matters);

} // namespace cudalint

#endif
