// Which parts of a unit are functions, and what is known of each from outside.

#include "Flow/FunctionFlow.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint {

using namespace syntax;

/// In a template, a type that takes more steps nearly always turns out to
/// depend on its parameters.
static constexpr unsigned MaxStepsInTemplate = 150;

static void finish(FunctionFlow &Flow, uint32_t LastToken) {
  Unit &Facts = Flow.In.facts();
  // With part of the flow missing, a verdict would be a guess.
  if (Flow.isTooLarge()) {
    if (Flow.Result.Where)
      Facts.Gaps.push_back(
          Gap::at(Flow.Result.Where, "this function has too many paths"));
    return;
  }
  Span Last = Flow.In.place(LastToken);
  Flow.Result.End = Last.File == Flow.Result.Where.File ? Last.End : 0;
  // Another build may have the code that looks at them.
  if (Span Name = Flow.Result.Where;
      Flow.Result.IgnoredParameters && Flow.Result.End > Name.End &&
      Span{Name.File, Name.End, Last.End}.text().contains("#if"))
    Flow.Result.IgnoredParameters = 0;
  Flow.Graph.end(FlowNode::Kind::Return, Last);
  Flow.Graph.finish();
  if (Flow.Owner || !Flow.Result.Calls.empty() || !Flow.Result.Launches.empty())
    Facts.Functions.push_back(
        std::make_shared<const Function>(std::move(Flow.Result)));
}

static void describeParameters(FunctionFlow &Flow, const Routine &Defined) {
  Flow.Owner = &Defined;
  Function &Head = Flow.Result;
  Head.Shape = shapeOf(Defined.Parameters);
  Head.IsVariadic = Defined.IsVariadic;
  Head.IgnoredParameters = ~0U;
  for (const Variable *Each : Defined.Parameters)
    Head.ParameterTypes += typeCode(typeOf(*Each, Flow.In.frame()));
}

void addNamedLambda(FunctionFlow &Outer, const Variable &Holder) {
  const auto &Lambda = *as<Routine>(Holder.Initializer);
  Function Head{lambdaName(Outer.In, Holder), Outer.Result.Scope,
                Outer.Result.Class, Outer.In.place(Holder)};
  Head.IsLocal = Head.IsDiscardable = true;
  Head.IsDeviceCode = isDeviceCode(Lambda) || Outer.Result.IsDeviceCode;
  // What it captures may be read whenever it runs.
  walk(&Lambda, [&](const Node &Each) {
    const auto *Named = as<Name>(&Each);
    if (Named && as<Variable>(Named->Meant) &&
        !Lambda.contains(*Named->Meant) &&
        as<Variable>(Named->Meant)->isLocal()) {
      Outer.Graph.read(Named->Meant->At);
      Outer.Result.IgnoredParameters = 0;
    }
    return true;
  });
  FunctionFlow Flow(Outer.In, std::move(Head));
  describeParameters(Flow, Lambda);
  addStatement(Flow, Lambda.body());
  finish(Flow, Lambda.Tokens.End - 1);
}

namespace {

class FunctionFinder {
public:
  FunctionFinder(Code &In, FlowStore &Store)
      : In(In), Syntax(In.tree()), Store(Store) {}

  void run() {
    Store.startUnit(In);
    addMembers(Syntax.root());
    // Reading a body may add the methods of its local classes.
    for (size_t Index = 0; Index < Syntax.functions().size(); ++Index)
      addFunction(*Syntax.functions()[Index]);
    for (size_t Index = 0; Index < Syntax.classes().size(); ++Index)
      if (const Class &Each = *Syntax.classes()[Index];
          !Each.IsEnum && !Each.Spelling.empty())
        summarize(Each, /*Setting=*/false, [&] { addClass(Each); });
  }

private:
  void summarize(const Decl &Subject, bool Setting, function_ref<void()> Add) {
    Store.summarize(Subject, Setting, [&] {
      llvm::SaveAndRestore Limit(In.frame().effort().MaxSteps);
      if (Subject.isTemplated() && In.tokens().chevrons(Subject.Tokens).empty())
        In.frame().effort().MaxSteps = MaxStepsInTemplate;
      Add();
    });
  }

  /// The globals and the explicit instantiations of a namespace or a class.
  void addMembers(const Node &Outer) {
    for (const Node *Each : Outer.Children) {
      const auto *Named = as<Decl>(Each);
      if (Named && Named->has(Instantiation) && !Named->has(Extern))
        Instantiated.insert(Named->Spelling);
      else if (const auto *Object = as<Variable>(Each))
        addGlobal(*Object);
      else if (as<Unparsed>(Each))
        addMacroLambdas(*Each);
      else if (as<Namespace>(Each) || as<Declaration>(Each) ||
               (as<Class>(Each) && !as<Class>(Each)->IsEnum))
        addMembers(*Each);
    }
  }

