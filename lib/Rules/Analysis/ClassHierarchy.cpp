#include "Analysis/ClassHierarchy.h"

namespace cudalint {

ClassHierarchy::ClassId ClassHierarchy::add(StringRef Name) {
  auto [Known, IsNew] = IdOfName.try_emplace(Name, Classes.size());
  if (IsNew)
    Classes.emplace_back();
  return Known->second;
}

void ClassHierarchy::addBase(StringRef Derived, StringRef Base) {
  ClassId Above = add(Base), Below = add(Derived);
  Classes[Below].Bases.insert(Above);
}

std::optional<ClassHierarchy::ClassId>
ClassHierarchy::find(StringRef Name) const {
  auto Known = IdOfName.find(Name);
  return Known == IdOfName.end() ? std::nullopt : std::optional(Known->second);
}

bool ClassHierarchy::derivesFrom(ClassId Derived, ClassId Base) const {
  const auto &[Bases, Ancestors] = Classes[Derived];
  if (Bases.empty())
    return false;
  if (Ancestors.empty()) {
    Ancestors.resize(Classes.size());
    for (auto Unseen = llvm::to_vector(Bases); !Unseen.empty();) {
      if (ClassId Above = Unseen.pop_back_val(); !Ancestors.test(Above)) {
        Ancestors.set(Above);
        llvm::append_range(Unseen, Classes[Above].Bases);
      }
    }
  }
  return Ancestors.test(Base);
}

} // namespace cudalint
