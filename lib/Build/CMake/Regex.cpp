#include "Regex.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::cmake {

/// LLVM compiles groups by recursion, so longer patterns are refused.
static constexpr size_t MaxPatternSize = 4096;

/// CMake has no counted repeats or back-references, and allows an empty
/// alternative.
static std::string toPosix(StringRef Pattern) {
  // No text holds this character.
  const char *Nothing = "\x02?";
  std::string Result;
  bool IsBranchEmpty = true;
  while (!Pattern.empty()) {
    char C = Pattern.front();
    size_t Length = 1;
    if (C == '[') {
      size_t First = Pattern.starts_with("[^") ? 2 : 1;
      Length = std::min(Pattern.find(']', First + 1), Pattern.size() - 1) + 1;
      Result += Pattern.take_front(Length);
    } else if (C == '\\' || C == '{' || C == '}') {
      Length += C == '\\' && Pattern.size() > 1;
      Result += llvm::Regex::escape(Pattern.substr(Length - 1, 1));
    } else if ((C == '|' || C == ')') && IsBranchEmpty) {
      Result += Nothing;
      Result += C;
    } else {
      Result += C;
    }
    IsBranchEmpty = C == '(' || C == '|';
    Pattern = Pattern.drop_front(Length);
  }
  return IsBranchEmpty ? Result + Nothing : Result;
}

SmallVector<StringRef> RegexCache::match(StringRef Pattern, StringRef Input) {
  SmallVector<StringRef> Groups;
  if (Pattern.size() > MaxPatternSize)
    return Groups;
  auto [Entry, IsNew] = Compiled.try_emplace(Pattern);
  if (IsNew)
    Entry->second = llvm::Regex(toPosix(Pattern));
  Entry->second.match(Input, &Groups);
  return Groups;
}

} // namespace cudalint::cmake
