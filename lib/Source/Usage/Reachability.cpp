#include "Usage/Reachability.h"

namespace cudalint {

/// Of the operators and the variables in a test.
static constexpr unsigned MaxTestDepth = 6;

namespace {

class Walker {
public:
  using Visitor = function_ref<void(const Definition &, uint32_t)>;

  Walker(const Code &In, Visitor Visit)
      : In(In), Tokens(In.Tokens), Visit(Visit) {}

  void run() {
    for (const Definition &Each : In.Declared.Definitions) {
      if (Each.Body == NoIndex)
        continue;
      if (Each.Head.IsDeviceCode ? isEmittedKernel(Each)
                                 : !Each.Head.IsDiscardable)
        reach(Each, Each.Head.IsDeviceCode);
    }
    while (!Pending.empty()) {
      auto [Function, IsOnDevice] = Pending.pop_back_val();
      walk(*Function, IsOnDevice);
    }
  }

  bool hasReachedDevice() const {
    return llvm::is_contained(llvm::make_second_range(Reached), true);
  }

private:
  bool isKernel(const Definition &Function) const {
    return In.hasSpecifier(Function, "__global__");
  }

  bool isEmittedKernel(const Definition &Function) const {
    if (!isKernel(Function) || !Function.Head.IsDiscardable)
      return isKernel(Function);
    // One with internal linkage needs no more than a use.
    return !In.hasSpecifier(Function, "template") &&
           Tokens.mentions({Function.Body, Tokens.size()}, Function.Head.Name);
  }

  void reach(const Definition &Function, bool IsOnDevice) {
    if (Reached.insert({&Function, IsOnDevice}).second)
      Pending.emplace_back(&Function, IsOnDevice);
  }

  /// Whether a word in \p Value is sure to be known only when the kernel runs.
  /// An inlined function's parameter may be a constant, and so may a call.
  bool varies(const Definition &Function, Range Value, unsigned Depth) const {
    for (uint32_t At = Value.Begin; At < Value.End; ++At) {
      if (!Tokens[At].isWord() || In.isMember(At))
        continue;
      if (Tokens[At].isAny({"threadIdx", "blockIdx", "blockDim", "gridDim"}))
        return true;
      uint32_t Open = Tokens.skipTemplateArguments(At + 1, false);
      Open = Open < Value.End ? Open : At + 1;
      if (Tokens.opens(Open, "(")) {
        At = Tokens[Open].Partner;
        continue;
      }
      std::optional<Declarator> Local = In.localDeclarationOf(At);
      bool HasMethod = In.isMember(At + 2) && Tokens[At + 3].is("(");
      if (!Local || HasMethod || In.hasType(*Local, {"constexpr"}))
        continue;
      bool IsParameter = Local->Name < Function.Body;
      if (IsParameter ? isKernel(Function) || Tokens[At + 1].is("[")
                      : !mayBeFolded(Function, Local->Initializer, Depth + 1))
        return true;
    }
    return false;
  }

  /// Whether the compiler may be able to decide the test.
  bool mayBeFolded(const Definition &Function, Range Test,
                   unsigned Depth = 0) const {
    Test = Tokens.stripParentheses(Test);
    if (Depth > MaxTestDepth || Tokens.mentions(Test, "?"))
      return true;
    for (StringRef Operator : {"&&", "||"})
      if (uint32_t At = Tokens.find(Test, Operator); At != Test.End)
        return mayBeFolded(Function, {Test.Begin, At}, Depth + 1) ||
               mayBeFolded(Function, {At + 1, Test.End}, Depth + 1);
    return Tokens.mentions(Test, "&&") || Tokens.mentions(Test, "||") ||
           !varies(Function, Test, Depth);
  }

  /// The index after what starts at \p At, if that may get no code.
  uint32_t skipUncertain(const Definition &Function, uint32_t At,
                         bool IsOnDevice) const {
    if (std::optional<IfStatement> If = In.ifAt(At)) {
      // A host function instantiates the kernels of both sides of a plain `if`.
      if (Tokens[At + 1].is("constexpr") ||
          (IsOnDevice && mayBeFolded(Function, If->Test)))
        return If->End;
    } else if (IsOnDevice && Tokens[At].is("switch")) {
      if (mayBeFolded(Function, {At + 1, Tokens.skip(At + 1)}))
        return In.skipStatement(At);
    } else if (IsOnDevice && looksLikeMacro(Tokens[At].Text) &&
               Tokens.opens(At + 1, "(")) {
      return Tokens.skip(At + 1);
    }
    return NoIndex;
  }

