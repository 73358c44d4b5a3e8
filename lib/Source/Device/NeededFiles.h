// The files that some device code may lean on in any pass, as far as the
// host's pass can tell.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_NEEDEDFILES_H
#define CUDALINT_LIB_SOURCE_DEVICE_NEEDEDFILES_H

#include "Device/Slice.h"
#include "cudalint/Source/Code.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint {

/// What follows the name in each `#define` of a file, in any branch.
class MacroTexts {
public:
  ArrayRef<StringRef> of(StringRef Macro, const SourceFile &File);

private:
  using ByName = llvm::DenseMap<StringRef, SmallVector<StringRef, 1>>;
  llvm::DenseMap<const SourceFile *, ByName> InFile;
};

/// What some device code may lean on.
struct Needs {
  llvm::DenseSet<const SourceFile *> Files;
  /// Of its text in every branch, with the source's and with its macros'.
  llvm::DenseSet<StringRef> Words;
};

/// Adds to \p Needed what the branches name that this pass has skipped, and
/// what its macros name under any of their definitions.
Needs needsOf(Slice &Needed, Pieces &Declared, Code &In, MacroTexts &Macros);

} // namespace cudalint

#endif
