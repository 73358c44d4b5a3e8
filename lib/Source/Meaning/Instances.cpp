#include "cudalint/Source/Instances.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Architecture.h"
#include "cudalint/Source/Exits.h"
#include "cudalint/Source/Variables.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudalint::syntax {

static constexpr size_t MaxInstances = 32;
static constexpr unsigned MaxCallers = 8;

/// A portable program has branches for limits that no NVIDIA GPU has.
static bool asksForLargerBlock(const Node *Test, const Frame &In) {
  const auto *Compared = as<Binary>(Test);
  if (!Compared || !isOneOf(Compared->Operator, {"==", ">=", ">"}))
    return false;
  return llvm::any_of(In.tree().Tokens.slice(Compared->Left->Tokens),
                      [](const Token &Each) {
                        return containsAnyInsensitive(
                            Each.Text,
                            {"maxThreadsPerBlock", "max_threads_per_block"});
                      }) &&
         constantOf(Compared->Right, In).value_or(0) >
             MaxBlockThreads - (Compared->Operator == ">");
}

/// Whether the test may have the other outcome than \p Wanted because of what
/// \p In binds, or because of constants.
static bool mayFail(const Node *Test, bool Wanted, const Frame &In) {
  unsigned Before = In.effort().Bound;
  std::optional<bool> Holds = outcomeOf(Test, In);
  return Holds ? *Holds != Wanted : In.effort().Bound != Before;
}

/// Whether a `switch` may go to another label than those before \p Within.
static bool mayMissCase(const Switch &Choice, const Node &Within,
                        const Frame &In) {
  unsigned Before = In.effort().Bound;
  std::optional<int64_t> Value = constantOf(Choice.Test, In);
  if (!Value)
    return In.effort().Bound != Before;
  const Label *Last = nullptr;
  for (const Node *Each : Choice.Body->Children)
    if (as<Label>(Each) && Each->At < Within.At)
      Last = as<Label>(Each);
  return !Last || constantOf(Last->Value, In) != Value;
}

/// The one statement in a macro's `do { ... } while (0)`.
static const Node *withoutWrapping(const Node *Statement) {
  const auto *Once = as<Loop>(Statement);
  const Node *Inner = Once && Once->TestsLast ? Once->Body : Statement;
  return as<Block>(Inner) && Inner->Children.size() == 1
             ? Inner->Children.front()
             : Inner;
}

/// Whether its counter starts at a number that fails its test.
static bool hasNoRound(const Loop &Repeated, const Frame &In) {
  const auto *Test = as<Binary>(Repeated.Test);
  const auto *Named = Test ? as<Name>(Test->Left) : nullptr;
  const auto *Counter = Named ? as<Variable>(Named->Meant) : nullptr;
  if (!Counter || !Repeated.Setup || !Repeated.Setup->contains(*Counter))
    return false;
  Number First = numberOf(Counter->Initializer, In),
         Limit = numberOf(Test->Right, In);
  Number Holds = First && Limit ? applyOperator(Test->Operator, *First, *Limit)
                                : std::nullopt;
  return Holds && Holds->isZero();
}

bool mayBeRuledOut(const Node &Within, const Frame &In) {
  const Node *Inner = &Within;
  for (const Node *Around = Within.Parent; Around && !as<Namespace>(Around);
       Inner = std::exchange(Around, Around->Parent)) {
    if (const auto *Branch = as<If>(Around)) {
      if ((Inner == Branch->Then || Inner == Branch->Else) &&
          mayFail(Branch->Test, Inner == Branch->Then, In))
        return true;
      if (Inner == Branch->Then && asksForLargerBlock(Branch->Test, In))
        return true;
    } else if (const auto *Choice = as<Conditional>(Around)) {
      if (Inner != Choice->Test &&
          mayFail(Choice->Test, Inner == Choice->Then, In))
        return true;
    } else if (const auto *Cases = as<Switch>(Around)) {
      if (Inner == Cases->Body && mayMissCase(*Cases, Within, In))
        return true;
    } else if (const auto *Repeated = as<Loop>(Around)) {
      if (Inner == Repeated->Body && !Repeated->TestsLast &&
          (mayFail(Repeated->Test, true, In) || hasNoRound(*Repeated, In)))
        return true;
    } else if (as<Block>(Around)) {
      for (const Node *Earlier : Around->Children.take_until(
               [&](const Node *Each) { return Each == Inner; }))
        if (const auto *Guard = as<If>(withoutWrapping(Earlier));
            Guard && mayLeave(Guard->Then, In.tree().Tokens) &&
            mayFail(Guard->Test, false, In))
          return true;
    }
  }
  return false;
}

