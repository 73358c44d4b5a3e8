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

/// In the order of their places, and for one place in the order of their fix.
using TakenEdits = std::multimap<Span, Edit>;

/// Edits that merely touch count too: each was written for text that the other
/// changes.
static auto neighboursOf(Span Range, const TakenEdits &Taken) {
  auto End = Taken.upper_bound({Range.File, Range.End, UINT32_MAX});
  auto Begin = End;
  while (Begin != Taken.begin() && std::prev(Begin)->first.End >= Range.Begin)
    --Begin;
  return llvm::make_second_range(llvm::make_range(Begin, End));
}

AppliedFixes applyFixes(ArrayRef<const Fix *> Fixes) {
  AppliedFixes Result;
  std::map<const SourceFile *, TakenEdits> Taken;
  for (const Fix *Remedy : Fixes) {
    std::vector<Edit> Fresh;
    bool Conflicts = false;
    for (const Edit &Each : Remedy->Edits) {
      auto Neighbours = neighboursOf(Each.Range, Taken[Each.Range.File]);
      if (Neighbours.empty())
        Fresh.push_back(Each);
      else
        Conflicts |= !llvm::is_contained(Neighbours, Each);
    }
    if (Conflicts)
      continue;
    for (const Edit &Each : Fresh)
      Taken[Each.Range.File].emplace(Each.Range, Each);
    Result.Fixes.push_back(Remedy);
  }
  for (auto &[File, Edits] : Taken) {
    auto InOrder = llvm::make_second_range(Edits);
    std::string New = applyEdits({File, 0, uint32_t(File->contents().size())},
                                 {InOrder.begin(), InOrder.end()});
    if (New != File->contents())
      Result.Contents[File] = std::move(New);
  }
  return Result;
}

} // namespace cudalint
