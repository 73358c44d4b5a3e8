#include "cudalint/Core/Finding.h"

namespace cudalint {

StringRef severityName(Severity Level) {
  switch (Level) {
  case Severity::Note:
    return "note";
  case Severity::Warning:
    return "warning";
  case Severity::Error:
    return "error";
  }
  llvm_unreachable("no such severity");
}

std::optional<Severity> parseSeverity(StringRef Name) {
  for (Severity Level : {Severity::Note, Severity::Warning, Severity::Error})
    if (Name == severityName(Level))
      return Level;
  return std::nullopt;
}

} // namespace cudalint
