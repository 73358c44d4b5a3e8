// What identifies a finding while the lines around it move.

#ifndef CUDALINT_REPORT_FINGERPRINT_H
#define CUDALINT_REPORT_FINGERPRINT_H

#include "cudalint/Core/Finding.h"

namespace cudalint {

/// The start of the text that \p Found points at, without white space, so that
/// reformatting does not change it. Valid UTF-8.
std::string codeOf(const Finding &Found);

/// A hash of the message and the neighbouring lines, which tells findings on
/// equal code apart.
std::string contextOf(const Finding &Found);

/// Hashes that stay the same when variables are renamed.
struct Shape {
  /// Of the code and the message.
  std::string Own;
  /// Of its lines and their neighbours.
  std::string Around;

  auto operator<=>(const Shape &) const = default;
};

/// For a finding in C or C++.
Shape shapeOf(const Finding &Found);

/// Whether \p File has \p Code, as codeOf gives it, anywhere.
bool hasCode(const SourceFile &File, StringRef Code);

/// A different hash for each finding, of its rule, its code, its path from
/// \p Directory, and how many just like it come before it.
std::vector<std::string> fingerprintsOf(ArrayRef<Finding> Findings,
                                        StringRef Directory);

} // namespace cudalint

#endif
