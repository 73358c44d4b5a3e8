// Facts as bytes.

#ifndef CUDALINT_SOURCE_SERIALIZATION_H
#define CUDALINT_SOURCE_SERIALIZATION_H

#include "cudalint/Source/SourceAnalyzer.h"

namespace cudalint {

struct ArchiveContext;

std::string serialize(const SourceResult &Result);

/// Nothing if the bytes are damaged, or were made from other text than the
/// project now has. A function that units share is read once.
std::optional<SourceResult>
deserialize(StringRef Bytes, ArchiveContext &Context, SourceAnalyzer &Analyzer);

} // namespace cudalint

#endif
