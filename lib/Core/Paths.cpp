#include "cudalint/Core/Paths.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"
#include <fnmatch.h>

namespace cudalint {

std::string resolvePath(StringRef Directory, StringRef Path) {
  llvm::SmallString<256> Result(Path.starts_with("/") ? "/" : Directory);
  llvm::sys::path::append(Result, Path.ltrim('/'));
  // Most paths are in their shortest form already.
  if (!Result.starts_with("/") || Result.ends_with("/") ||
      Result.str().contains("/.") || Result.str().contains("//"))
    llvm::sys::path::remove_dots(Result, /*remove_dot_dot=*/true);
  return std::string(Result);
}

bool isWithin(StringRef Directory, StringRef Path) {
  return Path.consume_front(Directory.rtrim('/')) &&
         (Path.empty() || Path.starts_with("/"));
}

bool isInIncludeFolder(StringRef Root, StringRef Path) {
  return Path.substr(Root.size()).contains("/include/");
}

std::string relativePath(StringRef Directory, StringRef Path) {
  std::string Result;
  for (; !Directory.empty() && !isWithin(Directory, Path);
       Directory = llvm::sys::path::parent_path(Directory))
    Result += "../";
  Result += Path.substr(Directory.size()).ltrim('/');
  return Result.empty() ? "." : StringRef(Result).rtrim('/').str();
}

bool matchesGlob(StringRef Pattern, StringRef Path) {
  // Most patterns end in plain characters, which rule out most paths.
  if (!Path.ends_with(Pattern.substr(Pattern.find_last_of("*?]\\/") + 1)))
    return false;
  SmallVector<StringRef> Wanted, Names;
  Pattern.split(Wanted, '/');
  Path.split(Names, '/');
  // Reached[N]: the pattern so far matches the first N names.
  SmallVector<bool> Reached(Names.size() + 1, false);
  Reached[0] = true;
  for (StringRef Part : Wanted) {
    if (Part == "**") {
      std::fill(llvm::find(Reached, true), Reached.end(), true);
      continue;
    }
    for (size_t N = Names.size(); N > 0; --N)
      Reached[N] = Reached[N - 1] &&
                   !fnmatch(Part.str().c_str(), Names[N - 1].str().c_str(), 0);
    Reached[0] = false;
  }
  return Reached.back();
}

} // namespace cudalint
