// CMake's variables: scopes, the cache and the environment.

#ifndef CUDALINT_LIB_BUILD_CMAKE_VARIABLES_H
#define CUDALINT_LIB_BUILD_CMAKE_VARIABLES_H

#include "Values.h"
#include <deque>

namespace cudalint::cmake {

constexpr llvm::StringLiteral ArchVariable = "CMAKE_CUDA_ARCHITECTURES";

struct CacheEntry {
  enum class Kind {
    /// The user set it for this run.
    Given,
    /// Defaults, which the user may replace.
    Option,
    Setting,
    /// The project or CMake decides it.
    Fixed,
  };

  Text Value;
  Kind Type = Kind::Fixed;
};

/// The environment is kept with the cache, under names such as `ENV{PATH}`.
class Variables {
public:
  Variables() { pushScope(); }

  void pushScope() { Scopes.emplace_back(); }
  void popScope() { Scopes.pop_back(); }

  /// Null if no scope defines \p Name.
  const Text *findNormal(StringRef Name) const;
  const CacheEntry *findCached(StringRef Name) const;
  /// The normal variable, or else the cache entry.
  const Text *find(StringRef Name) const;

  /// Whether the project has set or unset it in some scope.
  bool isTouched(StringRef Name) const;

  /// With no value, these unset the variable.
  void set(StringRef Name, std::optional<Text> Value);
  void setInParent(StringRef Name, std::optional<Text> Value);
  /// The variable as the innermost scope's own, to be changed in place.
  Text &edit(StringRef Name);

  void setCached(StringRef Name, Text Value,
                 CacheEntry::Kind Type = CacheEntry::Kind::Fixed) {
    Cache[Name] = {std::move(Value), Type};
  }
  void unsetCached(StringRef Name) { Cache.erase(Name); }

private:
  /// Each holds only what differs from the scope before it.
  std::deque<llvm::StringMap<std::optional<Text>>> Scopes;
  llvm::StringMap<CacheEntry> Cache;
};

} // namespace cudalint::cmake

#endif
