// Decides which functions a call may reach, from names, the number of
// arguments, the classes of objects, and what is linked with what.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_CALLGRAPH_H
#define CUDALINT_LIB_RULES_ANALYSIS_CALLGRAPH_H

#include "Analysis/ClassHierarchy.h"
#include "RuleContext.h"
#include "llvm/ADT/BitVector.h"
#include <set>

namespace cudalint {

/// A function as one unit has it. Its calls may resolve otherwise in another.
struct Instance {
  const Unit *In = nullptr;
  const Function *Body = nullptr;

  std::pair<const Unit *, const Function *> key() const { return {In, Body}; }
};

struct CallSite {
  Instance Caller;
  /// The call's flow node.
  uint32_t Node = 0;

  const Call &call() const {
    return Caller.Body->Calls[Caller.Body->Nodes[Node].Operand];
  }
};

class CallGraph {
public:
  struct Callees {
    SmallVector<Instance, 2> Targets;
    /// Any of them may be called. Otherwise they are overloads or variants of
    /// one function, of which the call means one.
    bool IsDynamic = false;
    /// If they are many: the same, for all the calls of a unit that mean them.
    const Callees *Shared = nullptr;
  };

  /// Over every unit of the project.
  explicit CallGraph(RuleContext &Context);
  CallGraph(RuleContext &Context, ArrayRef<const Unit *> Units);

  /// Each function once, in the order of the units.
  ArrayRef<const Function *> functions() const { return Functions; }
  ArrayRef<const Unit *> unitsWith(const Function &Body) const {
    return HoldersOf.find(&Body)->second.Units;
  }

  /// In a very large project, a header's function is taken to do in all its
  /// units what it does in the first. Otherwise, \p Own itself.
  Instance standIn(Instance Own) const;

  /// Gives nothing for an indirect call.
  Callees resolve(Instance From, const Call &Made) const;
  /// Those in any unit, since an inline function is the same function in all.
  /// They include the places where it is passed as an argument.
  std::vector<CallSite> callersOf(const Function &Callee) const;
  /// What the call could mean in any unit.
  ArrayRef<const Function *> candidates(const Function &From,
                                        const Call &Made) const;
  /// Whether \p In, or a unit that is linked with it, has such a free function.
  bool isDefinedFor(const Unit &In, StringRef Name) const;
  /// Whether every link that takes \p In has a definition of \p Callee. Nothing
  /// if no link takes it.
  std::optional<bool> isInEveryLink(const Unit &In,
                                    const Function &Callee) const;

private:
  struct Use {
    const Function *Caller = nullptr;
    uint32_t Node = 0;
  };

  struct Holders {
    SmallVector<const Unit *, 1> Units;
    /// Their numbers, ascending.
    SmallVector<unsigned, 2> Numbers;
  };

  struct Member {
    unsigned Number = 0;
    /// Indices in Links.
    SmallVector<unsigned, 2> Links;
    /// The units that share a link with it, found when first asked for.
    mutable llvm::BitVector Partners;
  };

  struct Method {
    const Function *Body = nullptr;
    ClassHierarchy::ClassId Class = 0;
  };

  /// By the place of the definition that they reach.
  using CallsByCallee =
      llvm::DenseMap<std::pair<const SourceFile *, uint32_t>,
                     std::vector<std::pair<CallSite, const Function *>>>;

  void index(const Function &Body);
  const CallsByCallee &callsNamed(StringRef Name) const;
  void groupByLink(RuleContext &Context);
  const Member &member(const Unit &In) const {
    return Members.find(&In)->second;
  }
  /// The first of \p Candidates that is \p In, or is linked with it; or null.
  const Unit *firstLinked(const Member &In, const Holders &Candidates) const;
  ArrayRef<const Function *> named(StringRef Name) const;
  Callees choose(const Unit &In, const Call &Made,
                 ArrayRef<const Function *> Candidates) const;
  SmallVector<const Function *> findCandidates(const Function &From,
                                               const Call &Made) const;
  SmallVector<const Function *> methodsOf(ArrayRef<std::string> Receivers,
                                          const Call &Made) const;
  bool reaches(Instance From, const Call &Made, const Function &Callee) const;
  bool calls(Instance Caller, const Function &Callee) const;
  /// \p Takers are the places where the address of \p Callee is taken.
  void addIndirectCallers(const Function &Callee, ArrayRef<CallSite> Takers,
                          std::vector<CallSite> &Sites) const;

  Focus &Wanted;
  size_t Instances = 0;
  std::vector<const Function *> Functions;
  llvm::DenseMap<const Function *, Holders> HoldersOf;
  llvm::DenseMap<StringRef, SmallVector<const Function *, 1>> ByName;
  llvm::DenseMap<StringRef, std::vector<Use>> UsesByName;
  mutable llvm::StringMap<CallsByCallee> ResolvedByName;
  std::vector<Use> IndirectCalls;
  llvm::DenseMap<StringRef, SmallVector<Method, 1>> MethodsByName;
  ClassHierarchy Classes;
  mutable llvm::DenseMap<const Call *, ArrayRef<const Function *>>
      CandidatesOfCall;
  mutable std::set<SmallVector<const Function *>> CandidateLists;
  /// By the unit, the candidates, and all of a call that chooses among them.
  mutable std::map<
      std::tuple<const Unit *, const void *, uint32_t, bool, StringRef>,
      Callees>
      Chosen;
  llvm::DenseMap<const Unit *, Member> Members;
  /// The numbers of each link's units. Links with the same units are one.
  std::vector<llvm::BitVector> Links;
};

} // namespace cudalint

#endif
