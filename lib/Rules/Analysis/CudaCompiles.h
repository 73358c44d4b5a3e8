// The compiles of GPU code in every configuration, for the architecture rules.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_CUDACOMPILES_H
#define CUDALINT_LIB_RULES_ANALYSIS_CUDACOMPILES_H

#include "Analysis/ConfigurationIndex.h"
#include "RuleContext.h"
#include "cudalint/Build/BuildEditor.h"

namespace cudalint {

struct CudaCompile {
  TargetInBuild In;
  const Compile &Step;
  /// Null in a build that is not to be edited.
  BuildEditor *Editor = nullptr;
  ConfigurationIndex &Variants;
  const RuleOptions &Options;

  const ArchSet &archs() const { return Step.Archs; }
  ArrayRef<Toolkit> toolkits() const { return In.Variant.Toolkits; }
  /// False for a link or a host source, whose flags nvcc only validates.
  bool buildsKernels() const { return Step.Lang == Language::Cuda; }
  /// Where the first architecture was typed; no span if none was.
  Span firstLiteral() const;
  bool hasLiteral(Span Where) const;
  /// The toolkits of the configuration that do not take \p Name.
  ArrayRef<Toolkit> rejecters(const ArchName &Name) const;
  /// Whether every literal is for a Jetson or DRIVE board.
  bool isEmbeddedOnly() const;
  /// Whether the build has \p Literal only because the user named a machine: it
  /// is their entry in a menu, and the others' toolkits never see it.
  bool isPickedFromMenu(Span Literal) const;
  /// Whether it is the entry that such a choice takes away. A live entry is one
  /// that the toolkits accept.
  bool isDefaultOfMenu(Span Literal, bool NeedsLiveEntry = false) const;
  /// Whether an undecided condition of that kind selects \p Literal, so that
  /// the user's toolkit or GPU may never meet it.
  bool dependsOn(Assumption::Kind Condition, Span Literal) const;
  bool dependsOnMachine(Span Literal) const {
    return dependsOn(Assumption::Kind::ToolkitCondition, Literal) ||
           dependsOn(Assumption::Kind::GpuCondition, Literal);
  }
  /// sm_86 for `compute_61` in `arch=compute_61,code=sm_86`, if the toolkits
  /// accept that.
  std::optional<Arch> liveCodeFrom(const ArchName &Virtual) const;
  /// Whether an option that the user turns on has put \p Literal in place of
  /// the architectures that the target has without it.
  bool isPickedBySwitch(Span Literal) const;
  /// Whether a literal has an `a` or `f`: code for certain GPUs on purpose.
  bool isSpecialized() const;
  /// Whether its sources serve a part of their target's GPUs, for which other
  /// sources are built too, and for later ones.
  bool servesPartOfTarget() const;
};

class CudaCompiles {
public:
  explicit CudaCompiles(RuleContext &Context);

  /// Each once, in the first configuration that has it.
  ArrayRef<CudaCompile> all() const { return Compiles; }

  /// The compiles, in any configuration of the same build, of the same source.
  std::vector<const CudaCompile *> alternatives(const CudaCompile &Of) const;

private:
  mutable ConfigurationIndex Contents;
  std::vector<CudaCompile> Compiles;
  llvm::StringMap<std::vector<size_t>> BySource;
};

/// Whether the build has the word only because a condition that cannot be
/// decided was taken to go one way.
bool isOnlyLikely(TargetInBuild In, const FragileWord &Word);

/// A note that says under which switches the build goes this way; none for the
/// default build.
void noteConfiguration(const Configuration &Variant, Finding &Found);

} // namespace cudalint

#endif
