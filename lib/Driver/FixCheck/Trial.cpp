#include "Trial.h"
#include "cudalint/Report/Fixes.h"

namespace cudalint {

namespace {
struct SharedEdit {
  const Edit *Change = nullptr;
  SmallVector<FixIndex, 1> Fixes;
};
} // namespace

/// In the order in which applyFixes() makes them.
static std::multimap<Span, SharedEdit> editsOf(ArrayRef<const Fix *> Fixes) {
  std::multimap<Span, SharedEdit> Edits;
  for (auto [Index, Remedy] : llvm::enumerate(Fixes)) {
    for (const Edit &Each : Remedy->Edits) {
      auto [First, End] = Edits.equal_range(Each.Range);
      auto Same = std::find_if(First, End, [&](const auto &Other) {
        return *Other.second.Change == Each &&
               Other.second.Fixes.front() != Index;
      });
      if (Same == End)
        Same = Edits.emplace(Each.Range, SharedEdit{&Each});
      Same->second.Fixes.push_back(Index);
    }
  }
  return Edits;
}

/// Whether the text is in, or holds, a directive that may define a macro.
static bool mayBeInMacro(Span New) {
  const SourceFile &File = *New.File;
  unsigned Line = New.line();
  while (Line > 1 && File.line(Line - 1).rtrim().ends_with("\\"))
    --Line;
  return File.contents()
      .slice(File.lineStart(Line), New.End)
      .contains("define");
}

Trial::Trial(const FileStore &Before, ArrayRef<const Fix *> Fixes)
    : Fixes(Fixes), Files(Before) {
  for (const auto &[File, Contents] : applyFixes(Fixes).Contents)
    Files.overlay(File->path(), encode(Contents, File->encoding()));
  llvm::DenseMap<const SourceFile *, uint32_t> Growth;
  for (const auto &[Old, Shared] : editsOf(Fixes)) {
    uint32_t Begin = Old.Begin + Growth[Old.File];
    uint32_t Size = Shared.Change->Replacement.size();
    Growth[Old.File] += Size - Old.size();
    Span New{Files.read(Old.File->path()), Begin, Begin + Size};
    Insertions[Old.File->path().str()].push_back({New, Shared.Fixes});
    MayChangeMacros |= mayBeInMacro(New);
  }
}

const Insertion *Trial::insertionAt(Span Where) const {
  auto InFile = Where ? Insertions.find(Where.File->path()) : Insertions.end();
  if (InFile == Insertions.end())
    return nullptr;
  auto Found =
      llvm::partition_point(InFile->second, [&](const Insertion &Each) {
        return Each.Where.End <= Where.Begin;
      });
  return Found != InFile->second.end() && Found->Where.Begin <= Where.Begin
             ? &*Found
             : nullptr;
}

std::vector<FixIndex>
Trial::fixesIn(function_ref<bool(StringRef)> Matches) const {
  std::set<FixIndex> Found;
  for (const auto &[Path, InFile] : Insertions)
    if (Matches(Path))
      for (const Insertion &Each : InFile)
        Found.insert(Each.Fixes.begin(), Each.Fixes.end());
  return {Found.begin(), Found.end()};
}

} // namespace cudalint
