#include "cudalint/Core/Programs.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <unistd.h>

namespace cudalint {

std::optional<std::string> findOnPath(StringRef Name) {
  for (StringRef Folder : llvm::split(std::getenv("PATH"), ':'))
    if (std::string Path = (Folder + "/" + Name).str();
        Folder.starts_with("/") && llvm::sys::fs::can_execute(Path))
      return Path;
  return std::nullopt;
}

std::vector<StringRef> environmentWith(ArrayRef<std::string> Changes) {
  std::vector<StringRef> Result;
  for (char **Entry = environ; *Entry; ++Entry)
    if (llvm::none_of(Changes, [&](StringRef Change) {
          return Change.split('=').first == StringRef(*Entry).split('=').first;
        }))
      Result.emplace_back(*Entry);
  for (StringRef Change : Changes)
    if (Change.contains('='))
      Result.push_back(Change);
  return Result;
}

} // namespace cudalint
