// How CMake reads a string: as a list, a truth value, a number or a version.

#ifndef CUDALINT_LIB_BUILD_CMAKE_VALUES_H
#define CUDALINT_LIB_BUILD_CMAKE_VALUES_H

#include "cudalint/Core/Strings.h"
#include "cudalint/Core/Text.h"
#include "cudalint/Cuda/Architecture.h"
#include "llvm/ADT/StringMap.h"
#include <optional>

namespace cudalint::cmake {

/// The most bytes in one value; well above real use.
constexpr size_t MaxValueSize = 4 << 20;

using List = std::vector<Text>;

bool hasWord(ArrayRef<Text> Arguments, StringRef Word);

/// Whether data/names.txt has \p Name in \p Group, in any letter case.
bool isListed(StringRef Group, StringRef Name);

/// Whether the name is one that projects give to a list of libraries.
bool namesLibraries(StringRef Name);

List splitList(const Text &Value, bool KeepEmpty = false);
inline Text joinList(ArrayRef<Text> Items) { return Text::join(Items, ";"); }
/// Joins with the project's own separator; unknown if that is too much text.
Text joinWith(ArrayRef<Text> Items, StringRef Separator);
/// Adds \p Items at the end of the list \p Value.
void appendToList(Text &Value, const Text &Items);
/// Splits a command line at blanks, and removes its quotes.
List splitCommandLine(const Text &Line);

bool isTrueConstant(StringRef Value);
bool isFalseConstant(StringRef Value);
std::optional<int64_t> toInteger(StringRef Value);
/// Negative, zero or positive.
int compareVersions(StringRef Left, StringRef Right);
/// Whether that order is EQUAL, LESS, GREATER_EQUAL or as \p Relation says.
bool satisfies(int Order, StringRef Relation);

/// \p Value, as computed from \p Input; unknown if that is.
Text computed(const Twine &Value, const Text &Input);
/// An unknown value computed from \p Input.
Text unknownFrom(const Text &Input);
/// A path on the user's machine: an unknown folder, then \p Tail.
Text installedPath(const Twine &Tail, Span From = {});
/// \p Path below \p Directory, unless it is absolute or may be.
Text absolutePath(StringRef Directory, const Text &Path);

/// A command's arguments, grouped under the keywords that they follow.
class KeywordArguments {
public:
  KeywordArguments(ArrayRef<Text> Arguments, Strings Keywords);

  /// What comes before the first keyword.
  ArrayRef<Text> leading() const { return Leading; }
  bool has(StringRef Keyword) const;
  /// What follows \p Keyword, each time that it stands.
  std::vector<ArrayRef<Text>> groups(StringRef Keyword) const;
  List all(StringRef Keyword) const;
  Text first(StringRef Keyword) const;

private:
  ArrayRef<Text> Leading;
  SmallVector<std::pair<StringRef, ArrayRef<Text>>> Groups;
};

} // namespace cudalint::cmake

#endif
