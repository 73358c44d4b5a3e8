#include "Fixes/TorchIncludes.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

Span firstTorchHeader(const Code &In) {
  for (const ForeignInclude &Include : In.directives().Includes) {
    StringRef Header = Include.Where.text();
    if (Header.contains('/') &&
        isOneOf(Header.split('/').first, {"torch", "ATen", "c10", "THC"}))
      return Include.Where;
  }
  return {};
}

std::optional<Edit> includeTorchHeader(const Code &In, StringRef Header) {
  Span First = firstTorchHeader(In);
  if (!First ||
      llvm::any_of(In.directives().Includes, [&](const ForeignInclude &Each) {
        return Each.Where.text() == Header;
      }))
    return std::nullopt;
  const SourceFile &File = *First.File;
  uint32_t Line = std::max(File.lineStart(First.line()), File.textStart());
  return Edit{{&File, Line, Line},
              ("#include <" + Header + ">" + File.newline()).str()};
}

} // namespace cudalint
