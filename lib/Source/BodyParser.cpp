#include "BodyParser.h"
#include "Constants.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint {

/// Of statements and brackets together.
static constexpr unsigned MaxNesting = 1000;
static constexpr unsigned MaxAliasDepth = 4;

BodyParser::BodyParser(UnitContext &Context, Function Head, uint32_t NameToken)
    : Context(Context), Tokens(Context.Tokens), Declared(Context.Declared),
      Places(Context.Source), Result(std::move(Head)), Flow(Result) {
  Result.Where = Places.place(Tokens[NameToken]);
}

static bool hasLaunch(const TokenList &Tokens, Range Part) {
  for (uint32_t At = Part.Begin; At < Part.End; ++At)
    if (Tokens[At].Type == Token::Kind::LaunchOpen)
      return true;
  return false;
}

void BodyParser::parse(UnitContext &Context, const Definition &Defined) {
  // Device code matters only if it launches kernels itself.
  if (Defined.Head.IsDeviceCode &&
      !hasLaunch(Context.Tokens, Context.Tokens.inside(Defined.Body)))
    return;
  BodyParser(Context, Defined.Head, Defined.NameToken).parseFunction(Defined);
}

void BodyParser::parseFunction(const Definition &Defined) {
  uint32_t Parameters = Defined.Parameters;
  bool HasBody = Defined.Body != NoIndex;
  Extent = HasBody ? Tokens.inside(Defined.Body) : Defined.Initializers;
  if (Parameters != NoIndex) {
    Result.Shape = shapeAt(Tokens, Parameters);
    Result.IsVariadic = Tokens.find(Tokens.inside(Parameters), "...") !=
                        Tokens[Parameters].Partner;
    Result.IgnoredParameters = ~0U;
    for (Range Each : parametersAt(Tokens, Parameters))
      Result.ParameterTypes += typeCode(
          Tokens,
          parseDeclarator(Tokens, Each).value_or(Declarator{NoIndex, Each}));
    declareParameters(Parameters);
    // `void check(cudaError_t status = cudaGetLastError())`
    for (size_t Index = 0; Index < Locals.size(); ++Index)
      if (Range Default = Locals[Index].Syntax.Initializer;
          Locals[Index].Id != NoIndex && !Default.empty() &&
          readsLastError(Tokens[Default.Begin].Text))
        scan(Default, {Call::Use::Used, nullptr, Locals[Index].Id});
  }
  if (Defined.Global)
    initialize(*Defined.Global, {});
  else if (Result.Name == Result.Class)
    initializeParts(Defined.Initializers);
  else
    scan(Defined.Initializers);
  if (HasBody)
    parseBlock(Extent);
  Flow.end(FlowNode::Kind::Return,
           Places.place(Tokens[HasBody ? Extent.End : Defined.NameToken]));
  Flow.finish();
  if (WasTooDeep) {
    // With part of the flow missing, a verdict would be a guess.
    for (uint32_t At = Extent.Begin; At < Extent.End; ++At)
      Context.JudgedLaunches.erase(At);
    if (Result.Where)
      Context.Facts.Gaps.push_back(
          Gap::at(Result.Where,
                  "code is nested more than " + Twine(MaxNesting) + " deep"));
    return;
  }
  if (!HasBody && Result.Calls.empty() && Result.Launches.empty())
    return;
  Context.Facts.Functions.push_back(
      std::make_shared<const Function>(std::move(Result)));
}

bool BodyParser::isTooDeep() {
  WasTooDeep |= Depth > MaxNesting;
  return WasTooDeep;
}

void BodyParser::declareParameters(uint32_t Open) {
  for (Range Parameter : parametersAt(Tokens, Open)) {
    if (std::optional<Declarator> Syntax = parseDeclarator(Tokens, Parameter))
      declare(*Syntax).IsParameter = true;
    else
      ++VariableCount; // So that a parameter's Id is its position.
  }
}

BodyParser::Variable &BodyParser::declare(const Declarator &Syntax) {
  return Locals.emplace_back(Variable{Syntax, VariableCount++});
}

BodyParser::Variable *BodyParser::findLocal(StringRef Name) {
  for (Variable &Local : llvm::reverse(Locals))
    if (Tokens[Local.Syntax.Name].is(Name))
      return &Local;
  return nullptr;
}