bool mayBeDiscarded(const Node &Within, const Frame &In) {
  const Node *Inner = &Within;
  for (const Node *Around = Within.Parent; Around;
       Inner = std::exchange(Around, Around->Parent)) {
    const auto *Branch = as<If>(Around);
    if (Branch && Branch->IsConstexpr && Inner != Branch->Test &&
        outcomeOf(Branch->Test, In) != (Inner == Branch->Then))
      return true;
  }
  return !isEvaluated(Within);
}

StringRef nameForUsers(const Decl &Named) {
  const auto *Function = as<Routine>(&Named);
  if (!Function)
    return as<Variable>(&Named) && Named.owningClass()
               ? Named.owningClass()->Spelling
               : Named.Spelling;
  if (Function->Word != NoIndex && !Function->Spelling.starts_with("operator"))
    return Function->Spelling;
  if (!Function->className().empty())
    return Function->className();
  for (const Variable *Each : Function->Parameters)
    if (Each->Type.Named)
      return Each->Type.Named->Spelling;
  return {};
}

/// The declaration outside function bodies that uses the token; null if that is
/// only its own name.
static const Decl *userAt(const Tree &Syntax, uint32_t At) {
  if (const Routine *Function = Syntax.functionAt(At))
    return Function;
  const Node *Inner = Syntax.nameAt(At);
  if (!Inner)
    Inner = &Syntax.nodeAt(At);
  if (const auto *Named = as<Name>(Inner); Named && Named->isDeclared())
    return as<Decl>(Named->Parent)->has(Instantiation) ? as<Decl>(Named->Parent)
                                                       : nullptr;
  const auto *Whole = as<Declaration>(Inner) ? as<Declaration>(Inner)
                                             : enclosing<Declaration>(*Inner);
  return Whole && !Whole->Declared.empty() ? Whole->Declared.back() : nullptr;
}

void forEachUser(const Tree &Syntax, ArrayRef<uint32_t> Tokens,
                 function_ref<bool(const Decl &)> Visit,
                 function_ref<bool(uint32_t)> Follows) {
  llvm::SmallPtrSet<const Decl *, 16> Seen;
  llvm::SmallSetVector<StringRef, 16> Words;
  for (size_t Next = 0;; Tokens = Syntax.Tokens.find(Words[Next++])) {
    for (uint32_t At : Tokens)
      if (const Decl *User =
              !Follows || Follows(At) ? userAt(Syntax, At) : nullptr;
          User && Seen.insert(User).second && Visit(*User))
        Words.insert(nameForUsers(*User));
    if (Next == Words.size())
      return;
  }
}

