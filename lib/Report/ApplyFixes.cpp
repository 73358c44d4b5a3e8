#include "cudalint/Report/Fixes.h"

namespace cudalint {

std::string applyEdits(Span Within, std::vector<Edit> Edits) {
  std::ranges::stable_sort(Edits, {}, &Edit::Range);
  StringRef All = Within.File->contents();
  std::string Result;
  uint32_t Copied = Within.Begin;
  for (const Edit &Each : Edits) {
    Result += All.slice(Copied, Each.Range.Begin);
    Result += Each.Replacement;
    Copied = Each.Range.End;
  }
  Result += All.slice(Copied, Within.End);
  return Result;
}

/// Edits that merely touch conflict too: each was written for text that the
/// other changes.
static bool conflict(const Edit &First, const Edit &Second) {
  return First.Range.Begin <= Second.Range.End &&
         Second.Range.Begin <= First.Range.End;
}

AppliedFixes applyFixes(ArrayRef<const Fix *> Fixes) {
  AppliedFixes Result;
  std::map<const SourceFile *, std::vector<Edit>> Taken;
  for (const Fix *Remedy : Fixes) {
    std::vector<Edit> Fresh;
    for (const Edit &Each : Remedy->Edits)
      if (!llvm::is_contained(Taken[Each.Range.File], Each))
        Fresh.push_back(Each);
    if (llvm::any_of(Fresh, [&](const Edit &Each) {
          return llvm::any_of(Taken[Each.Range.File], [&](const Edit &Other) {
            return conflict(Each, Other);
          });
        }))
      continue;
    for (Edit &Each : Fresh)
      Taken[Each.Range.File].push_back(std::move(Each));
    Result.Fixes.push_back(Remedy);
  }
  for (auto &[File, Edits] : Taken) {
    std::string New = applyEdits({File, 0, uint32_t(File->contents().size())},
                                 std::move(Edits));
    if (New != File->contents())
      Result.Contents[File] = std::move(New);
  }
  return Result;
}

} // namespace cudalint
