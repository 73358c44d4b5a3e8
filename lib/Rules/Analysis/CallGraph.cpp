#include "Analysis/CallGraph.h"
#include "Analysis/DistinctLinks.h"

namespace cudalint {

/// Among fewer, choosing anew is as fast as looking the choice up.
static constexpr size_t MinCandidatesToShare = 8;
/// Of all units' functions together. Past this, following each header's
/// function in each of its units would take minutes.
static constexpr size_t MaxInstances = 1'000'000;
/// A function in fewer units is still followed in each.
static constexpr size_t ManyUnits = 16;

CallGraph::CallGraph(RuleContext &Context)
    : CallGraph(Context, llvm::to_vector(
                             llvm::make_pointer_range(Context.Sources.Units))) {
}

CallGraph::CallGraph(RuleContext &Context, ArrayRef<const Unit *> Units)
    : Wanted(Context.Wanted) {
  for (auto [Number, Each] : llvm::enumerate(Units)) {
    Members[Each].Number = Number;
    Instances += Each->Functions.size();
    for (const auto &Body : Each->Functions) {
      Holders &Known = HoldersOf[Body.get()];
      if (Known.Units.empty())
        index(*Body);
      if (Known.Units.empty() || Known.Units.back() != Each) {
        Known.Units.push_back(Each);
        Known.Numbers.push_back(Number);
      }
    }
    for (const Unit::Inheritance &Relation : Each->Bases)
      Classes.addBase(Relation.Derived, Relation.Base);
  }
  groupByLink(Context);
}

void CallGraph::index(const Function &Body) {
  Functions.push_back(&Body);
  ByName[Body.Name].push_back(&Body);
  if (!Body.Class.empty())
    MethodsByName[Body.Name].push_back({&Body, Classes.add(Body.Class)});
  for (auto [Index, Node] : llvm::enumerate(Body.Nodes)) {
    if (Node.Does != FlowNode::Kind::Call)
      continue;
    const Call &Made = Body.Calls[Node.Operand];
    (Made.How == Call::Kind::Indirect ? IndirectCalls : UsesByName[Made.Name])
        .push_back({&Body, uint32_t(Index)});
  }
}

void CallGraph::groupByLink(RuleContext &Context) {
  for (ArrayRef<const Unit *> Units : Context.get<DistinctLinks>().UnitLists) {
    llvm::BitVector &Numbers = Links.emplace_back(Members.size());
    for (const Unit *Each : Units) {
      if (auto Known = Members.find(Each); Known != Members.end()) {
        Known->second.Links.push_back(Links.size() - 1);
        Numbers.set(Known->second.Number);
      }
    }
  }
}

Instance CallGraph::standIn(Instance Own) const {
  if (Instances <= MaxInstances)
    return Own;
  ArrayRef<const Unit *> Units = unitsWith(*Own.Body);
  if (Units.size() < ManyUnits || Own.In->IsCuda != Units.front()->IsCuda)
    return Own;
  return {Units.front(), Own.Body};
}

const Unit *CallGraph::firstLinked(const Member &In,
                                   const Holders &Candidates) const {
  if (In.Partners.empty()) {
    In.Partners.resize(Members.size());
    In.Partners.set(In.Number);
    for (unsigned Link : In.Links)
      In.Partners |= Links[Link];
  }
  for (auto [Each, Number] : llvm::zip(Candidates.Units, Candidates.Numbers))
    if (In.Partners.test(Number))
      return Each;
  return nullptr;
}

ArrayRef<const Function *> CallGraph::named(StringRef Name) const {
  auto Found = ByName.find(Name);
  return Found == ByName.end() ? ArrayRef<const Function *>()
                               : ArrayRef(Found->second);
}

/// Default arguments are declared elsewhere, so fewer arguments always fit.
static bool takes(const Function &Callee, const Call &Made) {
  return Made.Arguments == NoIndex || Callee.IsVariadic ||
         Made.Arguments <= Callee.Shape.size();
}

/// The methods that objects of \p Receivers inherit, have, or may override.
SmallVector<const Function *>
CallGraph::methodsOf(ArrayRef<std::string> Receivers, const Call &Made) const {
  auto Methods = MethodsByName.find(Made.Name);
  if (Methods == MethodsByName.end())
    return {};
  llvm::SmallSetVector<ClassHierarchy::ClassId, 8> Known;
  for (StringRef Name : Receivers)
    if (auto Class = Classes.find(Name))
      Known.insert(*Class);
  SmallVector<const Function *> Own, Inherited, Overrides;
  for (auto [Body, Owner] : Methods->second) {
    auto IsBelow = [&](auto Class) {
      return Classes.derivesFrom(Class, Owner);
    };
    auto IsAbove = [&](auto Class) {
      return Classes.derivesFrom(Owner, Class);
    };
    if (!takes(*Body, Made))
      continue;
    if (Known.contains(Owner))
      Own.push_back(Body);
    else if (Made.Qualifier.empty() && llvm::any_of(Known, IsAbove))
      Overrides.push_back(Body);
    else if (llvm::any_of(Known, IsBelow))
      Inherited.push_back(Body);
  }
  llvm::append_range(Overrides, Own.empty() ? Inherited : Own);
  return Overrides;
}

SmallVector<const Function *>
CallGraph::findCandidates(const Function &From, const Call &Made) const {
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
  for (const Function *Each : named(Made.Name)) {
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

ArrayRef<const Function *> CallGraph::candidates(const Function &From,
                                                 const Call &Made) const {
  auto [Known, IsNew] = CandidatesOfCall.try_emplace(&Made);
  if (IsNew && ByName.contains(Made.Name))
    Known->second = *CandidateLists.insert(findCandidates(From, Made)).first;
  return Known->second;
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

/// A project may hold copies of a program, each in a folder. A definition
/// beside the caller then hides those of its class in other folders.
static void keepNearestCopies(const Unit &From,
                              SmallVector<Instance, 2> &Targets) {
  auto FolderOf = [](const Unit &Each) {
    return llvm::sys::path::parent_path(Each.Files.front()->path());
  };
  auto IsBeside = [&](Instance Each) {
    return FolderOf(*Each.In) == FolderOf(From);
  };
  llvm::SmallDenseSet<StringRef> ClassesBeside;
  for (Instance Each : Targets)
    if (Targets.size() > 1 && IsBeside(Each))
      ClassesBeside.insert(Each.Body->Class);
  llvm::erase_if(Targets, [&](Instance Each) {
    return ClassesBeside.contains(Each.Body->Class) && !IsBeside(Each);
  });
}

CallGraph::Callees CallGraph::resolve(Instance From, const Call &Made) const {
  if (Made.isThroughVariable() || Made.How == Call::Kind::Lookup)
    return {};
  ArrayRef<const Function *> Candidates = candidates(*From.Body, Made);
  const Member &Own = member(*From.In);
  auto IsOwnFunction = [&](const Function *Each) {
    return Each->Class.empty() &&
           std::ranges::binary_search(HoldersOf.find(Each)->second.Numbers,
                                      Own.Number);
  };
  // No file of the project defines a method of a library's class.
  if (!Wanted.isWhole() && Made.Qualifier != "std" &&
      llvm::none_of(Candidates, IsOwnFunction) &&
      !(Made.IsReceiverKnown && Made.ReceiverClasses.empty()))
    Wanted.askForDefinition(Made.Name);
  if (Candidates.empty())
    return {};
  if (Candidates.size() < MinCandidatesToShare)
    return choose(*From.In, Made, Candidates);
  auto [Known, IsNew] =
      Chosen.try_emplace({From.In, Candidates.data(), Made.Arguments,
                          Made.How == Call::Kind::Member, Made.ArgumentTypes});
  if (IsNew) {
    Known->second = choose(*From.In, Made, Candidates);
    Known->second.Shared = &Known->second;
  }
  return Known->second;
}

CallGraph::Callees
CallGraph::choose(const Unit &In, const Call &Made,
                  ArrayRef<const Function *> Candidates) const {
  Callees Result;
  const Member &Own = member(In);
  SmallVector<Instance, 2> Linked, Elsewhere;
  for (const Function *Each : Candidates) {
    const Holders &Known = HoldersOf.find(Each)->second;
    if (std::ranges::binary_search(Known.Numbers, Own.Number))
      Result.Targets.push_back({&In, Each});
    else if (Each->IsLocal)
      continue;
    else if (const Unit *Partner = firstLinked(Own, Known))
      Linked.push_back({Partner, Each});
    else
      Elsewhere.push_back({Known.Units.front(), Each});
  }
  // A unit has its own copy of each inline function that it calls by name.
  auto IsVariantOfOwn = [&](Instance Each) {
    return llvm::is_contained(In.Files, Each.Body->Where.File);
  };
  llvm::erase_if(Linked, IsVariantOfOwn);
  if (llvm::none_of(Result.Targets,
                    [](Instance Each) { return Each.Body->IsLocal; }))
    llvm::append_range(Result.Targets, Linked);

  // With no link to go by, only a definition that is unique can be meant.
  auto IsRival = [&](Instance Each, Instance Other) {
    return Each.Body->Class == Other.Body->Class &&
           Each.Body->Where.File != Other.Body->Where.File;
  };
  bool WasFound = !Result.Targets.empty();
  // Without its headers' classes, a source would seem to call any method.
  if ((WasFound && !Own.Links.empty()) ||
      (In.SkipsHeaders && Made.How == Call::Kind::Member))
    Elsewhere.clear();
  llvm::erase_if(Elsewhere, IsVariantOfOwn);
  keepBestOverloads(Made, Elsewhere);
  keepNearestCopies(In, Elsewhere);
  for (Instance Each : Elsewhere) {
    auto Rivals = [&](Instance Other) { return IsRival(Each, Other); };
    bool MayBeOverride = !Each.Body->Class.empty();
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
  // A pointer may be called anywhere.
  Wanted.Asked.Everything = true;
  const Holders &Known = HoldersOf.find(&Callee)->second;
  bool IsLoose = llvm::any_of(Known.Units, [&](const Unit *Holder) {
    return member(*Holder).Links.empty();
  });
  std::vector<CallSite> Found;
  for (auto [Caller, Node] : IndirectCalls) {
    const Call &Made = CallSite{{nullptr, Caller}, Node}.call();
    if (Made.Shape ? *Made.Shape != Callee.Shape
                   : Made.Arguments != Callee.Shape.size())
      continue;
    for (const Unit *In : unitsWith(*Caller))
      if (IsLoose || firstLinked(member(*In), Known))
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

const CallGraph::CallsByCallee &CallGraph::callsNamed(StringRef Name) const {
  auto [Known, IsNew] = ResolvedByName.try_emplace(Name);
  auto Uses = UsesByName.find(Name);
  if (!IsNew || Uses == UsesByName.end())
    return Known->second;
  for (auto [Caller, Node] : Uses->second) {
    if (candidates(*Caller, CallSite{{nullptr, Caller}, Node}.call()).empty())
      continue;
    llvm::SmallDenseSet<std::pair<const Unit *, const Function *>> Seen;
    for (const Unit *In : unitsWith(*Caller)) {
      CallSite Site{{In, Caller}, Node};
      const Unit *Like = standIn(Site.Caller).In;
      for (Instance Each : resolve(Site.Caller, Site.call()).Targets)
        if (Seen.insert({Like, Each.Body}).second)
          Known->second[{Each.Body->Where.File, Each.Body->Where.Begin}]
              .emplace_back(Site, Each.Body);
    }
  }
  return Known->second;
}

std::vector<CallSite> CallGraph::callersOf(const Function &Callee) const {
  if (!Callee.IsLocal || !Callee.Where ||
      Callee.Where.File != unitsWith(Callee).front()->Files.front())
    Wanted.askForMentions(Callee.Name);
  const CallsByCallee &All = callsNamed(Callee.Name);
  auto Own = All.find({Callee.Where.File, Callee.Where.Begin});
  if (Own == All.end())
    return {};
  std::vector<CallSite> Sites, Takers;
  for (const auto &[Site, Reached] : Own->second) {
    std::vector<CallSite> &Into =
        Site.call().How == Call::Kind::AddressTaken ? Takers : Sites;
    // One call may reach several variants of a definition.
    if (isSameDefinition(*Reached, Callee) &&
        (Into.empty() || Into.back().Caller.key() != Site.Caller.key() ||
         Into.back().Node != Site.Node))
      Into.push_back(Site);
  }
  if (!Takers.empty())
    addIndirectCallers(Callee, Takers, Sites);
  return Sites;
}

bool CallGraph::isDefinedFor(const Unit &In, StringRef Name) const {
  Wanted.askForDefinition(Name);
  return llvm::any_of(named(Name), [&](const Function *Each) {
    const Holders &Known = HoldersOf.find(Each)->second;
    return Each->IsLocal || !Each->Class.empty()
               ? llvm::is_contained(Known.Units, &In)
               : firstLinked(member(In), Known) != nullptr;
  });
}

std::optional<bool> CallGraph::isInEveryLink(const Unit &In,
                                             const Function &Callee) const {
  if (member(In).Links.empty())
    return std::nullopt;
  llvm::BitVector Definers(Members.size());
  for (const Function *Each : named(Callee.Name))
    if (!Each->IsDiscardable && Each->Scope == Callee.Scope &&
        Each->ParameterTypes == Callee.ParameterTypes)
      for (unsigned Number : HoldersOf.find(Each)->second.Numbers)
        Definers.set(Number);
  return llvm::all_of(member(In).Links, [&](unsigned Link) {
    return Links[Link].anyCommon(Definers);
  });
}

} // namespace cudalint
