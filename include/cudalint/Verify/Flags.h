// The only way from a project's text to nvcc's command line.

#ifndef CUDALINT_VERIFY_FLAGS_H
#define CUDALINT_VERIFY_FLAGS_H

#include "cudalint/Verify/Probe.h"

namespace cudalint {

/// Reads flags that a user gave. Anything but architecture flags is an error.
Expected<ArchSet> parseArchFlags(StringRef Flags);

/// The words that pass \p Archs to \p Nvcc. It is an error if a flag is
/// unknown, or holds a character that no architecture's name has.
Expected<std::vector<std::string>> archArguments(const ArchSet &Archs,
                                                 const Toolkit &Nvcc);

/// The words that link the CUDA libraries of \p Trial, by the tables' names.
std::vector<std::string> linkArguments(const LinkTrial &Trial);

} // namespace cudalint

#endif