const Declarator *BodyParser::findVariable(StringRef Name) {
  if (const Variable *Local = findLocal(Name))
    return &Local->Syntax;
  auto Found = Declared.Variables.find(Name);
  if (Found == Declared.Variables.end())
    return nullptr;
  // A field of this class, else a global, else a field that may be inherited.
  for (StringRef Class : {StringRef(Result.Class), StringRef()})
    for (const DeclaredVariable &Each : Found->second)
      if (Each.Class == Class)
        return &Each.Syntax;
  bool MayBeInherited =
      !Result.Class.empty() && !Declared.Functions.contains(Name);
  return MayBeInherited ? &Found->second.front().Syntax : nullptr;
}

static bool isConstant(const TokenList &Tokens, const Declarator &Syntax) {
  return Tokens.mentions(Syntax.Type, "constexpr") ||
         (Syntax.Type.size() == 1 && Tokens[Syntax.Type.Begin].is("enum"));
}

/// Only a value without names, which would be looked up in the wrong scope.
Range BodyParser::qualifiedValue(StringRef Scope, StringRef Name) const {
  auto Found = Declared.Variables.find(Name);
  if (Found == Declared.Variables.end() || Found->second.size() != 1 ||
      Declared.TemplateParameters.contains(Scope))
    return {};
  const auto &[Syntax, Class] = Found->second.front();
  bool IsInScope =
      Class.empty() ? Declared.Namespaces.contains(Scope) : Class == Scope;
  bool IsLiteral = evaluateConstant(Tokens, Syntax.Initializer).has_value();
  return IsInScope && IsLiteral &&
                 (isConstant(Tokens, Syntax) ||
                  Tokens.mentions(Syntax.Type, "const"))
             ? Syntax.Initializer
             : Range();
}

Range BodyParser::constantValue(StringRef Name) {
  if (auto [Scope, Member] = Name.split("::"); !Member.empty())
    return qualifiedValue(Scope, Member);
  const Declarator *Syntax = findVariable(Name);
  const Variable *Local = findLocal(Name);
  if (!Syntax || Syntax->IsArray || (Local && Local->IsParameter))
    return {};
  auto Has = [&](StringRef Word) {
    return Tokens.find(Syntax->Type, Word) != Syntax->Type.End;
  };
  if (Has("*") || Has("&"))
    return {};
  if (isConstant(Tokens, *Syntax) ||
      (Has("const") && (Local || Result.Class.empty())))
    return Syntax->Initializer;
  if (!Local)
    return {};
  for (uint32_t At = Syntax->Name + 1; At < Extent.End; ++At)
    if (Tokens[At].is(Name) && mayBeWritten(Tokens, At))
      return {};
  return Syntax->Initializer;
}

/// Adds the project's classes that \p Type mentions, so that `T`, `T *` and
/// `vector<unique_ptr<T>>` all give T. Returns whether the type is known.
bool BodyParser::collectClasses(Range Type, std::vector<std::string> &Classes,
                                unsigned AliasDepth) const {
  bool IsKnown = true;
  for (uint32_t At = Type.Begin; At < Type.End; ++At) {
    StringRef Word = Tokens[At].Text;
    if (!Tokens[At].isWord())
      continue;
    if (Declared.Classes.contains(Word))
      Classes.push_back(Word.str());
    else if (auto Alias = Declared.Aliases.find(Word);
             Alias != Declared.Aliases.end() && AliasDepth < MaxAliasDepth)
      IsKnown &= collectClasses(Alias->second.Type, Classes, AliasDepth + 1);
    else if (Word == "auto" || Word == "decltype" ||
             Declared.TemplateParameters.contains(Word))
      IsKnown = false;
  }
  return IsKnown || !Classes.empty();
}

bool BodyParser::classesOf(const Declarator &Syntax,
                           std::vector<std::string> &Classes) const {
  if (collectClasses(Syntax.Type, Classes))
    return true;
  // `auto p = make_unique<T>()`
  Range Maker{Syntax.Initializer.Begin, Tokens.find(Syntax.Initializer, "(")};
  collectClasses(Maker, Classes);
  return !Classes.empty();
}

/// The `(` of the parameters if the variable is a pointer to a function, or
/// NoIndex.
uint32_t BodyParser::parametersOf(const Declarator &Syntax) const {
  const Declarator *Current = &Syntax;
  for (unsigned Level = 0; Current && Level < MaxAliasDepth; ++Level) {
    if (Current->Parameters != NoIndex)
      return Current->Parameters;
    Range Type = std::exchange(Current, nullptr)->Type;
    for (uint32_t At = Type.Begin; At < Type.End && !Current; ++At) {
      // `std::function<void(int)>`
      if (Tokens.opens(At, "(") &&
          Tokens[Tokens.skip(At)].Text.starts_with(">"))
        return At;
      auto Alias = Declared.Aliases.find(Tokens[At].Text);
      if (Alias != Declared.Aliases.end())
        Current = &Alias->second;
    }
  }
  return NoIndex;
}

