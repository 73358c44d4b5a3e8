#include "Repeats.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint {

bool isSame(const Finding &Found, const Finding &Other) {
  return Found.Message == Other.Message ||
         (Found.Remedy && Other.Remedy &&
          Found.Remedy->Edits == Other.Remedy->Edits);
}

static std::pair<StringRef, StringRef> keyOfCopies(const Finding &Found) {
  return {llvm::sys::path::filename(Found.Where.File->path()), Found.Message};
}

Kinds::Kinds(ArrayRef<const Finding *> All, ArrayRef<Subject> Subjects) {
  std::set<Span> Launches;
  for (const Subject &Each : Subjects)
    if (Each.Is == Subject::Kind::Launch)
      Launches.insert(Each.Where);
  std::map<Kind, size_t> AtLaunches, WithoutFix;
  for (const Finding *Each : All) {
    size_t &Most = MostInFile[{nullptr, Each->Rule, Each->Cause}];
    Most =
        std::max(Most, ++Counts[{Each->Where.File, Each->Rule, Each->Cause}]);
    ++Counts[{nullptr, Each->Rule, Each->Cause}];
    Copies[keyOfCopies(*Each)].insert(Each->Where.File);
    if (Kind Whole{nullptr, Each->Rule, Each->Cause};
        Launches.contains(Each->Where) &&
        (++AtLaunches[Whole] * 5 >= Launches.size() * 4 ||
         (!Each->Remedy && ++WithoutFix[Whole] >= MinFindingsOfCause)))
      HabitsOfLaunches.insert(Whole);
  }
}

size_t Kinds::countCopies(const Finding &Found) const {
  return Copies.at(keyOfCopies(Found)).size();
}

Kinds::Kind Kinds::of(const Finding &Found) const {
  Kind Whole{nullptr, Found.Rule, Found.Cause};
  bool IsError = Found.Level == Severity::Error;
  size_t Count = IsError ? countCopies(Found) : Counts.at(Whole);
  bool NeedsFew = Found.Level == Severity::Note ||
                  (!IsError && HabitsOfLaunches.contains(Whole));
  bool IsHabit = !Found.Cause.empty() && (NeedsFew ? Count >= MinFindingsOfCause
                                                   : Count > MaxShownPerRule);
  return {IsHabit ? nullptr : Found.Where.File, Found.Rule, Found.Cause};
}

bool Kinds::isAtHeartOfHabit(const Finding &Found) const {
  auto Most = MostInFile.find(of(Found));
  return Most != MostInFile.end() &&
         Most->second == Counts.at({Found.Where.File, Found.Rule, Found.Cause});
}

/// One line alone, such as a barrier, is the same in unrelated code.
static StringRef linesUpTo(Span Where) {
  constexpr unsigned Count = 3;
  unsigned Last = Where.line();
  const SourceFile &File = *Where.File;
  return File.contents().slice(
      File.lineStart(std::max(Last, Count) - Count + 1),
      File.lineStart(Last) + File.line(Last).size());
}

Repeats::Repeats(ArrayRef<const Finding *> All, ArrayRef<Subject> Subjects)
    : Alike(All, Subjects) {
  // The first stands for the rest, and a file with few may be an exception.
  Group InTurn(All);
  std::ranges::stable_partition(InTurn, [&](const Finding *Each) {
    return Alike.isAtHeartOfHabit(*Each);
  });
  for (const Finding *Each : InTurn)
    add(*Each);
}

void Repeats::add(const Finding &Found) {
  const SourceFile &File = *Found.Where.File;
  // So much code is the same only if it was copied.
  constexpr size_t MinTellingSize = 80;
  // The copies of a build differ in their other flags.
  bool IsInCopiedBuild = Found.Rule.starts_with("arch-") &&
                         Alike.countCopies(Found) >= MinFindingsOfCause;
  StringRef Lines = IsInCopiedBuild ? "" : linesUpTo(Found.Where);
  bool IsTelling =
      Lines.size() - llvm::count_if(Lines, llvm::isSpace) >= MinTellingSize;
  const Finding *Original =
      Originals
          .try_emplace({IsTelling ? "" : llvm::sys::path::filename(File.path()),
                        Lines, Found.Message},
                       &Found)
          .first->second;
  if (Original->Where.File != &File) {
    const Finding *Shown = ShownAs.at(Original);
    ShownAs[&Found] = Shown;
    return Later[Shown].push_back(&Found);
  }
  Group &Earlier = Firsts[Alike.of(Found)];
  auto First = llvm::find_if(
      Earlier, [&](const Finding *Each) { return repeats(Found, *Each); });
  bool IsRepeat = First != Earlier.end();
  ShownAs[&Found] = IsRepeat ? *First : &Found;
  (IsRepeat ? Later[*First] : Earlier).push_back(&Found);
}

bool Repeats::repeats(const Finding &Found, const Finding &First) const {
  if (Found.Level > First.Level)
    return false;
  if (!Found.Cause.empty() && Alike.countLike(Found) >= MinFindingsOfCause)
    return true;
  // The faults of kernels differ only in their notes.
  if (Found.Proof && !std::ranges::equal(Found.Notes, First.Notes, {},
                                         &Note::Where, &Note::Where))
    return false;
  return isSame(Found, First);
}

} // namespace cudalint
