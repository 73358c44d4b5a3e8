// The launches and library calls that could be given a stream, and are not.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_DEFAULTSTREAMWORK_H
#define CUDALINT_LIB_RULES_ANALYSIS_DEFAULTSTREAMWORK_H

#include "cudalint/Source/Code.h"

namespace cudalint {

struct DefaultWork {
  /// Chevrons, or an Invocation.
  const syntax::Node *Whole = nullptr;
  std::string Name;
  /// The arguments that may be pointers to its data.
  ArrayRef<const syntax::Node *> Data;
  /// The list that a stream would end, or null if that is not all it takes.
  const syntax::List *Settings = nullptr;
  /// The settings that must come before the stream, each with its comma.
  StringRef Padding;
  /// It takes a stream only with "Async" after its name.
  bool NeedsAsync = false;
  /// The host waits for it, so it is in order with all that comes later.
  bool IsAwaited = false;
};

std::vector<DefaultWork> findDefaultWork(Code &In);
/// The stream that a launch or a call of the runtime or of CUB names, or null.
const syntax::Node *streamGivenTo(const syntax::Node &Work);

bool isCubAlgorithm(StringRef Qualifier, StringRef Function);
bool isThrustAlgorithm(StringRef Qualifier, StringRef Function);

} // namespace cudalint

#endif
