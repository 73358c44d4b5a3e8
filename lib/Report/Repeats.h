// The findings that text output shows as places of an earlier one.

#ifndef CUDALINT_LIB_REPORT_REPEATS_H
#define CUDALINT_LIB_REPORT_REPEATS_H

#include "cudalint/Report/Report.h"
#include "llvm/ADT/DenseMap.h"
#include <map>
#include <set>

namespace cudalint {

/// On a terminal, a rule's findings past this many are only counted.
inline constexpr size_t MaxShownPerRule = 10;

/// Fewer findings with a common cause are shown each in its place.
inline constexpr size_t MinFindingsOfCause = 3;

using Group = std::vector<const Finding *>;

/// Whether they say the same, or have the same fix.
bool isSame(const Finding &Found, const Finding &Other);

/// Counts the findings that have one rule and one cause.
class Kinds {
public:
  /// With no file for a kind that is all over the project.
  using Kind = std::tuple<const SourceFile *, StringRef, StringRef>;

  Kinds(ArrayRef<const Finding *> All, ArrayRef<Subject> Subjects);

  /// Many warnings are a habit of the project, and take one decision. So are a
  /// few notes, a few warnings that nearly all launches get or that no edit of
  /// a launch mends, and an error in a file that was copied from folder to
  /// folder.
  Kind of(const Finding &Found) const;
  size_t countLike(const Finding &Found) const { return Counts.at(of(Found)); }
  /// Whether its kind is all over the project, and no file has more of it.
  bool isAtHeartOfHabit(const Finding &Found) const;
  /// How many files of its file's name have its message.
  size_t countCopies(const Finding &Found) const;

private:
  std::map<Kind, size_t> Counts;
  std::map<Kind, size_t> MostInFile;
  std::set<Kind> HabitsOfLaunches;
  std::map<std::pair<StringRef, StringRef>, std::set<const SourceFile *>>
      Copies;
};

/// The findings that add only a place to an earlier one: they are many of one
/// kind, or in a copy of its file, or in one file they say the same, as each
/// configuration of a build may, or have the same fix.
class Repeats {
public:
  Repeats(ArrayRef<const Finding *> All, ArrayRef<Subject> Subjects);

  bool isRepeat(const Finding &Found) const {
    return ShownAs.at(&Found) != &Found;
  }
  Group of(const Finding &Found) const { return Later.lookup(&Found); }

private:
  void add(const Finding &Found);
  bool repeats(const Finding &Found, const Finding &First) const;

  Kinds Alike;
  std::map<Kinds::Kind, Group> Firsts;
  llvm::DenseMap<const Finding *, Group> Later;
  llvm::DenseMap<const Finding *, const Finding *> ShownAs;
  /// The first with each file name, lines of text and message.
  std::map<std::array<StringRef, 3>, const Finding *> Originals;
};

} // namespace cudalint

#endif
