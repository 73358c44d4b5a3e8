#include "Analysis/CallGraph.h"
#include <set>

namespace cudalint {

static constexpr unsigned MaxInheritanceDepth = 8;

CallGraph::CallGraph(RuleContext &Context)
    : CallGraph(Context, llvm::to_vector(
                             llvm::make_pointer_range(Context.Sources.Units))) {
}

CallGraph::CallGraph(RuleContext &Context, ArrayRef<const Unit *> Units) {
  for (const Unit *Each : Units) {
    for (const auto &Body : Each->Functions) {
      auto &Holders = UnitsWith[Body.get()];
      if (Holders.empty())
        index(*Body);
      if (Holders.empty() || Holders.back() != Each)
        Holders.push_back(Each);
    }
    for (const Unit::Inheritance &Relation : Each->Bases)
      Bases[Relation.Derived].insert(Relation.Base);
  }
  groupByLink(Context);
  for (const auto &[Each, Links] : LinksOf) {
    for (const auto &Body : Each->Functions) {
      auto &[First, Last] =
          LinkRangeOf.try_emplace(Body.get(), Links.front(), Links.back())
              .first->second;
      First = std::min(First, Links.front());
      Last = std::max(Last, Links.back());
    }
  }
}

/// A quick first test, for projects of many programs that share names.
bool CallGraph::mayBeLinked(const Unit &In, const Function &Callee) const {
  auto Own = LinksOf.find(&In);
  auto Theirs = LinkRangeOf.find(&Callee);
  return Own != LinksOf.end() && Theirs != LinkRangeOf.end() &&
         Own->second.front() <= Theirs->second.second &&
         Theirs->second.first <= Own->second.back();
}

void CallGraph::index(const Function &Body) {
  Functions.push_back(&Body);
  ByName[Body.Name].push_back(&Body);
  for (auto [Index, Node] : llvm::enumerate(Body.Nodes)) {
    if (Node.Does != FlowNode::Kind::Call)
      continue;
    const Call &Made = Body.Calls[Node.Operand];
    (Made.How == Call::Kind::Indirect ? IndirectCalls : UsesByName[Made.Name])
        .push_back({&Body, uint32_t(Index)});
  }
}

void CallGraph::groupByLink(RuleContext &Context) {
  std::set<std::vector<const Target *>> Links;
  for (const Build &Project : Context.Builds.Builds) {
    for (const Configuration &Variant : Project.Configurations) {
      for (const auto &Output : Variant.Targets) {
        if (Output->Type == Target::Kind::Objects)
          continue;
        std::vector<const Target *> Parts = Variant.linkedParts(*Output);
        if (!Links.insert(Parts).second)
          continue;
        for (const Target *Part : Parts)
          for (const Compile &Step : Part->Compiles)
            for (const Unit *Each : Context.Sources.unitsOf(Step))
              LinksOf[Each].push_back(Links.size());
      }
    }
  }
}

bool CallGraph::areLinked(const Unit &First, const Unit &Second) const {
  auto Left = LinksOf.find(&First), Right = LinksOf.find(&Second);
  if (Left == LinksOf.end() || Right == LinksOf.end())
    return &First == &Second;
  return llvm::any_of(Left->second, [&](unsigned Link) {
    return std::ranges::binary_search(Right->second, Link);
  });
}

bool CallGraph::derivesFrom(StringRef Derived, StringRef Base,
                            unsigned Depth) const {
  if (Derived == Base)
    return true;
  auto Direct = Bases.find(Derived);
  return Direct != Bases.end() && Depth < MaxInheritanceDepth &&
         llvm::any_of(
             Direct->second.keys(),
             [&](StringRef Parent) {
               return Parent != Derived && derivesFrom(Parent, Base, Depth + 1);
             });
}

/// Default arguments are declared elsewhere, so fewer arguments always fit.
static bool takes(const Function &Callee, const Call &Made) {
  return Made.Arguments == NoIndex || Callee.IsVariadic ||
         Made.Arguments <= Callee.Shape.size();
}

/// The methods that objects of \p Classes inherit, have, or may override.
SmallVector<const Function *>
CallGraph::methodsOf(ArrayRef<std::string> Classes, const Call &Made) const {
  SmallVector<const Function *> Own, Inherited, Overrides;
  for (const Function *Method : ByName.lookup(Made.Name)) {
    if (Method->Class.empty() || !takes(*Method, Made))
      continue;
    for (StringRef Class : Classes) {
      if (Class == Method->Class)
        Own.push_back(Method);
      else if (derivesFrom(Class, Method->Class))
        Inherited.push_back(Method);
      else if (Made.Qualifier.empty() && derivesFrom(Method->Class, Class))
        Overrides.push_back(Method);
    }
  }
  llvm::append_range(Overrides, Own.empty() ? Inherited : Own);
  return Overrides;
}

SmallVector<const Function *> CallGraph::candidates(const Function &From,
                                                    const Call &Made) const {
  bool IsMember = Made.How == Call::Kind::Member;
  if (IsMember && Made.IsReceiverKnown)
    return methodsOf(Made.ReceiverClasses, Made);
  if (!IsMember && Made.Qualifier != "::") {
    const std::string &Class =
        Made.Qualifier.empty() ? From.Class : Made.Qualifier;
    if (auto Methods = methodsOf(Class, Made); !Methods.empty())
      return Methods;
  }
  SmallVector<const Function *> Found;
  for (const Function *Each : ByName.lookup(Made.Name)) {
    StringRef Scope = Each->Scope;
    bool IsFree =
        Each->Class.empty() || StringRef(Each->Name).ltrim('~') == Each->Class;
    bool IsInScope =
        Made.Qualifier.empty() ||
        (Made.Qualifier == "::"
             ? Scope.empty()
             : ("::" + Each->Scope).find("::" + Made.Qualifier + "::") !=
                   std::string::npos);
    if (takes(*Each, Made) &&
        (IsMember ? !Each->Class.empty() : IsFree && IsInScope))
      Found.push_back(Each);
  }
  // A name in an enclosing namespace hides the same name in another.
  auto Encloses = [&](const Function *Each) {
    return StringRef(From.Scope).starts_with(Each->Scope);
  };
  if (!IsMember && Made.Qualifier.empty() && llvm::any_of(Found, Encloses))
    llvm::erase_if(Found, std::not_fn(Encloses));
  return Found;
}

/// Of overloads, keeps those with just as many parameters, and then those with
/// the arguments' types, if there are any.
static void keepBestOverloads(const Call &Made,
                              SmallVector<Instance, 2> &Targets) {
  auto IsExact = [&](Instance Each) {
    return Each.Body->IsVariadic || Each.Body->Shape.size() == Made.Arguments;
  };
  if (Made.Arguments != NoIndex && llvm::any_of(Targets, IsExact))
    llvm::erase_if(Targets, std::not_fn(IsExact));

  // A template or a conversion may beat a partial match, but not a full one.
  auto Matches = [&](Instance Each) {
    return llvm::all_of(
        llvm::zip(Made.ArgumentTypes, Each.Body->ParameterTypes),
        [](auto Types) {
          return !std::get<0>(Types) ||
                 std::get<0>(Types) == std::get<1>(Types);
        });
  };
  SmallVector<StringRef> ClassesWithMatch;
  for (Instance Each : Targets)
    if (Targets.size() > 1 && Matches(Each))
      ClassesWithMatch.push_back(Each.Body->Class);
  llvm::erase_if(Targets, [&](Instance Each) {
    return llvm::is_contained(ClassesWithMatch, Each.Body->Class) &&
           !Matches(Each);
  });
}

CallGraph::Callees CallGraph::resolve(Instance From, const Call &Made) const {
  Callees Result;
  if (Made.isThroughVariable() || Made.How == Call::Kind::Lookup ||
      !ByName.contains(Made.Name))
    return Result;
  SmallVector<Instance, 2> Linked, Elsewhere;
  for (const Function *Each : candidates(*From.Body, Made)) {
    ArrayRef<const Unit *> Holders = unitsWith(*Each);
    if (llvm::is_contained(Holders, From.In)) {
      Result.Targets.push_back({From.In, Each});
      continue;
    }
    // A unit has its own copy of each inline function that it calls by name.
    bool IsItsOwnVariant = Each->Where.File &&
                           llvm::is_contained(From.In->Files, Each->Where.File);
    if (Each->IsLocal || IsItsOwnVariant)
      continue;

    const auto *Partner = !mayBeLinked(*From.In, *Each)
                              ? Holders.end()
                              : llvm::find_if(Holders, [&](const Unit *Holder) {
                                  return areLinked(*From.In, *Holder);
                                });
    if (Partner != Holders.end())
      Linked.push_back({*Partner, Each});
    else
      Elsewhere.push_back({Holders.front(), Each});
  }
  if (llvm::none_of(Result.Targets,
                    [](Instance Each) { return Each.Body->IsLocal; }))
    llvm::append_range(Result.Targets, Linked);

  // With no link to go by, only a definition that is unique can be meant.
  auto IsRival = [&](Instance Each, Instance Other) {
    return Each.Body->Class == Other.Body->Class &&
           Each.Body->Where.File != Other.Body->Where.File;
  };
  keepBestOverloads(Made, Elsewhere);
  bool WasFound = !Result.Targets.empty();
  for (Instance Each : Elsewhere) {
    auto Rivals = [&](Instance Other) { return IsRival(Each, Other); };
    bool MayBeOverride =
        !Each.Body->Class.empty() && !LinksOf.contains(From.In);
    if ((!WasFound || MayBeOverride) && llvm::none_of(Elsewhere, Rivals) &&
        llvm::none_of(Result.Targets, Rivals))
      Result.Targets.push_back(Each);
  }
  keepBestOverloads(Made, Result.Targets);
  Result.IsDynamic = llvm::any_of(Result.Targets, [&](Instance Each) {
    return Each.Body->Class != Result.Targets.front().Body->Class;
  });
  return Result;
}

static bool isSameDefinition(const Function &First, const Function &Second) {
  return First.Where == Second.Where && First.Name == Second.Name &&
         First.Scope == Second.Scope;
}

void CallGraph::addIndirectCallers(const Function &Callee,
                                   ArrayRef<CallSite> Takers,
                                   std::vector<CallSite> &Sites) const {
  std::vector<CallSite> Found;
  for (auto [Caller, Node] : IndirectCalls) {
    const Call &Made = CallSite{{nullptr, Caller}, Node}.call();
    if (Made.Shape ? *Made.Shape != Callee.Shape
                   : Made.Arguments != Callee.Shape.size())
      continue;
    for (const Unit *In : unitsWith(*Caller))
      if (llvm::any_of(unitsWith(Callee), [&](const Unit *Holder) {
            return areLinked(*In, *Holder) || !LinksOf.contains(Holder);
          }))
        Found.push_back({{In, Caller}, Node});
  }
  // These only narrow the choice: a type may have two names, and a pointer may
  // travel.
  auto Prefer = [&](auto IsLikely) {
    if (llvm::any_of(Found, IsLikely))
      llvm::erase_if(Found, std::not_fn(IsLikely));
  };
  Prefer([&](const CallSite &Site) {
    return !Site.call().Shape || Site.call().ReturnType == Callee.ReturnType;
  });
  if (llvm::all_of(Takers, [](const CallSite &Taker) {
        return Taker.call().Result == Call::Use::Returned;
      }))
    Prefer([&](const CallSite &Site) {
      return llvm::any_of(Takers, [&](const CallSite &Taker) {
        return calls(Site.Caller, *Taker.Caller.Body);
      });
    });
  llvm::append_range(Sites, Found);
}

bool CallGraph::calls(Instance Caller, const Function &Callee) const {
  return llvm::any_of(Caller.Body->Calls, [&](const Call &Made) {
    return Made.Name == Callee.Name && reaches(Caller, Made, Callee);
  });
}

bool CallGraph::reaches(Instance From, const Call &Made,
                        const Function &Callee) const {
  return llvm::any_of(resolve(From, Made).Targets, [&](Instance Each) {
    return isSameDefinition(*Each.Body, Callee);
  });
}

std::vector<CallSite> CallGraph::callersOf(const Function &Callee) const {
  std::vector<CallSite> Sites;
  auto Uses = UsesByName.find(Callee.Name);
  if (Uses == UsesByName.end())
    return Sites;
  std::vector<CallSite> Takers;
  for (auto [Caller, Node] : Uses->second) {
    for (const Unit *In : unitsWith(*Caller)) {
      CallSite Site{{In, Caller}, Node};
      if (reaches(Site.Caller, Site.call(), Callee))
        (Site.call().How == Call::Kind::AddressTaken ? Takers : Sites)
            .push_back(Site);
    }
  }
  if (!Takers.empty())
    addIndirectCallers(Callee, Takers, Sites);
  return Sites;
}

bool CallGraph::isDefinedFor(const Unit &In, StringRef Name) const {
  return llvm::any_of(ByName.lookup(Name), [&](const Function *Each) {
    return llvm::any_of(unitsWith(*Each), [&](const Unit *Holder) {
      return Holder == &In ||
             (!Each->IsLocal && Each->Class.empty() && areLinked(In, *Holder));
    });
  });
}

} // namespace cudalint
