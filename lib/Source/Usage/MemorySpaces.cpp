// Pointers into one memory, used as if they were in the other.

#include "Usage/Finders.h"
#include "Usage/PointerOrigins.h"

namespace cudalint {
namespace {

class SpaceChecker {
public:
  SpaceChecker(const Code &In, Usage &Uses)
      : In(In), Tokens(In.Tokens), Origins(In), Uses(Uses) {}

  void check(Range Body) {
    for (uint32_t At = Body.Begin; At < Body.End; ++At) {
      const Token &Tok = Tokens[At];
      if (Tok.Type == Token::Kind::LaunchClose)
        checkKernelArguments(At);
      else if (!Tok.isWord() || !Tok.Text.starts_with("cudaM"))
        continue;
      else if (Tok.isAny({"cudaMemcpy", "cudaMemcpyAsync", "cudaMemcpy2D",
                          "cudaMemcpy2DAsync"}))
        checkCopy(At);
      else if (isDeviceAllocator(Tok))
        checkHostAccesses(At);
    }
  }

private:
  SpaceMismatch &add(SpaceMismatch::Kind Type, Range Pointer, Origin From) {
    Range Path = Origins.variableIn(Pointer);
    if (Path.empty())
      Path = {In.stripCasts(Pointer).Begin, In.stripCasts(Pointer).Begin + 1};
    std::string Name;
    for (uint32_t At = Path.Begin; At < Path.End; ++At)
      Name += Tokens[At].Text;
    return Uses.Mismatches.emplace_back(Type, In.place(Path.End - 1), Name,
                                        From.IsOnDevice, In.place(From.Token));
  }

  void checkCopy(uint32_t Call) {
    SmallVector<Range> Arguments = In.argumentsOf(Call);
    // Without the pitches and the height, a 2D copy has the same arguments.
    if (Tokens[Call].Text.contains("2D") && Arguments.size() >= 7)
      Arguments = {Arguments[0], Arguments[2], Arguments[4], Arguments[6]};
    if (Arguments.size() < 4)
      return;
    Arguments[3].Begin += Tokens[Arguments[3].Begin].is("cudaMemcpyKind") * 2;
    if (Arguments[3].size() != 1)
      return;
    StringRef Direction = Tokens[Arguments[3].Begin].Text;
    if (!Direction.consume_front("cudaMemcpy") || !Direction.contains("To"))
      return;
    auto [From, To] = Direction.split("To");
    std::optional<Origin> Target = Origins.of(Arguments[0]),
                          Source = Origins.of(Arguments[1]);
    auto NameOf = [](Origin End) { return End.IsOnDevice ? "Device" : "Host"; };
    bool IsTargetWrong = Target && To != NameOf(*Target);
    if (!IsTargetWrong && (!Source || From == NameOf(*Source)))
      return;
    SpaceMismatch &Found =
        add(SpaceMismatch::Kind::Copy, Arguments[IsTargetWrong ? 0 : 1],
            IsTargetWrong ? *Target : *Source);
    Found.Direction = In.place(Arguments[3].Begin);
    if (Target && Source)
      Found.RightDirection =
          std::string("cudaMemcpy") + NameOf(*Source) + "To" + NameOf(*Target);
  }

  void checkKernelArguments(uint32_t Chevrons) {
    for (Range Argument : In.argumentsOf(Chevrons))
      if (std::optional<Origin> From = Origins.of(Argument);
          From && !From->IsOnDevice)
        add(SpaceMismatch::Kind::KernelArgument, Argument, *From);
  }

  bool isDereferenced(uint32_t At) const {
    if (Tokens[At - 1].isAny({"(", ","}) && Tokens[At + 1].isAny({",", "+"}))
      return Tokens[In.openingAround(At) - 1].isAny(
          {"memcpy", "memmove", "memset", "memcmp", "fread", "fwrite"});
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

  /// Only of a local pointer: a method that uses a field may run on the GPU.
  void checkHostAccesses(uint32_t Allocation) {
    SmallVector<Range> Arguments = In.argumentsOf(Allocation);
    Range Name = Arguments.empty() ? Range() : Origins.variableIn(Arguments[0]);
    std::optional<Declarator> Local =
        Name.size() == 1 ? In.localDeclarationOf(Name.Begin) : std::nullopt;
    std::optional<Origin> From = Local ? Origins.of(Name) : std::nullopt;
    if (!From || From->Token != Allocation)
      return;
    for (uint32_t At : In.usesOf(*Local))
      if (At > Name.Begin && isDereferenced(At) &&
          !In.isInLambda(At, Local->Name) &&
          In.localDeclarationOf(At).value_or(Declarator()).Name == Local->Name)
        add(SpaceMismatch::Kind::HostAccess, {At, At + 1}, *From);
  }

  const Code &In;
  const TokenList &Tokens;
  PointerOrigins Origins;
  Usage &Uses;
};

} // namespace

void findSpaceMismatches(const Code &Host, Usage &Uses) {
  SpaceChecker Checker(Host, Uses);
  for (const Definition &Function : Host.Declared.Definitions)
    if (Function.Body != NoIndex && !Function.Head.IsDeviceCode)
      Checker.check(Host.Tokens.inside(Function.Body));
}

} // namespace cudalint
