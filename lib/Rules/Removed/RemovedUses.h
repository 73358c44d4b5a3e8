// The uses of what the tables of removed names list, and their fixes.

#ifndef CUDALINT_LIB_RULES_REMOVED_REMOVEDUSES_H
#define CUDALINT_LIB_RULES_REMOVED_REMOVEDUSES_H

#include "Fixes/Shims.h"
#include "cudalint/Cuda/ApiTables.h"

namespace cudalint {

struct RemovedUse {
  /// An index in removedApis().
  uint32_t Row = 0;
  std::string Name;
  /// Where the name is spelt.
  Span Where;
  /// A call's arguments, if they are all spelt beside the name.
  std::vector<Span> Arguments;
  /// A number among them that braces would not narrow to `int`.
  Span Wide;
  /// The lines of the call's statement, if an `#if` can go around them.
  Span Statement;
  /// For a warp operation, an architecture whose device pass has it.
  uint32_t Target = 0;

  /// The part of a fix that needs the tree; nothing if there can be none.
  std::optional<std::vector<Edit>> Edits;
  /// What the row's shim takes the place of.
  Span ShimAt;
  /// Words for the shim's parts that no text shows.
  std::vector<std::string> Wants;
  /// The use whose fix mends this one too.
  Span MendedWith;

  const RemovedApi &row() const { return removedApis()[Row]; }
  /// Whether it is a header in one branch of an `#if`, and another has the new
  /// one, or a name that stands in where the new one is not defined. The build
  /// then picks the one that it finds.
  bool isBesideSuccessor() const;
};

/// In the host pass, and for CUDA's warp operations in a device pass.
std::vector<RemovedUse> findRemovedUses(Code &In, bool OfTorch);

/// Fill in the part of \p Use that is for its fix.
void prepareFix(Code &In, const syntax::Name &Named, ShimPlaces &Places,
                RemovedUse &Use);
void prepareFix(Code &In, const ForeignInclude &Include, RemovedUse &Use);

/// As RemovedUse::Statement.
Span linesOfStatement(const Code &In, const syntax::Name &Called);
/// It keeps the old call for older toolkits, unless the user has chosen none.
std::optional<Fix> changeArguments(const RemovedUse &Use,
                                   const RuleOptions &Options);

/// Reports each place once, with a fix that serves all the units which have it.
void reportRemoved(RuleContext &Context, ArrayRef<const RemovedUse *> Uses,
                   function_ref<Finding(const RemovedUse &)> Describe);

} // namespace cudalint

#endif
