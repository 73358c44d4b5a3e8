#include "Usage/LaunchShapes.h"
#include "BodyParser.h"
#include "Usage/Code.h"

namespace cudalint {

static LaunchShape::Size toSize(std::optional<int64_t> Value) {
  return Value ? LaunchShape::Size(std::max<int64_t>(*Value, 0)) : std::nullopt;
}

/// A `dim3` whose members are each set once, on the way to the launch at
/// \p Use. Empty for any other variable.
static std::vector<LaunchShape::Size>
assignedDimensions(const Code &In, uint32_t Use, ConstantLookup Lookup) {
  const TokenList &Tokens = In.Tokens;
  std::optional<Declarator> Local = In.localDeclarationOf(Use);
  if (!Local || !Tokens[Local->Name - 1].is("dim3"))
    return {};
  std::vector<LaunchShape::Size> Sizes(3);
  std::array<unsigned, 3> TimesSet = {};
  for (uint32_t At : In.usesOf(*Local)) {
    if (!mayBeWritten(Tokens, At))
      continue;
    size_t Axis = StringRef("xyz").find(Tokens[At + 2].Text);
    if (!Tokens[At + 1].is(".") || !Tokens[At + 3].is("=") || Axis > 2)
      return {};
    Sizes[Axis].reset();
    if (++TimesSet[Axis] == 1 && At < Use && !In.isInBranchWithout(At, Use))
      Sizes[Axis] = toSize(evaluateConstant(
          Tokens, {At + 4, Tokens.find({At, Tokens.size()}, ";")}, Lookup));
  }
  return Sizes;
}

static std::vector<LaunchShape::Size>
dimensionsOf(const Code &In, Range Argument, ConstantLookup Lookup) {
  std::vector<LaunchShape::Size> Sizes;
  for (auto Size : evaluateDimensions(In.Tokens, Argument, Lookup))
    Sizes.push_back(toSize(Size));
  bool IsUnknown = Sizes.size() == 1 && !Sizes.front();
  return IsUnknown && Argument.size() == 1
             ? assignedDimensions(In, Argument.Begin, Lookup)
             : Sizes;
}

static bool isDefaultStream(const Code &In, Range Stream,
                            ConstantLookup Lookup) {
  if (Stream.size() == 1)
    if (Range Value = Lookup(In.Tokens[Stream.Begin].Text); !Value.empty())
      Stream = Value;
  Stream = In.Tokens.stripParentheses(Stream);
  if (In.Tokens.mentions(Stream, "getDefaultCUDAStream"))
    return !In.Tokens.mentions(Stream, "?");
  return Stream.size() == 1 &&
         In.Tokens[Stream.Begin].isAny(
             {"0", "NULL", "nullptr", "cudaStreamDefault", "cudaStreamLegacy"});
}

/// The arguments between the chevrons, without what is left of spaced ones.
static SmallVector<Range> configurationAt(const TokenList &Tokens,
                                          uint32_t Open) {
  Range List = Tokens.inside(Open);
  while (!List.empty() && Tokens[List.Begin].Text.empty())
    ++List.Begin;
  while (!List.empty() && Tokens[List.End - 1].Text.empty())
    --List.End;
  return Tokens.splitAtCommas(List);
}

/// A launch under a test of constants may be for other values of them.
static bool isRuledOut(const Code &In, uint32_t Launch, ConstantLookup Lookup) {
  const Definition *Function = In.functionAt(Launch);
  for (uint32_t At = Function ? Function->Body : Launch; At < Launch; ++At) {
    std::optional<IfStatement> If = In.ifAt(At);
    if (If && Launch < If->End && Launch >= If->Then.Begin)
      if (auto Outcome = evaluateConstant(In.Tokens, If->Test, Lookup))
        if ((*Outcome != 0) != (Launch < If->Then.End))
          return true;
  }
  return false;
}

void addLaunchShape(UnitContext &Context, Range Kernel, Span Where,
                    ConstantLookup Lookup) {
  const TokenList &Tokens = Context.Tokens;
  Code In{Tokens, Context.Source, Context.Declared};
  SmallVector<Range> Arguments = configurationAt(Tokens, Kernel.End);
  if (Arguments.size() < 2)
    return;
  LaunchShape Shape{Where, Tokens[Tokens.find(Kernel, "<") - 1].Text.str()};
  if (!isRuledOut(In, Kernel.End, Lookup)) {
    Shape.Grid = dimensionsOf(In, Arguments[0], Lookup);
    Shape.Block = dimensionsOf(In, Arguments[1], Lookup);
    if (Arguments.size() > 2)
      Shape.SharedBytes =
          toSize(evaluateConstant(Tokens, Arguments[2], Lookup));
  }
  Shape.ArgumentCount = Arguments.size();
  Shape.IsOnDefaultStream =
      Arguments.size() < 4 || isDefaultStream(In, Arguments[3], Lookup);
  Shape.LastArgument = In.spellingBeside(Kernel.End, Arguments.back());
  Context.Facts.Uses.Launches.push_back(std::move(Shape));
}

static void addBounds(const Code &In, const Definition &Kernel,
                      LaunchShape &Shape) {
  Range Head = In.headOf(Kernel.NameToken);
  uint32_t Bounds = In.Tokens.find(Head, "__launch_bounds__");
  if (Bounds == Head.End || In.argumentsOf(Bounds).empty())
    return;
  auto Global = [&](StringRef Name) {
    auto Found = In.Declared.Variables.find(Name);
    bool IsTemplateParameter = In.Tokens.mentions({Head.Begin, Bounds}, Name);
    return Found == In.Declared.Variables.end() || Found->second.size() != 1 ||
                   IsTemplateParameter
               ? Range()
               : Found->second.front().Syntax.Initializer;
  };
  Shape.MaxThreads = toSize(
      evaluateConstant(In.Tokens, In.argumentsOf(Bounds).front(), Global));
  Shape.Bounds = In.place(Bounds);
}

static bool isUsedAsPointer(const Code &In, StringRef Kernel) {
  const TokenList &Tokens = In.Tokens;
  for (uint32_t At = 0; At < Tokens.size(); ++At) {
    if (!Tokens[At].is(Kernel))
      continue;
    uint32_t After = Tokens.skipTemplateArguments(At + 1);
    const Token &Next = Tokens[After == NoIndex ? At + 1 : After];
    if (Next.Type != Token::Kind::LaunchOpen && !Next.is("("))
      return true;
  }
  return false;
}

static void findOptIns(const Code &In, Usage &Uses) {
  for (uint32_t At = 0; At < In.Tokens.size(); ++At)
    if (In.Tokens[At].is("cudaFuncSetAttribute") && !In.argumentsOf(At).empty())
      for (Range Kernel = In.argumentsOf(At).front(); !Kernel.empty();
           ++Kernel.Begin)
        if (In.Tokens[Kernel.Begin].isWord())
          Uses.SharedMemoryOptIns.push_back(In.Tokens[Kernel.Begin].Text.str());
}

void describeKernels(const Code &Host, Usage &Uses) {
  findOptIns(Host, Uses);
  for (LaunchShape &Shape : Uses.Launches) {
    if (const Definition *Kernel = Host.onlyDefinitionOf(Shape.Kernel))
      addBounds(Host, *Kernel, Shape);
    if (Shape.SharedBytes.value_or(0))
      Shape.MayOptIn = !Host.Declared.Functions.contains(Shape.Kernel) ||
                       isUsedAsPointer(Host, Shape.Kernel);
  }
}

} // namespace cudalint
