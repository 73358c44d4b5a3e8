// Follows the includes of source that NVRTC will compile.

#ifndef CUDALINT_LIB_SOURCE_USAGE_RUNTIMESOURCE_H
#define CUDALINT_LIB_SOURCE_USAGE_RUNTIMESOURCE_H

#include "Usage/Finders.h"
#include <map>

namespace cudalint {

struct RuntimeSource {
  Text Contents;
  /// The headers that are passed along, by name.
  std::map<std::string, Text, std::less<>> Headers;
  /// The call that hands it over.
  Span Compiler;
};

/// Whether the string is the name of a file of kernels.
bool namesKernelFile(StringRef String);
/// Source that stands for the project's file of that name.
Text sourceOfFile(StringRef Name);
/// Whether the string may be an option that leads NVRTC to standard headers.
bool offersStandardHeaders(StringRef String);

void findHostHeaders(const RuntimeSource &Program, RuntimeHost In, Usage &Uses);

} // namespace cudalint

#endif
