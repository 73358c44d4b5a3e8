#include "ConditionalLines.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

std::vector<bool> conditionalLines(const SourceFile &File) {
  auto DirectiveAt = [&](unsigned At) {
    StringRef Code =
        File.line(At).substr(At == 1 ? File.textStart() : 0).trim();
    return Code.consume_front("#") ? llvm::getToken(Code)
                                   : std::pair<StringRef, StringRef>();
  };
  SmallVector<bool> IsGuard;
  std::vector<bool> IsConditional(File.lineCount() + 1);
  for (unsigned At = 1; At < File.lineCount(); ++At) {
    auto [Name, Rest] = DirectiveAt(At);
    if (Name.starts_with("if"))
      IsGuard.push_back(Name == "ifndef" &&
                        DirectiveAt(At + 1) ==
                            std::pair(StringRef("define"), Rest));
    else if (Name.starts_with("endif") && !IsGuard.empty())
      IsGuard.pop_back();
    IsConditional[At + 1] = llvm::is_contained(IsGuard, false);
  }
  return IsConditional;
}

} // namespace cudalint
