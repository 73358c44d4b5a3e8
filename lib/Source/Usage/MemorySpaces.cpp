// Local pointers with one origin, used as if they had the other.

#include "Usage/Finders.h"
#include "llvm/ADT/Sequence.h"

namespace cudalint {
namespace {

struct Origin {
  bool IsOnDevice = false;
  /// The allocation, or the name of an array.
  uint32_t Token = 0;
};

class SpaceChecker {
public:
  SpaceChecker(const Code &In, const Definition &Function, Usage &Uses)
      : In(In), Tokens(In.Tokens), Body(Tokens.inside(Function.Body)),
        Uses(Uses) {}

  void run() {
    for (uint32_t At = Body.Begin; At < Body.End; ++At) {
      const Token &Tok = Tokens[At];
      if (Tok.Type == Token::Kind::LaunchClose)
        checkKernelArguments(At);
      else if (!Tok.isWord() || !Tok.Text.starts_with("cudaM"))
        continue;
      else if (Tok.isAny({"cudaMemcpy", "cudaMemcpyAsync"}))
        checkCopy(At);
      else if (isDeviceAllocator(Tok))
        checkHostAccesses(At);
    }
  }

private:
  static bool isDeviceAllocator(const Token &Name) {
    return Name.isAny({"cudaMalloc", "cudaMallocAsync", "cudaMallocPitch"});
  }

  /// The name in the allocator's argument `(void **)&name`, or NoIndex.
  uint32_t allocatedBy(uint32_t Call) const {
    SmallVector<Range> Arguments = In.argumentsOf(Call);
    Range Target = Arguments.empty() ? Range() : In.stripCasts(Arguments[0]);
    return Target.size() == 2 && Tokens[Target.Begin].is("&") ? Target.Begin + 1
                                                              : NoIndex;
  }

  /// Merges in one assignment. Returns false if the origin is then unknown.
  bool assign(Range Value, std::optional<Origin> &Known) const {
    Value = In.stripCasts(Value);
    if (Value.empty() || (Value.size() == 2 && Tokens[Value.Begin].is("{")) ||
        (Value.size() == 1 &&
         Tokens[Value.Begin].isAny({"0", "NULL", "nullptr"})))
      return true;
    uint32_t At = Value.Begin + (Tokens[Value.Begin].is("std") ? 2 : 0);
    bool IsHeap = Tokens[At].isAny({"malloc", "calloc"}) ||
                  (Tokens[At].is("new") && !Tokens[At + 1].is("(") &&
                   !In.declares(Tokens[At + 1].Text));
    return IsHeap && merge({false, At}, Known);
  }

  static bool merge(Origin Next, std::optional<Origin> &Known) {
    if (!Known)
      Known = Next;
    return Known->IsOnDevice == Next.IsOnDevice;
  }

  /// The name of the call that has the token in its arguments, or NoIndex.
  uint32_t enclosingCall(uint32_t At) const {
    while (At < Body.End && !Tokens[At].is(";")) {
      uint32_t Open = Tokens[At].Partner;
      if (Open < At && Tokens[Open - 1].isWord())
        return Open - 1;
      At = Tokens.skip(At);
    }
    return NoIndex;
  }

  bool noteUse(uint32_t At, std::optional<Origin> &Known) const {
    if (Tokens[At + 1].is("=") && !Tokens[At - 1].is("*"))
      return assign({At + 2, Tokens.find({At, Body.End}, ";")}, Known);
    if (Tokens[At + 1].isAny({"[", "->"}))
      return true;
    uint32_t Call = enclosingCall(At);
    if (Tokens[At - 1].is("&"))
      return isDeviceAllocator(Tokens[Call]) && merge({true, Call}, Known);
    // A reference can change it, and registering maps it for the GPU.
    return !(Tokens[At - 1].is("=") && Tokens[At - 3].is("&")) &&
           !Tokens[Call].Text.contains("swap") &&
           !Tokens[Call].Text.contains("Register");
  }

  std::optional<Origin> originOf(uint32_t Use) const {
    std::optional<Declarator> Local = In.localDeclarationOf(Use);
    if (!Local || Tokens.mentions(Local->Type, "extern"))
      return std::nullopt;
    if (isHostObject(*Local, Use))
      return Origin{false, Local->Name};
    return Tokens[Use - 1].is("&") ? std::nullopt : pointeeOf(Use);
  }

  /// The origin of what a local pointer points to.
  std::optional<Origin> pointeeOf(uint32_t Use) const {
    std::optional<Declarator> Local = In.localDeclarationOf(Use);
    if (!Local || Local->Name < Body.Begin || Local->IsArray)
      return std::nullopt;
    std::optional<Origin> Known;
    if (!Tokens[Local->Name - 1].is("*") || !assign(Local->Initializer, Known))
      return std::nullopt;
    for (uint32_t At : In.usesOf(*Local))
      if (!noteUse(At, Known))
        return std::nullopt;
    return Known;
  }