/// The instance that `template void f<int>(int *);` or `template class A<int>;`
/// makes, if it is one of \p Function.
static std::optional<Frame> explicitInstance(const Routine &Function,
                                             const Decl &Asking,
                                             const Frame &Empty) {
  const Name &Site = *Asking.Written;
  if (as<Class>(&Asking)) {
    Type Object = typeNamed(Site, Empty);
    if (!Object.Record || Object.Record != Function.owningClass() ||
        templateHeadOf(Function))
      return std::nullopt;
    return bindTemplate(Function, nullptr, {}, Object, Empty);
  }
  const auto *Signature = as<Routine>(&Asking);
  if (!Signature ||
      Signature->Parameters.size() != Function.Parameters.size() ||
      Signature->Owner != Function.Owner)
    return std::nullopt;
  SmallVector<Type, 0> Parameters;
  for (const Variable *Each : Signature->Parameters)
    Parameters.push_back(resolve(Each->Type, Empty));
  Frame Bound = bindTemplate(
      Function, &Site, Parameters,
      Site.Qualifier ? typeNamed(*Site.Qualifier, Empty) : Type(), Empty);
  // It may be an instance of another overload.
  for (auto [Own, Given] : llvm::zip(Function.Parameters, Parameters))
    if (Type Taken = resolve(Own->Type, Bound);
        Taken.isKnown() && Given.isKnown() &&
        (Taken.isPlain() != Given.isPlain() ||
         (Taken.Spelling != Given.Spelling && !Taken.Foreign &&
          !Given.Foreign)))
      return std::nullopt;
  return Bound;
}

Frame Instances::bindParameters(const Callee &Called, const List &Arguments,
                                const Frame &Caller) {
  // Template arguments do not change that, unless they choose an overload.
  auto IsSteady = [&](const Variable &Parameter) {
    auto [Known, IsNew] = SteadyParameters.try_emplace(&Parameter);
    return IsNew ? Known->second = isNeverChanged(Parameter, Called.In)
                 : Known->second;
  };
  Frame Result = Called.In;
  for (const Variable *Each : Called.Function->Parameters) {
    Argument Bound;
    Bound.Expression = Arguments[Each->Position];
    Bound.Caller = Bound.Expression ? Caller : Called.In;
    if (!Bound.Expression)
      Bound.Expression = defaultArgument(*Called.Function, Each->Position);
    if (Bound.Expression && !Each->IsPack && IsSteady(*Each))
      Result = Result.with(*Each, std::move(Bound));
  }
  return Result;
}

void Instances::addSite(const Routine &Function, const Name &Site,
                        std::vector<FunctionInstance> &Found) {
  if (Site.isDeclared()) {
    const Decl &Asking = *as<Decl>(Site.Parent);
    if (Asking.has(Instantiation) && !Asking.has(Extern))
      if (std::optional<Frame> In = explicitInstance(Function, Asking, Empty))
        Found.push_back(
            {*In, /*IsCompiled=*/true, /*MayRun=*/true, &Site, Empty});
    return;
  }
  if (Site.Spelling != Function.Spelling)
    return;
  const Node *Called = Site.isMember() ? Site.Parent : &Site;
  const auto *Launch = as<Chevrons>(Called->Parent);
  const List *Arguments = Launch               ? Launch->Arguments
                          : invocationOf(Site) ? invocationOf(Site)->Arguments
                                               : nullptr;
  const Routine *Caller = enclosingFunction(Site);
  // No template argument changes which function a name without an object means.
  if (const auto *Named = as<Routine>(Site.Meant);
      Named && !Site.isMember() && Site.FoundIn &&
      (!Site.Qualifier || as<Namespace>(Site.Qualifier->Meant)) &&
      llvm::none_of(Site.FoundIn->named(Named->Word), [&](const Decl *Each) {
        return Each->Owner == Function.Owner;
      }))
    return;
  FunctionInstance Generic{Empty, !Caller || !Caller->isTemplated()};
  ArrayRef<FunctionInstance> Callers;
  if (Caller && !Caller->Definition.empty())
    Callers = of(*Caller);
  for (const FunctionInstance &From : Callers.empty() ? Generic : Callers) {
    if (Found.size() >= MaxInstances)
      return;
    auto [Entry, IsNew] =
        Resolved.try_emplace({&Site, Callers.empty() ? nullptr : &From});
    Callee &Meant = Entry->second;
    if (IsNew)
      if (auto All = calleesOf(Called, Arguments, From.In); All.size() == 1)
        Meant = std::move(All.front());
    if (Meant.Function != &Function)
      continue;
    bool IsBound = Arguments && !Arguments->expandsPack() && !Launch;
    Found.push_back(
        {IsBound ? bindParameters(Meant, *Arguments, From.In) : Meant.In,
         (Generic.IsCompiled || From.IsCompiled) &&
             !mayBeDiscarded(Site, From.In),
         From.MayRun && !mayBeRuledOut(Site, From.In), &Site, From.In});
  }
}

