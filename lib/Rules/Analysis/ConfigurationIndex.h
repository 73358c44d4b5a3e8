// Answers questions about a whole configuration without a walk over its
// targets.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_CONFIGURATIONINDEX_H
#define CUDALINT_LIB_RULES_ANALYSIS_CONFIGURATIONINDEX_H

#include "cudalint/Build/BuildModel.h"
#include <map>

namespace cudalint {

class ConfigurationIndex {
public:
  /// Whether some compile has the architecture that is typed at \p Literal.
  bool usesLiteral(const Configuration &Variant, Span Literal) {
    return of(Variant).Literals.contains(Literal);
  }
  const Target *find(const Configuration &Variant, StringRef Name) {
    return of(Variant).Targets.lookup(Name);
  }

private:
  struct Contents {
    std::set<Span> Literals;
    llvm::DenseMap<StringRef, const Target *> Targets;
  };

  const Contents &of(const Configuration &Variant) {
    auto [Entry, IsNew] = Known.try_emplace(&Variant);
    Contents &Found = Entry->second;
    if (!IsNew)
      return Found;
    for (const auto &Output : Variant.Targets) {
      Found.Targets.try_emplace(Output->Name, Output.get());
      for (const Compile &Step : Output->Compiles)
        for (const ArchName *Name : Step.Archs.names())
          Found.Literals.insert(Name->where());
    }
    return Found;
  }

  std::map<const Configuration *, Contents> Known;
};

} // namespace cudalint

#endif
