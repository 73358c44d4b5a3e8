// Lets a build model be written to an archive.

#ifndef CUDALINT_BUILD_ARCHIVING_H
#define CUDALINT_BUILD_ARCHIVING_H

#include "cudalint/Build/BuildModel.h"
#include "cudalint/Core/Archive.h"

namespace cudalint {

/// A range of toolkits is always a part of the one table.
template <> struct Archived<ArrayRef<Toolkit>> {
  static void write(ArchiveWriter &Out, ArrayRef<Toolkit> Range) {
    Out(size_t(Range.empty() ? 0 : Range.data() - toolkitsAndBeyond().data()),
        Range.size());
  }
  static void read(ArchiveReader &In, ArrayRef<Toolkit> &Range) {
    size_t First = 0, Count = 0;
    In(First, Count);
    if (First > toolkitsAndBeyond().size() ||
        Count > toolkitsAndBeyond().size() - First)
      return In.fail();
    Range = toolkitsAndBeyond().slice(First, Count);
  }
};

} // namespace cudalint

#endif
