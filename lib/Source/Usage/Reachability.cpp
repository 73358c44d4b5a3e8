#include "Usage/Reachability.h"
#include "Constants.h"

namespace cudalint {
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

private:
  bool isKernel(const Definition &Function) const {
    return Tokens.mentions(In.headOf(Function.NameToken), "__global__");
  }

  bool isEmittedKernel(const Definition &Function) const {
    if (!isKernel(Function) || !Function.Head.IsDiscardable)
      return isKernel(Function);
    // One with internal linkage needs no more than a use.
    return !Tokens.mentions(In.headOf(Function.NameToken), "template") &&
           Tokens.mentions({Function.Body, Tokens.size()}, Function.Head.Name);
  }

  void reach(const Definition &Function, bool IsOnDevice) {
    if (Reached.insert({&Function, IsOnDevice}).second)
      Pending.emplace_back(&Function, IsOnDevice);
  }

  /// Whether the compiler may be able to decide the test.
  bool mayBeFolded(const Definition &Function, Range Test) const {
    bool HasVariable = false;
    for (uint32_t At = Test.Begin; At < Test.End; ++At) {
      if (!Tokens[At].isWord() || In.isMember(At))
        continue;
      if (Tokens[At].isAny({"threadIdx", "blockIdx", "blockDim", "gridDim"})) {
        HasVariable = true;
        continue;
      }
      std::optional<Declarator> Local = In.localDeclarationOf(At);
      if (!Local || Tokens.mentions(Local->Type, "constexpr"))
        return true;
      // An inlined function's parameter may be a constant, like a local.
      bool IsParameter = Local->Name < Function.Body;
      if (IsParameter ? Function.Head.IsDeviceCode && !isKernel(Function)
                      : isConstant(Local->Initializer))
        return true;
      HasVariable = true;
    }
    return !HasVariable;
  }

  bool isConstant(Range Value) const {
    return Tokens.mentions(Value, "::") || Tokens.mentions(Value, "sizeof") ||
           evaluateConstant(Tokens, Value, [](StringRef) { return Range(); });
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
      return In.skipStatement(At);
    } else if (IsOnDevice && isAllCapitals(Tokens[At].Text) &&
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
    auto Known = In.Declared.Functions.find(Tokens[At].Text);
    if (Known == In.Declared.Functions.end())
      return nullptr;
    StringRef Class = classOfCall(Caller, At);
    const Definition *Found = nullptr;
    for (uint32_t Index : Known->second.Definitions) {
      const Definition &Each = In.Declared.Definitions[Index];
      if ((Each.Head.Class.empty() ? In.isMember(At)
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

} // namespace cudalint
