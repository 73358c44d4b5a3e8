// Which classes derive from which, by their names alone.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_CLASSHIERARCHY_H
#define CUDALINT_LIB_RULES_ANALYSIS_CLASSHIERARCHY_H

#include "cudalint/Core/LLVM.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint {

class ClassHierarchy {
public:
  using ClassId = unsigned;

  /// The name must outlive this object.
  ClassId add(StringRef Name);
  void addBase(StringRef Derived, StringRef Base);

  std::optional<ClassId> find(StringRef Name) const;
  /// Nothing may be added once this has been asked.
  bool derivesFrom(ClassId Derived, ClassId Base) const;

private:
  struct Class {
    llvm::SmallSetVector<ClassId, 2> Bases;
    /// Found when first asked for.
    mutable llvm::BitVector Ancestors;
  };

  llvm::DenseMap<StringRef, ClassId> IdOfName;
  std::vector<Class> Classes;
};

} // namespace cudalint

#endif
