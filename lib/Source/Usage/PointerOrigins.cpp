#include "Usage/PointerOrigins.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint {

/// Of variables and functions that hand a pointer on.
static constexpr unsigned MaxHandovers = 8;

/// All that a pointer may be given. It has an origin if they agree.
class PointerOrigins::Values {
public:
  explicit Values(PointerOrigins &Origins) : Origins(Origins) {}

  void add(std::optional<Origin> Next) {
    IsUnknown |= !Next || (First && First->IsOnDevice != Next->IsOnDevice);
    First = First ? First : Next;
  }
  void add(Range Value) {
    const TokenList &Tokens = Origins.Tokens;
    if (Tokens.opens(Value.Begin, "{") && Tokens.skip(Value.Begin) == Value.End)
      Value = Tokens.inside(Value.Begin);
    Value = Origins.In.stripCasts(Value);
    bool IsNull = Value.size() == 1 &&
                  Tokens[Value.Begin].isAny({"0", "NULL", "nullptr"});
    if (!IsUnknown && !Value.empty() && !IsNull)
      add(Origins.ofExpression(Value));
  }
  void addUnknown() { IsUnknown = true; }
  std::optional<Origin> origin() const {
    return IsUnknown ? std::nullopt : First;
  }

private:
  PointerOrigins &Origins;
  std::optional<Origin> First;
  bool IsUnknown = false;
};

std::optional<Origin> PointerOrigins::of(Range Expression) {
  std::optional<Origin> Found = ofExpression(Expression);
  if (!Found || Found->IsOnDevice)
    return Found;
  if (!RegistersMemory)
    RegistersMemory = Tokens.mentions({0, Tokens.size()}, "cudaHostRegister") ||
                      Tokens.mentions({0, Tokens.size()}, "cuMemHostRegister");
  return *RegistersMemory ? std::nullopt : Found;
}

/// The names that are joined by `.` and `->` from \p At on, but for a method's.
Range PointerOrigins::pathAt(uint32_t At) const {
  if (Tokens[At].is("this") && Tokens[At + 1].is("->"))
    At += 2;
  if (!Tokens[At].isWord() || Tokens[At + 1].isAny({"(", "::"}))
    return {};
  uint32_t End = At + 1;
  while (Tokens[End].isAny({".", "->"}) && Tokens[End + 1].isWord() &&
         !Tokens[End + 2].is("("))
    End += 2;
  return {At, End};
}

Range PointerOrigins::variableIn(Range Expression) const {
  Expression = In.stripCasts(Expression);
  return pathAt(Expression.Begin + Tokens[Expression.Begin].is("&"));
}

std::optional<Origin> PointerOrigins::ofExpression(Range Expression) {
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  Expression = In.stripCasts(Expression);
  if (Depth > MaxHandovers || Expression.empty() ||
      Tokens.find(Expression, "?") != Expression.End)
    return std::nullopt;
  auto IsAllBefore = [&](uint32_t At) {
    return At == Expression.End || Tokens[At].is("+");
  };

  uint32_t At = Expression.Begin + (Tokens[Expression.Begin].is("std") ? 2 : 0);
  // A class of the project may have its own `operator new`.
  if (Tokens[At].is("new"))
    return Tokens[At + 1].is("(") || In.declares(Tokens[At + 1].Text)
               ? std::nullopt
               : std::optional(Origin{false, At});
  if (Tokens.opens(At + 1, "(") && IsAllBefore(Tokens.skip(At + 1))) {
    if (Tokens[At].isAny({"malloc", "calloc"}))
      return Origin{false, At};
    const Definition *Callee = In.onlyDefinitionOf(Tokens[At].Text);
    return Callee ? ofResult(*Callee) : std::nullopt;
  }

  Range Path = variableIn(Expression);
  if (Path.empty())
    return std::nullopt;
  if (Tokens[At].is("&")) {
    if (Path.End == Expression.End)
      return ofStorage(Path);
    if (!Tokens.opens(Path.End, "[") || Tokens.skip(Path.End) != Expression.End)
      return std::nullopt;
    std::optional<Origin> Vector = ofVector(Path);
    return Vector ? Vector : ofElements(Path);
  }
  if (Tokens[Path.End].is(".") && Tokens[Path.End + 1].is("data"))
    return IsAllBefore(Path.End + 4) ? ofVector(Path) : std::nullopt;
  return IsAllBefore(Path.End) ? ofElements(Path) : std::nullopt;
}