ArrayRef<const Name *> Instances::declaring(StringRef Word) {
  auto [Entry, IsNew] = Declaring.try_emplace(Word);
  const Tree &Syntax = Empty.tree();
  for (uint32_t At : IsNew ? Syntax.Tokens.find(Word) : ArrayRef<uint32_t>())
    if (const Name *Site =
            Follows(At) && !Syntax.functionAt(At) ? Syntax.nameAt(At) : nullptr;
        Site && Site->At == At && Site->isDeclared())
      Entry->second.push_back(Site);
  return Entry->second;
}

ArrayRef<FunctionInstance> Instances::of(const Routine &Function) {
  if (Depth >= MaxCallers && !Known.contains(&Function))
    return {};
  // While it is being found, a recursive call sees none.
  auto [Entry, IsNew] = Known.try_emplace(&Function);
  if (!IsNew)
    return Entry->second;
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  std::vector<FunctionInstance> Found;
  for (uint32_t At : Empty.tree().Tokens.find(Function.Spelling))
    if (const Name *Site = Found.size() < MaxInstances && Follows(At)
                               ? Empty.tree().nameAt(At)
                               : nullptr;
        Site && Site->At == At)
      addSite(Function, *Site, Found);
  // `template class A<int>;` instantiates all of its methods.
  if (Function.isTemplated() && Function.className() != Function.Spelling)
    for (const Name *Site : declaring(Function.className()))
      if (Found.size() < MaxInstances)
        addSite(Function, *Site, Found);
  return Entry->second = std::move(Found);
}

void Instances::forEach(const Node &Within,
                        function_ref<void(const FunctionInstance &)> Visit) {
  const Routine *Function = enclosingFunction(Within);
  unsigned Before = Empty.effort().Unbound;
  Visit({Empty, !Function || !Function->isTemplated()});
  if (Function && Empty.effort().Unbound != Before)
    for (const FunctionInstance &Each : of(*Function))
      Visit(Each);
}

bool Instances::isNamedFrom(const Routine &Function,
                            function_ref<bool(const Routine &)> IsRoot) {
  if (Function.Definition.empty() || nameForUsers(Function).empty())
    return true;
  bool IsReached = false;
  // A method is called, or named with its class: the rest are its namesakes.
  auto MayNameIt = [&](uint32_t At) {
    const TokenList &All = Empty.tree().Tokens;
    if (!Function.owningClass() || !At || !All[At].is(Function.Spelling))
      return true;
    if (!All[At - 1].is("::"))
      return All[At + 1].isAny({"(", "<"});
    const Name *Named = Empty.tree().nameAt(At);
    const auto *Owner = Named && Named->Qualifier
                            ? as<Class>(Named->Qualifier->Meant)
                            : nullptr;
    return !Owner || !Owner->Bases.empty() ||
           Owner->Spelling == Function.className();
  };
  forEachUser(
      Empty.tree(), Function.Definition.Begin,
      [&](const Decl &User) {
        IsReached |=
            User.has(Instantiation) ||
            (as<Routine>(&User) ? IsRoot(*as<Routine>(&User))
                                : as<Variable>(&User) && !User.isTemplated());
        return !IsReached;
      },
      MayNameIt);
  return IsReached;
}

bool Instances::mayBeInstantiated(const Routine &Function) {
  return isNamedFrom(Function,
                     [](const Routine &Each) { return !Each.isTemplated(); });
}

bool Instances::mayGetCode(const Routine &Function) {
  return isNamedFrom(Function, [](const Routine &Each) {
    return !Each.isTemplated() &&
           (Each.has(Global) || !(specifiersOf(Each) & Device));
  });
}

} // namespace cudalint::syntax
