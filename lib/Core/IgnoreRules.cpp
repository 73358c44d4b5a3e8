#include "cudalint/Core/IgnoreRules.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint {

void IgnoreRules::add(StringRef Directory, StringRef Pattern) {
  Entry Added{Directory.str()};
  Added.IsNegated = Pattern.consume_front("!");
  Added.NeedsDirectory = Pattern.consume_back("/");
  Added.IsAnchored = Pattern.contains('/');
  Pattern.consume_front("./") || Pattern.consume_front("/");
  Added.Glob = Pattern;
  // `a/**` is what lies inside `a`, not `a` itself.
  if (Pattern.ends_with("/**"))
    Added.Glob += "/*";
  Entries.push_back(std::move(Added));
}

void IgnoreRules::addLines(StringRef Directory, StringRef Patterns) {
  Patterns.consume_front("\xEF\xBB\xBF");
  for (StringRef Line : llvm::split(Patterns, '\n'))
    if (!Line.trim().empty() && !Line.starts_with("#"))
      add(Directory, Line.rtrim(" \r"));
}

bool IgnoreRules::matches(StringRef Path, bool IsDirectory) const {
  StringRef Name = llvm::sys::path::filename(Path);
  for (const Entry &Each : llvm::reverse(Entries))
    if ((IsDirectory || !Each.NeedsDirectory) && Path != Each.Directory &&
        isWithin(Each.Directory, Path) &&
        matchesGlob(Each.Glob,
                    Each.IsAnchored
                        ? Path.substr(Each.Directory.size()).ltrim('/')
                        : Name))
      return !Each.IsNegated;
  return false;
}

bool IgnoreRules::covers(StringRef Path) const {
  for (bool IsDirectory = false; !Path.empty(); IsDirectory = true) {
    if (matches(Path, IsDirectory))
      return true;
    Path = llvm::sys::path::parent_path(Path);
  }
  return false;
}

bool covers(ArrayRef<PathPattern> Patterns, StringRef Path) {
  IgnoreRules Rules;
  for (const PathPattern &Each : Patterns)
    Rules.add(Each.Directory, Each.Pattern);
  return !Patterns.empty() && Rules.covers(Path);
}

} // namespace cudalint