/// Of the bytes of a local variable, or of a global array.
std::optional<Origin> PointerOrigins::ofStorage(Range Path) const {
  std::optional<Declarator> Variable = In.declarationOf(Path.Begin);
  const Definition *Function = In.functionAt(Path.Begin);
  if (!Variable || !Function || Path.size() != 1 ||
      Tokens[Variable->Name - 1].isAny({"&", "&&"}) ||
      In.hasType(*Variable, {"extern", "__device__", "__shared__",
                             "__managed__", "__constant__"}))
    return std::nullopt;
  bool IsOnHost = !Variable->IsArray || Variable->Name > Function->Body;
  if (!In.localDeclarationOf(Path.Begin)) {
    // A field is wherever its object is, and a macro may name a memory.
    IsOnHost = Variable->IsArray;
    for (uint32_t At = Variable->Type.Begin; At < Variable->Type.End; ++At)
      IsOnHost &= !looksLikeMacro(Tokens[At].Text);
    IsOnHost &= llvm::all_of(
        In.Declared.Variables.at(Tokens[Path.Begin].Text),
        [](const DeclaredVariable &Each) { return Each.Class.empty(); });
  }
  return IsOnHost ? std::optional(Origin{false, Variable->Name}) : std::nullopt;
}

/// A vector with an allocator of its own may hold any memory.
std::optional<Origin> PointerOrigins::ofVector(Range Path) const {
  std::optional<Declarator> Variable = In.declarationOf(Path.End - 1);
  if (!Variable || Variable->IsArray || In.declares("vector") ||
      Tokens[Variable->Name - 1].is("*") ||
      !Tokens[Tokens.find(Variable->Type, "<") - 1].is("vector") ||
      Tokens.mentions(Variable->Type, ","))
    return std::nullopt;
  return Origin{false, Variable->Name};
}

/// Of what a pointer points to, or an array holds.
std::optional<Origin> PointerOrigins::ofElements(Range Path) {
  if (Path.size() > 1)
    return ofField(Path);
  std::optional<Declarator> Variable = In.declarationOf(Path.Begin);
  if (Variable && Variable->IsArray)
    return ofStorage(Path);
  if (!Variable || !Tokens[Variable->Name - 1].is("*") ||
      In.hasType(*Variable, {"extern"}))
    return std::nullopt;
  return ofVariable(Path.Begin, *Variable);
}

std::optional<Origin> PointerOrigins::ofVariable(uint32_t Use,
                                                 const Declarator &Pointer) {
  const Definition *Function = In.functionAt(Use);
  if (!Function)
    return std::nullopt;
  bool IsParameter =
      Function->Parameters < Pointer.Name && Pointer.Name < Function->Body;
  // Another parameter may say which memory this one is in.
  if (IsParameter && (In.isInBranchWithout(Use, NoIndex) ||
                      Tokens.mentions({Function->Body, Use}, "return")))
    return std::nullopt;
  if (auto [Known, IsNew] = OfVariable.try_emplace(Pointer.Name); !IsNew)
    return Known->second;

  Values Found(*this);
  if (IsParameter)
    addArguments(*Function, Pointer, Found);
  else if (In.functionAt(Pointer.Name) && Pointer.Initializer.empty() &&
           Tokens[In.openingAround(Pointer.Name)].is("("))
    Found.addUnknown(); // A lambda's parameter.
  Found.add(Pointer.Initializer);
  if (IsParameter || In.functionAt(Pointer.Name))
    for (uint32_t At : In.usesOf(Pointer))
      addUse({At, At + 1}, Found);
  else
    addWrites(Pointer, Found);
  return OfVariable[Pointer.Name] = Found.origin();
}

/// For a global or a field: of any object, and anywhere in the unit.
void PointerOrigins::addWrites(const Declarator &Pointer, Values &Found) {
  for (uint32_t At = 0; At < Tokens.size(); ++At) {
    if (At == Pointer.Name || !Tokens[At].is(Tokens[Pointer.Name].Text))
      continue;
    if (!In.functionAt(At)) {
      if (Tokens[At - 1].isAny({":", ","}) && Tokens.opensGroup(At + 1))
        Found.add(Tokens.inside(At + 1));
    } else if (!In.localDeclarationOf(At)) {
      uint32_t Begin = At;
      while (In.isMember(Begin) && Tokens[Begin - 2].isWord())
        Begin -= 2;
      addUse({Begin, At + 1}, Found);
    }
  }
}

