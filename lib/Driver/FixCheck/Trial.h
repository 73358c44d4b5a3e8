// A project with some fixes applied, and what can be said against them.

#ifndef CUDALINT_LIB_DRIVER_FIXCHECK_TRIAL_H
#define CUDALINT_LIB_DRIVER_FIXCHECK_TRIAL_H

#include "FixCheck.h"

namespace cudalint {

/// An index in Trial::Fixes.
using FixIndex = uint32_t;

/// What one edit has left in the fixed text.
struct Insertion {
  Span Where;
  /// Those that have this edit, ascending.
  SmallVector<FixIndex, 1> Fixes;
};

class Trial {
public:
  /// The fixes must not overlap.
  Trial(const FileStore &Before, ArrayRef<const Fix *> Fixes);

  /// The insertion that holds the first byte of \p Where, or null.
  const Insertion *insertionAt(Span Where) const;
  /// The fixes that edit a file for which \p Matches holds, ascending.
  std::vector<FixIndex> fixesIn(function_ref<bool(StringRef)> Matches) const;
  bool touches(StringRef Path) const { return Insertions.contains(Path); }

  ArrayRef<const Fix *> Fixes;
  FileStore Files;
  /// By path, in the order of the text.
  std::map<std::string, std::vector<Insertion>, std::less<>> Insertions;
  /// New text may be in a macro's definition, and so show up in any file.
  bool MayChangeMacros = false;
};

struct Objection {
  FixVerdict Verdict;
  /// One of these at least is the cause.
  std::vector<FixIndex> Suspects;
  /// It lies in the one suspect's own text, and says nothing of the others.
  bool IsInOwnText = false;
  /// A worker failed.
  bool IsLostWork = false;
};

inline FixVerdict broken(const Twine &Reason) {
  return {FixVerdict::Kind::Broken, Reason.str()};
}
inline FixVerdict unconfirmed(const Twine &Reason) {
  return {FixVerdict::Kind::Unconfirmed, Reason.str()};
}

/// Keeps the worse of the two, or else the first.
inline void worsen(FixVerdict &Verdict, FixVerdict Other) {
  if (Other.Is > Verdict.Is)
    Verdict = std::move(Other);
}

/// Whether \p Project has read the file, or is started by it.
bool isReadBy(const Build &Project, StringRef Path);

/// Reads the builds again that the fixes touch, and compares.
std::vector<Objection> checkBuilds(Trial &Fixed, const FixCheckInputs &In);

/// Parses the units again that include a file which the fixes touch.
std::vector<Objection> checkSources(Trial &Fixed, const FixCheckInputs &In);

} // namespace cudalint

#endif