  /// Whether \p Use gives the address of a variable's own storage.
  bool isHostObject(const Declarator &Local, uint32_t Use) const {
    bool IsVector = In.hasType(Local, {"vector"}) && !In.declares("vector") &&
                    Tokens[Use + 1].is(".") && Tokens[Use + 2].is("data");
    bool IsScalar = Tokens[Use - 1].is("&") && !Tokens[Use + 1].is("[") &&
                    !Tokens[Local.Name - 1].isAny({"*", "&", "&&"});
    if (!IsVector && (Local.Name < Body.Begin || (!IsScalar && !Local.IsArray)))
      return false;
    auto Has = [&](StringRef Word) {
      return Tokens.mentions(Local.Type, Word);
    };
    return !Has("__device__") && !Has("__shared__") && !Has("__managed__") &&
           !Has("__constant__") && !Has(",") &&
           !Tokens.mentions(Body, "cudaHostRegister");
  }

  /// The name in `p`, `p + n`, `v.data()` or `&x`, or NoIndex.
  uint32_t pointerIn(Range Argument) const {
    Argument = In.stripCasts(Argument);
    uint32_t At = Argument.Begin;
    if (Argument.size() == 2 && Tokens[At].is("&"))
      return At + 1;
    bool IsPointer = Argument.size() == 1 || Tokens[At + 1].is("+") ||
                     (Tokens[At + 1].is(".") && Tokens[At + 2].is("data"));
    return IsPointer && Tokens[At].isWord() ? At : NoIndex;
  }

  SpaceMismatch &add(SpaceMismatch::Kind Type, uint32_t Name, Origin From) {
    return Uses.Mismatches.emplace_back(Type, In.place(Name),
                                        Tokens[Name].Text.str(),
                                        From.IsOnDevice, In.place(From.Token));
  }

  void checkCopy(uint32_t Call) {
    SmallVector<Range> Arguments = In.argumentsOf(Call);
    if (Arguments.size() < 4 || Arguments[3].size() != 1)
      return;
    StringRef Direction = Tokens[Arguments[3].Begin].Text;
    if (!Direction.consume_front("cudaMemcpy") || !Direction.contains("To"))
      return;
    auto [From, To] = Direction.split("To");
    uint32_t Target = pointerIn(Arguments[0]), Source = pointerIn(Arguments[1]);
    std::optional<Origin> OfTarget = originOf(Target),
                          OfSource = originOf(Source);
    auto NameOf = [](Origin End) { return End.IsOnDevice ? "Device" : "Host"; };
    bool IsTargetWrong = OfTarget && To != NameOf(*OfTarget);
    if (!IsTargetWrong && (!OfSource || From == NameOf(*OfSource)))
      return;
    SpaceMismatch &Found =
        add(SpaceMismatch::Kind::Copy, IsTargetWrong ? Target : Source,
            IsTargetWrong ? *OfTarget : *OfSource);
    Found.Direction = In.place(Arguments[3].Begin);
    if (OfTarget && OfSource)
      Found.RightDirection = std::string("cudaMemcpy") + NameOf(*OfSource) +
                             "To" + NameOf(*OfTarget);
  }

  void checkKernelArguments(uint32_t Chevrons) {
    for (Range Argument : In.argumentsOf(Chevrons)) {
      uint32_t Name = pointerIn(Argument);
      if (std::optional<Origin> From = originOf(Name);
          From && !From->IsOnDevice)
        add(SpaceMismatch::Kind::KernelArgument, Name, *From);
    }
  }

  bool isDereferenced(uint32_t At) const {
    bool IsStar = Tokens[At - 1].is("*") && !Tokens[At + 1].is("[");
    uint32_t Before = At - 1 - IsStar;
    if (IsStar && (Tokens[Before].isWord() || Tokens[Before].isAny({"*", ")"})))
      return Tokens[Before].is("return");
    // A member or a row may be an array, which stands for its address.
    if (!IsStar && (!Tokens.opens(At + 1, "[") ||
                    Tokens[Tokens.skip(At + 1)].isAny({".", "["})))
      return false;
    while (Tokens[Before].is("("))
      --Before;
    return !Tokens[Before].isAny({"&", "sizeof", "decltype", "typeof"});
  }

  bool isInLambda(uint32_t Use, uint32_t Since) const {
    return llvm::any_of(llvm::seq(Since, Use), [&](uint32_t At) {
      uint32_t After = In.skipLambda(At);
      return After != NoIndex && After > Use;
    });
  }

  void checkHostAccesses(uint32_t Allocation) {
    uint32_t Name = allocatedBy(Allocation);
    std::optional<Origin> From = pointeeOf(Name);
    if (!From || From->Token != Allocation)
      return;
    Declarator Local = *In.localDeclarationOf(Name);
    for (uint32_t At : In.usesOf(Local))
      if (At > Name && isDereferenced(At) && !isInLambda(At, Local.Name) &&
          In.localDeclarationOf(At).value_or(Declarator()).Name == Local.Name)
        add(SpaceMismatch::Kind::HostAccess, At, *From);
  }

  const Code &In;
  const TokenList &Tokens;
  Range Body;
  Usage &Uses;
};

} // namespace

void findSpaceMismatches(const Code &Host, const Definition &Function,
                         Usage &Uses) {
  SpaceChecker(Host, Function, Uses).run();
}

} // namespace cudalint