void PointerOrigins::addArguments(const Definition &Function,
                                  const Declarator &Parameter, Values &Found) {
  if (In.onlyDefinitionOf(Function.Head.Name) != &Function)
    return Found.addUnknown();
  size_t Position = In.positionOf(Parameter, Function);
  bool IsCalled = false;
  for (uint32_t Call : In.callsOf(Function)) {
    SmallVector<Range> Arguments = In.argumentsOf(Call);
    if (Position < Arguments.size())
      Found.add(Arguments[Position]);
    IsCalled = true;
  }
  if (!IsCalled)
    Found.addUnknown();
}

/// Another object's field of the same name may be in the other memory, so this
/// goes by what the function itself has just given to the same path.
std::optional<Origin> PointerOrigins::ofField(Range Path) {
  const Definition *Function = In.functionAt(Path.Begin);
  if (!Function)
    return std::nullopt;
  for (uint32_t At = Path.Begin - 1; At > Function->Body; --At) {
    if (!Tokens[At].is(Tokens[Path.Begin].Text) || In.isMember(At))
      continue;
    Range Other = pathAt(At);
    if (Other.size() > Path.size() ||
        Tokens.hash(Other) !=
            Tokens.hash({Path.Begin, Path.Begin + Other.size()}))
      continue;
    // Whoever gets the whole object may change the field.
    if (Other.size() < Path.size())
      return std::nullopt;
    if (!Tokens[Other.End].is("=") && !Tokens[At - 1].is("&") &&
        !mayBeTakenByReference(Other))
      continue;
    Values Found(*this);
    addUse(Other, Found);
    return In.isInBranchWithout(At, Path.Begin) ? std::nullopt : Found.origin();
  }
  return std::nullopt;
}

std::optional<Origin> PointerOrigins::ofResult(const Definition &Function) {
  Values Found(*this);
  Range Body = Tokens.inside(Function.Body);
  for (uint32_t At = Body.Begin; At < Body.End; ++At)
    if (Tokens[At].is("return"))
      Found.add(Range{At + 1, Tokens.find({At, Body.End}, ";")});
  return Found.origin();
}

/// Adds what this mention of a pointer may give to it.
void PointerOrigins::addUse(Range Path, Values &Found) {
  const Token &Before = Tokens[Path.Begin - 1], &After = Tokens[Path.End];
  if (After.isAny({"[", "->"}) ||
      (Before.is("*") && !Tokens[Path.Begin - 2].isWord()))
    return;
  if (After.is("=")) {
    uint32_t End = Path.End;
    while (End < Tokens.size() && !Tokens[End].isAny({";", ",", ")", "}"}))
      End = Tokens.skip(End);
    return Found.add(Range{Path.End + 1, End});
  }
  if (Before.is("&")) {
    uint32_t Open = In.openingAround(Path.Begin);
    while (Tokens[Open].is("(") && !Tokens[Open - 1].isWord())
      Open = In.openingAround(Open);
    return isDeviceAllocator(Tokens[Open - 1])
               ? Found.add(Origin{true, Open - 1})
               : Found.addUnknown();
  }
  if (mayBeTakenByReference(Path))
    Found.addUnknown();
}

bool PointerOrigins::mayBeTakenByReference(Range Path) const {
  const Token &Before = Tokens[Path.Begin - 1];
  if (Before.is("="))
    return Tokens[Path.Begin - 3].is("&");
  if (!Before.isAny({"(", ","}) || !Tokens[Path.End].isAny({")", ","}))
    return false;
  uint32_t Open = In.openingAround(Path.Begin);
  StringRef Callee = Tokens[Open - 1].Text;
  auto Known = In.Declared.Functions.find(Callee);
  if (Known == In.Declared.Functions.end() ||
      !Tokens.opens(Known->second.Position + 1, "("))
    return Callee.contains("swap") || Callee == "exchange" || Callee == "tie";
  size_t Position = Tokens.splitAtCommas({Open + 1, Path.End}).size() - 1;
  return StringRef(shapeAt(Tokens, Known->second.Position + 1))
      .substr(Position)
      .starts_with("r");
}

} // namespace cudalint
