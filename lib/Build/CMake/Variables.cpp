#include "Variables.h"

namespace cudalint::cmake {

const Text *Variables::findNormal(StringRef Name) const {
  uint32_t Hash = llvm::StringMapImpl::hash(Name);
  for (const auto &Scope : llvm::reverse(Scopes))
    if (auto Found = Scope.find(Name, Hash); Found != Scope.end())
      return Found->second ? &*Found->second : nullptr;
  return nullptr;
}

const CacheEntry *Variables::findCached(StringRef Name) const {
  auto Found = Cache.find(Name);
  return Found == Cache.end() ? nullptr : &Found->second;
}

const Text *Variables::find(StringRef Name) const {
  if (const Text *Normal = findNormal(Name))
    return Normal;
  const CacheEntry *Entry = findCached(Name);
  return Entry ? &Entry->Value : nullptr;
}

bool Variables::isTouched(StringRef Name) const {
  return llvm::any_of(Scopes,
                      [&](const auto &Scope) { return Scope.contains(Name); });
}

void Variables::set(StringRef Name, std::optional<Text> Value) {
  Scopes.back()[Name] = std::move(Value);
}

void Variables::setInParent(StringRef Name, std::optional<Text> Value) {
  if (Scopes.size() < 2)
    return;
  // This scope goes on seeing the old value.
  const Text *Old = findNormal(Name);
  set(Name, Old ? std::optional(*Old) : std::nullopt);
  Scopes[Scopes.size() - 2][Name] = std::move(Value);
}

Text &Variables::edit(StringRef Name) {
  const Text *Old = find(Name);
  std::optional<Text> &Own = Scopes.back()[Name];
  if (!Own)
    Own = Old ? *Old : Text();
  return *Own;
}

} // namespace cudalint::cmake
