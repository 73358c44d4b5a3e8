// The launches and library calls that the units so far have shown. A set of
// libraries has bit N set for cudaLibraries()[N].

#ifndef CUDALINT_LIB_DRIVER_SEENCALLS_H
#define CUDALINT_LIB_DRIVER_SEENCALLS_H

#include "CudaMentions.h"
#include "SourcePlan.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint {

class SeenCalls {
public:
  SeenCalls(const SourcePlan &Plan, MentionIndex &Index);

  uint32_t calledIn(const SourceFile &File) const {
    return CalledInFile.lookup(&File);
  }
  /// Whether it calls a library that is not settled for the use: under the
  /// use's flags, or under any if no unit has had the file under those.
  bool callsUnlinked(const SourceFile &File, const SourceUse &Use) {
    return CalledUnder.lookup_or({&File, Use.Flags}, calledIn(File)) &
           ~settledLibraries(Use);
  }
  /// What \p Source could include, less what a header has been seen not to
  /// include under these flags.
  std::vector<const SourceFile *> reachableUnder(const SourceFile &Source,
                                                 const SourceFlags *Flags);
  bool hasUnseenLines(const SourceFile &File);
  /// The libraries that cannot be reported as missing from the use's target:
  /// it links them or is them, or only a switch has taken them away.
  uint32_t settledLibraries(const SourceUse &Use);

private:
  struct Libraries {
    uint32_t Called = 0, Defined = 0;
    /// For each file that calls a library in some unit.
    llvm::SmallDenseMap<const SourceFile *, uint32_t> CalledInFiles;
  };

  void add(const Function &Body);
  Libraries librariesOf(const Unit &Facts) const;

  MentionIndex &Index;
  llvm::DenseSet<std::pair<const SourceFile *, unsigned>> Lines;
  llvm::DenseMap<const SourceFile *, bool> HasUnseenLines;
  llvm::DenseMap<const Function *, uint32_t> CalledInFunction;
  llvm::DenseMap<const SourceFile *, uint32_t> CalledInFile;
  llvm::DenseMap<std::pair<const SourceFile *, const SourceFlags *>, uint32_t>
      CalledUnder;
  llvm::DenseMap<const SourceFlags *, llvm::DenseSet<const SourceFile *>>
      HeadersUnder;
  llvm::DenseMap<const Target *, uint32_t> CalledBy, DefinedBy, Settled;
};

} // namespace cudalint

#endif