/// Reads what gives a variable its first value, which may be a constructor.
void BodyParser::initialize(const Declarator &Syntax, Destination To) {
  Range Value = Syntax.Initializer;
  StringRef Class = Declared.classOfObject(Tokens, Syntax);
  if (Class.empty() || (!Value.empty() && !Syntax.hasArguments()))
    return scan(Value, To);
  Call Construction = callOf(Syntax.Name);
  Construction.Name = Class;
  scanCall(std::move(Construction), Value.empty() ? NoIndex : Value.Begin, {},
           {});
}

/// A constructor runs those of its bases and members, listed or not.
void BodyParser::initializeParts(Range Initializers) {
  SmallVector<Declarator, 1> Parts;
  if (!Tokens[Initializers.Begin].is(Result.Class) || Initializers.empty())
    Parts = Declared.ConstructedParts.lookup(Result.Class);
  for (Range Listed : Tokens.splitAtCommas(Initializers)) {
    uint32_t Open = Tokens[Listed.End - 1].Partner;
    uint32_t Name = readName(Listed).Last;
    auto *Part = llvm::find_if(Parts, [&](const Declarator &Each) {
      return Tokens[Each.Name].is(Tokens[Name].Text);
    });
    if (Part != Parts.end() && Open == Name + 1)
      initialize({Name, Part->Type, {Open, Listed.End}}, {});
    else
      scan(Listed);
    if (Part != Parts.end())
      Parts.erase(Part);
  }
  for (const Declarator &Part : Parts)
    initialize(Part, {});
}

void BodyParser::destroyLocals(size_t Keep) {
  for (const Variable &Local :
       llvm::reverse(ArrayRef(Locals).drop_front(Keep))) {
    StringRef Class = Declared.classOfObject(Tokens, Local.Syntax);
    if (Local.IsParameter || !Declared.ClassesWithDestructor.contains(Class))
      continue;
    Call Made = callOf(Local.Syntax.Name);
    Made.Name = "~" + Class.str();
    addCall(std::move(Made), {Call::Use::Dropped});
  }
}

/// Reads a lambda as if it ran where it is written, which is what dispatch
/// macros and algorithms do with theirs.
void BodyParser::inlineLambda(const Lambda &Found) {
  if (Found.IsDeviceCode && !hasLaunch(Tokens, Tokens.inside(Found.Body)))
    return;
  FlowBuilder::Frontier Before = Flow.frontier(), Returns;
  llvm::SaveAndRestore InLambda(LambdaReturns, &Returns);
  llvm::SaveAndRestore NoLoops(Breakables, std::vector<Breakable>());
  size_t Outer = Locals.size();
  if (Found.Parameters != NoIndex)
    declareParameters(Found.Parameters);
  parseBlock(Tokens.inside(Found.Body));
  Locals.resize(Outer);
  Flow.merge(Returns);
  // A lambda that always fails is a handler, which need not run.
  if (!Flow.isReachable())
    Flow.merge(Before);
}

std::string BodyParser::defineLambda(const Lambda &Found, uint32_t NameToken) {
  Function Head;
  Head.Scope = Result.Scope;
  Head.Class = Result.Class;
  Head.IsLocal = Head.IsDiscardable = true;
  Head.IsDeviceCode = Found.IsDeviceCode || Result.IsDeviceCode;
  BodyParser Inner(Context, std::move(Head), NameToken);
  // Other functions may have a lambda of the same name.
  std::string Name = Tokens[NameToken].Text.str() + "@" +
                     std::to_string(Inner.Result.Where.Begin);
  Inner.Result.Name = Name;
  Inner.Depth = Depth;
  Inner.Locals = Locals;
  for (Variable &Captured : Inner.Locals) {
    Flow.read(Captured.Id);
    Captured.Id = NoIndex;
    Captured.IsParameter = true;
  }
  Result.IgnoredParameters = 0;
  Inner.parseFunction({{}, NameToken, Found.Parameters, {}, Found.Body});
  return Name;
}

} // namespace cudalint