  Function initializerHead(StringRef Of, const Node &Named,
                           const Scope &Within) {
    Function Head{"the initialiser of " + Of.str(), Within.path(), "",
                  In.place(Named)};
    Head.IsLocal = true;
    return Head;
  }

  void addGlobal(const Variable &Object) {
    if (Object.Use != Variable::Role::TemplateParameter &&
        !as<Literal>(Object.Initializer) &&
        (Object.Initializer || (!Object.owningClass() && Object.Type.Named)))
      summarize(Object, /*Setting=*/false, [&] { addInitializerOf(Object); });
  }

  void addInitializerOf(const Variable &Object) {
    bool IsField = Object.Use == Variable::Role::Field;
    if (IsField && constructedClass(Object.Type))
      return;
    Function Head = initializerHead(Object.Spelling, Object, *Object.Owner);
    Head.IsDiscardable = Object.isTemplated() || IsField;
    FunctionFlow Flow(In, std::move(Head));
    addInitializer(Flow, Object);
    finish(Flow, Object.At);
  }

  /// A macro from a missing header may register a lambda.
  void addMacroLambdas(const Node &Macro) {
    walk(&Macro, [&](const Node &Each) {
      const auto *Lambda = as<Routine>(&Each);
      if (!Lambda || !Lambda->IsLambda)
        return !Lambda;
      FunctionFlow Flow(In, initializerHead(In.tokens()[Macro.At].Text, Macro,
                                            *Lambda->Owner));
      inlineLambda(Flow, *Lambda);
      finish(Flow, Lambda->Tokens.End - 1);
      return false;
    });
  }

  /// The class of a base or a field, if making it runs a constructor.
  const Class *constructedClass(const WrittenType &Part) {
    if (!Part.Named || Part.Pointers || Part.IsReference)
      return nullptr;
    Type Object = resolve(Part, In.frame());
    if (!Object.Record || !Object.Record->Members || Object.Pointers)
      return nullptr;
    auto [Entry, IsNew] = Constructions.try_emplace(Object.Record);
    Construction &Known = Entry->second;
    if (IsNew)
      Known.Lookups = Syntax.lookups().record([&] {
        // The answer must not depend on who asks first.
        llvm::SaveAndRestore Limit(In.frame().effort().MaxSteps,
                                   Effort().MaxSteps);
        auto Deeper = In.frame().step();
        Known.RunsCode =
            declaresConstructor(*Object.Record) ||
            (!In.frame().isExhausted() && !partsOf(*Object.Record).empty());
      });
    else
      Syntax.lookups().repeat(Known.Lookups);
    return Known.RunsCode ? Object.Record : nullptr;
  }

  static bool declaresConstructor(const Class &Record) {
    return llvm::any_of(Record.Members->members(), [](const Decl *Each) {
      return as<Routine>(Each) && as<Routine>(Each)->IsConstructor;
    });
  }

  struct Part {
    /// The name of the base or of the field.
    const Name *Named;
    const Class *Of;
    const List *Arguments;
  };

  SmallVector<Part> partsOf(const Class &Record) {
    SmallVector<Part> Parts;
    for (const TypeId *Base : Record.Bases)
      if (const Class *Of = constructedClass(Base->Type))
        Parts.push_back({Base->Type.Named, Of, nullptr});
    for (const Decl *Each : Record.Members->members())
      if (const auto *Field = as<Variable>(Each);
          Field && Field->Use == Variable::Role::Field && Field->Written)
        if (const Class *Of = constructedClass(Field->Type))
          Parts.push_back({Field->Written, Of, as<List>(Field->Initializer)});
    return Parts;
  }

  /// A constructor runs those of its bases and members, listed or not.
  void addParts(FunctionFlow &Flow, const Class *Record,
                ArrayRef<const Invocation *> Listed) {
    SmallVector<Part> Parts;
    if (Record && Record->Members &&
        (Listed.empty() ||
         Listed.front()->name()->Spelling != Record->Spelling))
      Parts = partsOf(*Record);
    auto Construct = [&](const Name &Named, StringRef Of,
                         const List *Arguments) {
      Call Made = callOf(In, Named.At);
      Made.Name = Of;
      addCall(Flow, std::move(Made), Arguments);
    };
    for (const Invocation *Each : Listed) {
      const Name &Named = *Each->name();
      auto *Same = llvm::find_if(Parts, [&](const Part &Other) {
        return Other.Named->Spelling == Named.Spelling;
      });
      if (Same != Parts.end()) {
        Construct(Named, Same->Of->Spelling, Each->Arguments);
        Parts.erase(Same);
      } else if (as<Variable>(Named.Meant)) {
        addExpression(Flow, Each->Arguments);
      } else {
        addExpression(Flow, Each);
      }
    }
    for (const Part &Each : Parts)
      Construct(*Each.Named, Each.Of->Spelling, Each.Arguments);
  }

