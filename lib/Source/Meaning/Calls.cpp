#include "cudalint/Source/Calls.h"
#include "cudalint/Source/Templates.h"

namespace cudalint::syntax {

/// A choice takes quadratic time, and generated code may have thousands.
static constexpr size_t MaxOverloads = 200;

/// The functions of a scope that share a name.
static SmallVector<const Routine *, 4> overloadsIn(const Scope &Within,
                                                   const Routine &Like) {
  SmallVector<const Routine *, 4> Found;
  for (const Decl *Each :
       Like.Word == NoIndex ? Within.members() : Within.named(Like.Word))
    if (as<Routine>(Each) && Each->Spelling == Like.Spelling)
      Found.push_back(as<Routine>(Each));
  return Found;
}

static bool areSpeltAlike(const Variable *First, const Variable *Second) {
  auto Key = [](const WrittenType &Each) {
    const auto *Other = Each.Named ? as<Alias>(Each.Named->Meant) : nullptr;
    bool HasName = Each.Named && !(Other && Other->IsParameter);
    return std::tuple(HasName ? canonicalName(Each.Named->Spelling)
                              : Each.Builtin,
                      Each.Pointers + !Each.Extents.empty(), Each.IsReference);
  };
  return Key(First->Type) == Key(Second->Type);
}

const Scope *templateHeadOf(const Routine &Function) {
  const Scope *Head = Function.Template;
  // In `template <class T> void Box<T>::run()` the head is the class's.
  for (const Name *Outer = Function.Written ? Function.Written->Qualifier
                                            : nullptr;
       Outer && Head; Outer = Outer->Qualifier)
    if (Outer->Arguments)
      Head = Head->Parent->Is == Scope::Kind::Template ? Head->Parent : nullptr;
  return Head ? Function.Template : nullptr;
}

static bool areOneFunction(const Routine &First, const Routine &Second) {
  if (&First == &Second)
    return true;
  auto HeadSize = [](const Routine &Each) {
    const Scope *Head = templateHeadOf(Each);
    return Head ? Head->members().size() + 1 : 0;
  };
  return (First.Definition.empty() || Second.Definition.empty()) &&
         HeadSize(First) == HeadSize(Second) && !First.specialization() &&
         !Second.specialization() &&
         llvm::equal(First.Parameters, Second.Parameters, areSpeltAlike);
}

SmallVector<const Routine *, 2> declarationsOf(const Routine &Function) {
  SmallVector<const Routine *, 2> Found;
  if (Function.Written)
    for (const Routine *Each : overloadsIn(*Function.Owner, Function))
      if (areOneFunction(*Each, Function))
        Found.push_back(Each);
  if (!llvm::is_contained(Found, &Function))
    return {&Function};
  return Found;
}

const Routine &definitionOf(const Routine &Function) {
  if (Function.Definition.empty())
    for (const Routine *Each : declarationsOf(Function))
      if (!Each->Definition.empty())
        return *Each;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the tree owns it.
  return Function;
}

unsigned specifiersOf(const Routine &Function) {
  unsigned All = 0;
  for (const Routine *Each : declarationsOf(Function))
    All |= Each->Specifiers;
  return All;
}

const Node *defaultArgument(const Routine &Function, size_t Position) {
  for (const Routine *Each : declarationsOf(Function))
    if (Position < Each->Parameters.size() &&
        Each->Parameters[Position]->Initializer)
      return Each->Parameters[Position]->Initializer;
  return nullptr;
}

bool isDeviceCode(const Routine &Function) {
  unsigned All = Function.has(Device | Global) || !Function.Written ||
                         !Function.Written->Qualifier
                     ? Function.Specifiers
                     : specifiersOf(Function);
  return (All & (Device | Global)) && !(All & Host);
}

bool isInDeviceCode(const Node &Within) {
  for (const Routine *Each = enclosing<Routine>(Within); Each;
       Each = enclosing<Routine>(*Each))
    if (isDeviceCode(*Each))
      return true;
  return false;
}

bool isDiscardable(const Routine &Function) {
  bool IsInClass =
      as<Class>(Function.Parent ? Function.Parent->Parent : nullptr);
  return Function.IsLambda || IsInClass || Function.has(Inline | Constexpr) ||
         (Function.has(Static) && Function.className().empty()) ||
         Function.isTemplated() || Function.Owner->isInUnnamedNamespace();
}

/// Gives a definition outside its class the class's arguments, under the names
/// that its own template head has for them.
static Frame bindClass(const Routine &Function, const Type &Object,
                       Frame Into) {
  const Name *Outer = Function.Written ? Function.Written->Qualifier : nullptr;
  const Scope *Head = Function.Template;
  if (!Head || !Outer || !Outer->Arguments || !Function.owningClass() ||
      !Function.owningClass()->Template)
    return Into;
  if (templateHeadOf(Function))
    Head = Head->Parent;
  return bindArguments(
      *Head,
      Object.Record == Function.owningClass() && !Object.Arguments.empty()
          ? Object.Arguments
          : argumentsOf(*Function.owningClass()->Template, Into),
      Into);
}

Frame bindTemplate(const Routine &Function, const Name *Named,
                   ArrayRef<Type> Arguments, const Type &Object,
                   const Frame &In) {
  Frame Into = bindClass(Function, Object,
                         Object.Record ? Object.Members
                         : Function.owningClass() || Function.IsLambda
                             ? In
                             : In.withoutArguments());
  const Scope *Head = templateHeadOf(Function);
  if (!Head)
    return Into;
  // A recursive call must not see its caller's arguments.
  if (!Head->members().empty() && Into.find(*Head->members().front()))
    Into = In.withoutArguments();
  if (Named)
    Into = bindArguments(*Head, templateArguments(Named->Arguments, In), Into);
  bool IsDeduced = true;
  for (auto [Parameter, Given] : llvm::zip(Function.Parameters, Arguments))
    if (!Parameter->IsPack && !deduce(Parameter->Type, Given, *Head, Into))
      IsDeduced &= !Parameter->Type.Named || !Parameter->Type.Named->Meant ||
                   Parameter->Type.Named->Meant->Owner != Head ||
                   Into.find(*Parameter->Type.Named->Meant);
  if (!IsDeduced)
    return Into;
  for (const Routine *Each : declarationsOf(Function)) {
    const Scope *Other = templateHeadOf(*Each);
    Frame There = Into;
    for (auto [Own, Theirs] : llvm::zip(Head->members(), Other->members()))
      if (const Argument *Bound = Into.find(*Own); Bound && Own != Theirs)
        There = There.with(*Theirs, *Bound);
    There = bindDefaults(*Other, There);
    for (auto [Own, Theirs] : llvm::zip(Head->members(), Other->members()))
      if (const Argument *Default = There.find(*Theirs);
          Default && !Into.find(*Own))
        Into = Into.with(*Own, *Default);
  }
  return Into;
}

static bool takes(const Routine &Function, const List &Arguments) {
  size_t Count = Arguments.size(), Most = Function.Parameters.size();
  return Function.IsVariadic || Arguments.expandsPack() || Count == Most ||
         (Count < Most && defaultArgument(Function, Count));
}

/// An explicit specialisation takes the place of its template.
static void chooseSpecialization(SmallVector<Callee, 1> &Found,
                                 const Name *Named, const Frame &In) {
  if (!Named || !Named->Arguments)
    return;
  std::vector<Argument> Wanted = templateArguments(Named->Arguments, In);
  auto Fits = [&](const Callee &Each) -> std::optional<bool> {
    if (!Each.Function->specialization())
      return std::nullopt;
    Type Own{"<>"}, Other{"<>"};
    Own.Arguments = templateArguments(Each.Function->specialization(), In);
    Other.Arguments = Wanted;
    return areSame(Own, Other);
  };
  if (llvm::any_of(Found,
                   [&](const Callee &Each) { return Fits(Each) == true; }))
    llvm::erase_if(Found,
                   [&](const Callee &Each) { return Fits(Each) != true; });
  else
    llvm::erase_if(Found,
                   [&](const Callee &Each) { return Fits(Each) == false; });
}

/// Keeps the overloads that take every argument as it is, if there are any.
static void chooseExact(SmallVector<Callee, 1> &Found, ArrayRef<Type> Given) {
  auto IsExact = [&](const Callee &Each) {
    return llvm::all_of(
        llvm::zip(Each.Function->Parameters, Given), [&](auto Pair) {
          const auto &[Parameter, Actual] = Pair;
          return areSame(resolve(Parameter->Type, Each.In), Actual) == true;
        });
  };
  if (llvm::any_of(Found, IsExact))
    llvm::erase_if(Found, std::not_fn(IsExact));
}

static SmallVector<Callee, 1> choose(ArrayRef<const Routine *> Overloads,
                                     const Name *Named, const List *Arguments,
                                     const Type &Object, const Frame &In) {
  SmallVector<const Routine *, 4> Fitting;
  if (Overloads.size() > MaxOverloads)
    return {};
  for (const Routine *Each : Overloads)
    if ((!Arguments || takes(*Each, *Arguments)) &&
        (!Named || !Named->Arguments || Each->Template) &&
        llvm::none_of(Fitting, [&](const Routine *Earlier) {
          return areOneFunction(*Earlier, *Each);
        }))
      Fitting.push_back(&definitionOf(*Each));
  SmallVector<Type, 0> Given;
  if (Arguments && (Fitting.size() > 1 ||
                    (Fitting.size() == 1 && Fitting.front()->Template)))
    for (const Node *Each : Arguments->Children)
      Given.push_back(typeOf(Each, In));
  SmallVector<Callee, 1> Found;
  for (const Routine *Each : Fitting)
    Found.push_back({Each, bindTemplate(*Each, Named, Given, Object, In)});
  if (Found.size() > 1)
    chooseSpecialization(Found, Named, In);
  if (Found.size() > 1 && Arguments)
    chooseExact(Found, Given);
  return Found;
}

static SmallVector<const Routine *, 4> methodsOf(const Scope *Within,
                                                 StringRef Spelling) {
  SmallVector<const Routine *, 4> Found;
  if (Within)
    for (const Decl *Each : Within->members())
      if (as<Routine>(Each) && Each->Spelling == Spelling)
        Found.push_back(as<Routine>(Each));
  return Found;
}

SmallVector<Callee, 1> calleesOf(const Node *Called, const List *Arguments,
                                 const Frame &In) {
  auto Deeper = In.step();
  if (!Called || In.isExhausted())
    return {};
  const auto *Access = as<Member>(Called);
  const Name *Named = Access ? Access->Field : as<Name>(Called);
  Entity Found = Named ? resolve(*Named, In) : Entity();
  if (const auto *Function = as<Routine>(Found.Meant);
      Function && Found.FoundIn) {
    Type Object;
    Object.Record = Function->owningClass();
    if (Object.Record)
      Object.Members = Found.In;
    SmallVector<const Routine *, 4> Overloads;
    for (const Decl *Each : Found.FoundIn->named(Function->Word))
      if (as<Routine>(Each) && Each->Spelling == Named->Spelling)
        Overloads.push_back(as<Routine>(Each));
    return choose(Overloads, Named, Arguments, Object, In);
  }
  if (!Arguments || (Named && !Found.Meant))
    return {};
  if (isType(Found.Meant)) {
    Type Made = typeNamed(*Named, In);
    return choose(
        methodsOf(Made.Record ? Made.Record->Members : nullptr, Made.Spelling),
        nullptr, Arguments, Made, In);
  }
  Type Object = typeOf(Called, In);
  if (Object.Lambda)
    return {{Object.Lambda, Object.Members}};
  Entity Operator = findMember(Object, In.tree().Tokens.numberOf("operator"));
  return choose(methodsOf(Operator.FoundIn, "operator()"), nullptr, Arguments,
                Object, In);
}

} // namespace cudalint::syntax