  /// The class whose method is named at \p At, as far as that is written.
  StringRef classOfCall(const Definition &Caller, uint32_t At) const {
    if (Tokens[At - 1].is("::"))
      return Tokens[At - 2].Text;
    if (!In.isMember(At) || Tokens[At - 2].is("this"))
      return Caller.Head.Class;
    std::optional<Declarator> Object = In.declarationOf(At - 2);
    return Object ? In.Declared.classOfObject(Tokens, *Object) : "";
  }

  /// The class of the local object that is called at \p At, if it is one.
  StringRef classOfFunctor(uint32_t At) const {
    if (!Tokens[At + 1].is("(") || isSyntaxKeyword(Tokens[At].Text) ||
        In.Declared.Functions.contains(Tokens[At].Text))
      return {};
    std::optional<Declarator> Object = In.localDeclarationOf(At);
    return Object && Object->Name != At
               ? In.Declared.classOfObject(Tokens, *Object)
               : "";
  }

  /// Whether the call whose name is at \p At has as many arguments as
  /// \p Callee can take.
  bool fitsArguments(const Definition &Callee, uint32_t At) const {
    uint32_t Open = Tokens.skipTemplateArguments(At + 1);
    Open = Open == NoIndex ? At + 1 : Open;
    if (Tokens[Open].Type == Token::Kind::LaunchOpen)
      Open = Tokens.skip(Open);
    if (!Tokens.opens(Open, "(") ||
        Tokens.mentions(Tokens.inside(Open), "...") ||
        Tokens.mentions(Tokens.inside(Callee.Parameters), "..."))
      return true;
    SmallVector<Range> Parameters = parametersAt(Tokens, Callee.Parameters);
    size_t Count = In.argumentsOf(Open - 1).size();
    return Count == Parameters.size() ||
           (Count < Parameters.size() &&
            Tokens.mentions(Parameters[Count], "="));
  }

  /// Null unless just one definition can be meant.
  const Definition *calleeAt(const Definition &Caller, uint32_t At) const {
    StringRef Functor = classOfFunctor(At);
    auto Known = In.Declared.Functions.find(Functor.empty() ? Tokens[At].Text
                                                            : "operator");
    if (Known == In.Declared.Functions.end())
      return nullptr;
    StringRef Class = Functor.empty() ? classOfCall(Caller, At) : Functor;
    const Definition *Found = nullptr;
    for (uint32_t Index : Known->second.Definitions) {
      const Definition &Each = In.Declared.Definitions[Index];
      if ((!Functor.empty() && Each.Head.Name != "operator()") ||
          (Each.Head.Class.empty() ? In.isMember(At)
                                   : Each.Head.Class != Class) ||
          (Known->second.Definitions.size() > 1 && !fitsArguments(Each, At)))
        continue;
      if (std::exchange(Found, &Each))
        return nullptr;
    }
    return Found;
  }

  void followCall(const Definition &Caller, uint32_t At, bool IsOnDevice) {
    if (Tokens[At + 1].isAny({"(", "<", "<<"}))
      if (const Definition *Callee = calleeAt(Caller, At))
        reach(*Callee, IsOnDevice || Callee->Head.IsDeviceCode);
  }

  void walk(const Definition &Function, bool IsOnDevice) {
    Range Head = In.headOf(Function.NameToken);
    if (uint32_t At = Tokens.find(Head, "__cluster_dims__"); At != Head.End)
      Visit(Function, At);
    Range Body = Tokens.inside(Function.Body);
    for (uint32_t At = Body.Begin; At < Body.End; ++At) {
      if (!Tokens[At].isWord())
        continue;
      if (uint32_t After = skipUncertain(Function, At, IsOnDevice);
          After != NoIndex) {
        At = After - 1;
        continue;
      }
      followCall(Function, At, IsOnDevice);
      if (IsOnDevice)
        Visit(Function, At);
    }
  }

  const Code &In;
  const TokenList &Tokens;
  Visitor Visit;
  llvm::DenseSet<std::pair<const Definition *, unsigned>> Reached;
  SmallVector<std::pair<const Definition *, bool>> Pending;
};

} // namespace

void forEachCompiledDeviceWord(
    const Code &Device,
    function_ref<void(const Definition &, uint32_t)> Visit) {
  Walker(Device, Visit).run();
}

bool compilesDeviceCode(const Code &In) {
  auto Ignore = [](const Definition &, uint32_t) {};
  Walker Search(In, Ignore);
  Search.run();
  return Search.hasReachedDevice();
}

} // namespace cudalint