  void addFunction(const Routine &Defined) {
    // Device code matters here only if it launches kernels itself.
    if (Defined.has(Device | Global) &&
        In.tokens().chevrons(Defined.Definition).empty() &&
        (!Defined.has(Host) || isArithmeticOfLibrary(Defined)))
      return;
    StringRef Class = Defined.className();
    bool IsInstantiated =
        Instantiated.contains(Class.empty() ? Defined.Spelling : Class);
    summarize(Defined, IsInstantiated,
              [&] { addDefinition(Defined, IsInstantiated); });
  }

  /// Most of a large library is `__host__ __device__`, and knows no runtime.
  bool isArithmeticOfLibrary(const Routine &Defined) {
    if (!In.isInLargeLibrary(Defined.At))
      return false;
    if (!RuntimeCalls) {
      RuntimeCalls.emplace();
      for (StringRef Word : In.tokens().words())
        if (libraryOfFunction(Word))
          llvm::append_range(*RuntimeCalls, In.tokens().find(Word));
      llvm::sort(*RuntimeCalls);
    }
    auto Next = llvm::lower_bound(*RuntimeCalls, Defined.Definition.Begin);
    return Next == RuntimeCalls->end() || !Defined.Definition.contains(*Next);
  }

  void addDefinition(const Routine &Defined, bool IsInstantiated) {
    bool IsOnDevice = isDeviceCode(Defined);
    // An earlier declaration may have said where it runs.
    if ((IsOnDevice && In.tokens().chevrons(Defined.Definition).empty()) ||
        !Defined.body())
      return;
    Function Head{Defined.Spelling.str(), Defined.Owner->path(),
                  Defined.className().str(), In.place(Defined)};
    if (!Head.Class.empty() && !Defined.owningClass())
      Head.Scope += Head.Class + "::";
    Head.ReturnType = lastWordOf(Defined.Result);
    Head.IsDeviceCode = IsOnDevice;
    Head.IsLocal = Defined.Owner->isInUnnamedNamespace() ||
                   enclosing<Routine>(Defined) ||
                   (Head.Class.empty() && (specifiersOf(Defined) & Static));
    Head.HasCLinkage =
        !Head.IsLocal && Head.Class.empty() && hasCLinkage(In, Defined);
    Head.IsDiscardable =
        Head.IsLocal || (isDiscardable(Defined) && !IsInstantiated);
    FunctionFlow Flow(In, std::move(Head));
    describeParameters(Flow, Defined);
    if (Defined.IsConstructor)
      addParts(Flow, Defined.owningClass(), Defined.initializers());
    addStatement(Flow, Defined.body());
    finish(Flow, Defined.Definition.End - 1);
  }

  void addClass(const Class &Record) {
    for (const TypeId *Base : Record.Bases)
      if (const Name *Named = Base->Type.Named) {
        Type Above = resolve(Base->Type, In.frame());
        In.facts().Bases.push_back(
            {Record.Spelling.str(),
             (Above.isKnown() ? Above.Spelling : Named->Spelling).str()});
      }
    if (declaresConstructor(Record))
      return;
    // The constructor that the compiler writes.
    Function Head{Record.Spelling.str(), Record.Members->path(),
                  Record.Spelling.str(), In.place(Record.Body.End)};
    Head.IsLocal = Record.Owner->isInUnnamedNamespace();
    Head.IsDiscardable = true;
    FunctionFlow Flow(In, std::move(Head));
    addParts(Flow, &Record, {});
    finish(Flow, Record.Body.End);
  }

  struct Construction {
    bool RunsCode = false;
    LookupLog::Record Lookups;
  };

  Code &In;
  const Tree &Syntax;
  FlowStore &Store;
  /// The tokens that name a function of CUDA's libraries, ascending.
  std::optional<std::vector<uint32_t>> RuntimeCalls;
  llvm::DenseSet<StringRef> Instantiated;
  std::map<const Class *, Construction> Constructions;
};

} // namespace

void addFunctions(Code &In, FlowStore &Store) {
  FunctionFinder(In, Store).run();
}

} // namespace cudalint
