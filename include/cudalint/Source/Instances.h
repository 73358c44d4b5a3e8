// The ways in which a unit's own code instantiates and calls a function.

#ifndef CUDALINT_SOURCE_INSTANCES_H
#define CUDALINT_SOURCE_INSTANCES_H

#include "cudalint/Source/Calls.h"
#include <map>

namespace cudalint::syntax {

struct FunctionInstance {
  /// Has the template arguments, and the parameters that are never changed.
  Frame In;
  /// The compiler is sure to instantiate it.
  bool IsCompiled = false;
  /// No test of constants on the way here may rule it out.
  bool MayRun = true;
  /// The name that asks for it.
  const Name *Site = nullptr;
  Frame Caller;
};

class Instances {
public:
  /// Says by its token whether a call or an instantiation is looked at.
  using Filter = std::function<bool(uint32_t)>;

  Instances(Frame Empty, Filter Follows)
      : Empty(std::move(Empty)), Follows(std::move(Follows)) {}

  /// Those that the unit's calls and explicit instantiations make, up to a
  /// limit. \p Function is a definition.
  ArrayRef<FunctionInstance> of(const Routine &Function);

  /// Calls \p Visit with a frame that has no arguments; then, if that has met a
  /// parameter, with each instance of the function around \p Within.
  void forEach(const Node &Within,
               function_ref<void(const FunctionInstance &)> Visit);

  /// Whether code that is no template leads to the function, by name.
  bool mayBeInstantiated(const Routine &Function);
  /// Whether a kernel or a host function that gets code leads to it, by name.
  bool mayGetCode(const Routine &Function);

private:
  Frame bindParameters(const Callee &Called, const List &Arguments,
                       const Frame &Caller);
  void addSite(const Routine &Function, const Name &Site,
               std::vector<FunctionInstance> &Found);
  /// The names with this word that a declaration outside functions declares.
  ArrayRef<const Name *> declaring(StringRef Word);
  bool isNamedFrom(const Routine &Function,
                   function_ref<bool(const Routine &)> IsRoot);

  Frame Empty;
  Filter Follows;
  std::map<const Routine *, std::vector<FunctionInstance>> Known;
  /// What each call means in each instance of its caller. Many functions have
  /// one name, and each of them asks.
  std::map<std::pair<const Name *, const FunctionInstance *>, Callee> Resolved;
  std::map<StringRef, std::vector<const Name *>> Declaring;
  std::map<const Variable *, bool> SteadyParameters;
  unsigned Depth = 0;
};

/// Calls \p Visit with each declaration that holds one of \p Tokens. If it
/// gives true, the declarations that name that one are visited too. Only the
/// tokens count that \p Follows takes, if it is given.
void forEachUser(const Tree &Syntax, ArrayRef<uint32_t> Tokens,
                 function_ref<bool(const Decl &)> Visit,
                 function_ref<bool(uint32_t)> Follows = nullptr);
/// The word by which other code asks for it: for an operator, its class.
StringRef nameForUsers(const Decl &Named);

/// Whether tests that \p In decides, or that lean on its numbers, may keep the
/// node from running.
bool mayBeRuledOut(const Node &Within, const Frame &In);
/// Whether an `if constexpr` may drop the node.
bool mayBeDiscarded(const Node &Within, const Frame &In);

} // namespace cudalint::syntax

#endif
