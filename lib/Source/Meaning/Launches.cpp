#include "cudalint/Source/Launches.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Architecture.h"

namespace cudalint {

using namespace syntax;

static constexpr StringRef Axes[] = {"x", "y", "z"};

ArrayRef<StringRef> launchFunctions() {
  static constexpr StringRef Names[] = {
      "cudaLaunchKernel",   "cudaLaunchCooperativeKernel",
      "cudaLaunchKernelEx", "cudaLaunchKernelExC",
      "cuLaunchKernel",     "cuLaunchCooperativeKernel",
      "cuLaunchKernelEx"};
  return Names;
}

/// The function that a pointer is made from, with variables followed.
static Operand namedKernel(const Node *Kernel, const Frame &In) {
  Operand Value = originalOf({Kernel, In});
  if (const auto *Applied = as<Unary>(Value.Expression);
      Applied && (Applied->Operator == "&" || Applied->Operator == "*"))
    return originalOf({Applied->Operand, Value.In});
  return Value;
}

std::string LaunchSite::kernelName(const Frame &In) const {
  for (const Node *Each :
       {namedKernel(Kernel, In).Expression, withoutCasts(Kernel)})
    if (const auto *Named = as<Name>(Each))
      return Named->Spelling.str();
  return KernelText;
}

SmallVector<Callee, 1> LaunchSite::kernels(const Frame &In) const {
  Operand Named = namedKernel(Kernel, In);
  bool IsCalled = chevrons() && Named.Expression == Kernel;
  return calleesOf(Named.Expression, IsCalled ? chevrons()->Arguments : nullptr,
                   Named.In);
}

LaunchSite::Size LaunchSite::valueOf(const Setting &Part, const Frame &In) {
  if (Part.Path.empty())
    return constantOf(Part.Expression, In);
  Source From = sourceOf(Part.Expression, Part.Path, In);
  return From.Expression ? constantOf(From.Expression, From.In) : From.Implied;
}

LaunchSite::Sizes LaunchSite::launchableBlock(const Frame &In) const {
  Sizes Result = valuesOf(Block, In);
  int64_t Threads = 1;
  for (Size &Each : Result) {
    if (Each < 1 || Each > MaxBlockThreads / Threads)
      Each.reset();
    Threads *= Each.value_or(1);
  }
  return Result;
}

LaunchSite::Sizes LaunchSite::valuesOf(const std::array<Setting, 3> &Parts,
                                       const Frame &In) {
  return {valueOf(Parts[0], In), valueOf(Parts[1], In), valueOf(Parts[2], In)};
}

/// In a macro's definition the kernel is often a parameter, whose tokens are
/// spelt elsewhere. This finds `name<...>` in the text before the chevrons.
static uint32_t startOfKernelInText(Span Open) {
  constexpr StringRef Blanks = " \t\r\n\\";
  StringRef Before = Open.File->contents().take_front(Open.Begin).rtrim(Blanks);
  for (StringRef Pair : {"<>", "()"}) {
    for (int Depth = 0; !Before.empty() && (Depth || Before.back() == Pair[1]);
         Before = Before.drop_back())
      Depth += (Before.back() == Pair[1]) - (Before.back() == Pair[0]);
  }
  if (Before.empty())
    return Open.Begin;
  while (!Before.empty() &&
         (isNameChar(Before.back()) || StringRef(":#").contains(Before.back())))
    Before = Before.drop_back();
  return Before.size();
}

/// Whether \p Later is in the same file, and nothing but \p Earlier's own
/// statement can lie between.
static bool followsClosely(Span Earlier, Span Later) {
  return Earlier && Earlier.File == Later.File && Earlier.End <= Later.Begin &&
         !Span{Earlier.File, Earlier.End, Later.Begin}.text().contains(
             "#define");
}

namespace {

class LaunchFinder {
public:
  LaunchFinder(const Tree &Syntax, const Locator &Places)
      : Tokens(Syntax.Tokens), Places(Places) {}

  LaunchSite describe(const Chevrons &Launch) const {
    const List &Settings = *Launch.Configuration;
    LaunchSite Site{&Launch, spanOf(Launch.At, *Launch.Arguments),
                    Launch.Kernel};
    for (size_t Axis = 0; Axis < 3; ++Axis) {
      Site.Grid[Axis] = {Settings[0], {Axes[Axis]}};
      Site.Block[Axis] = {Settings[1], {Axes[Axis]}};
    }
    Site.SharedBytes = {Settings[2]};
    Site.Stream = {Settings[3]};
    Site.Arguments = Launch.Arguments->Children;
    if (!Site.Where)
      return Site;
    Span First = Places.place(Tokens[Launch.Kernel->Tokens.Begin]);
    bool IsBeside = !Places.isInMacroDefinition(Tokens[Launch.At]) &&
                    followsClosely(First, Site.Where);
    Site.Where.Begin = IsBeside ? First.Begin : startOfKernelInText(Site.Where);
    // A macro's arguments may be a kernel and its chevrons.
    Site.KernelText =
        Site.Where.text().split('<').first.trim(" \t\r\n\\").rtrim(", \t\r\n");
    if (Site.KernelText.empty() ||
        Site.KernelText.find_first_of(",/\n") != std::string::npos)
      Site.KernelText = textOf(Launch.Kernel);
    return Site;
  }

  LaunchSite describe(const Invocation &Call) const {
    const List &Arguments = *Call.Arguments;
    StringRef Function = Call.name()->Spelling;
    bool IsDrivers = !Function.starts_with("cuda");
    LaunchSite Site{&Call, spanOf(Call.name()->At, Arguments), Arguments[0]};
    if (Function.contains("Ex"))
      readConfiguration(Arguments, IsDrivers, Site);
    else
      readArguments(Arguments, IsDrivers, Site);
    if (Function == "cudaLaunchKernelEx" && Arguments.size() > 2)
      Site.Arguments = Arguments.Children.drop_front(2);
    Site.KernelText = textOf(Site.Kernel);
    return Site;
  }

private:
  static void readArguments(const List &Arguments, bool IsDrivers,
                            LaunchSite &Site) {
    using Setting = LaunchSite::Setting;
    for (size_t Axis = 0; Axis < 3; ++Axis) {
      Site.Grid[Axis] = IsDrivers ? Setting{Arguments[1 + Axis]}
                                  : Setting{Arguments[1], {Axes[Axis]}};
      Site.Block[Axis] = IsDrivers ? Setting{Arguments[4 + Axis]}
                                   : Setting{Arguments[2], {Axes[Axis]}};
    }
    Site.SharedBytes = {Arguments[IsDrivers ? 7 : 4]};
    Site.Stream = {Arguments[IsDrivers ? 8 : 5]};
  }

  static void readConfiguration(const List &Arguments, bool IsDrivers,
                                LaunchSite &Site) {
    static constexpr StringRef Grids[] = {"gridDimX", "gridDimY", "gridDimZ"},
                               Blocks[] = {"blockDimX", "blockDimY",
                                           "blockDimZ"};
    Site.Kernel = Arguments[1];
    const Node *Whole = Arguments[0];
    // What a pointer leads to is not followed, and so is unknown.
    if (const auto *Address = as<Unary>(Whole);
        Address && Address->Operator == "&")
      Whole = Address->Operand;
    for (size_t Axis = 0; Axis < 3; ++Axis) {
      Site.Grid[Axis] = {Whole, IsDrivers ? FieldPath{Grids[Axis]}
                                          : FieldPath{"gridDim", Axes[Axis]}};
      Site.Block[Axis] = {Whole, IsDrivers ? FieldPath{Blocks[Axis]}
                                           : FieldPath{"blockDim", Axes[Axis]}};
    }
    Site.SharedBytes = {Whole,
                        {IsDrivers ? "sharedMemBytes" : "dynamicSmemBytes"}};
    Site.Stream = {Whole, {IsDrivers ? "hStream" : "stream"}};
  }

  /// From the token at \p First to the end of the arguments, as far as those
  /// are spelt in one stretch.
  Span spanOf(uint32_t First, const List &Arguments) const {
    const Token &Open = Tokens[First],
                &Close = Tokens[Arguments.Tokens.End - 1];
    bool IsInMacro = Places.isInMacroDefinition(Open);
    // A macro that only renames the function is not where the launch is.
    if (Open.isWord() && !Places.isInMacroDefinition(Close))
      IsInMacro = false;
    Span Where = IsInMacro || !Open.isWord() ? Places.spelling(Open) : Span();
    if (!Where)
      Where = Places.place(Open);
    if (Span Last = Places.spelling(Close);
        followsClosely(Where, Last) &&
        IsInMacro == Places.isInMacroDefinition(Close))
      Where.End = Last.End;
    return Where;
  }

  std::string textOf(const Node *Kernel) const {
    Kernel = withoutCasts(Kernel);
    if (const auto *Address = as<Unary>(Kernel);
        Address && Address->Operator == "&")
      Kernel = Address->Operand;
    std::string Text;
    if (Kernel)
      for (const Token &Each :
           Tokens.slice(Kernel->Tokens).take_until([](const Token &Tok) {
             return Tok.is("<");
           }))
        Text += Each.Text;
    return Text;
  }

  const TokenList &Tokens;
  const Locator &Places;
};

} // namespace

std::vector<LaunchSite> findLaunches(const Frame &Empty,
                                     const Locator &Places) {
  const Tree &Syntax = Empty.tree();
  LaunchFinder Finder(Syntax, Places);
  std::vector<LaunchSite> Found;
  for (uint32_t At : Syntax.Tokens.chevrons()) {
    // The token is the first of the configuration.
    const Node &Inner = Syntax.nodeAt(At);
    if (const auto *Launch = as<Chevrons>(Inner.Parent);
        Launch && Launch->At == At && enclosing<Routine>(*Launch))
      Found.push_back(Finder.describe(*Launch));
  }
  for (StringRef Function : launchFunctions())
    for (const Invocation *Call : Syntax.callsOf(Function))
      if (Call->Arguments->size() >= 2 && enclosing<Routine>(*Call))
        Found.push_back(Finder.describe(*Call));
  llvm::erase_if(Found, [](const LaunchSite &Each) { return !Each.Where; });
  std::ranges::sort(Found, {},
                    [](const LaunchSite &Each) { return Each.Whole->At; });
  return Found;
}

} // namespace cudalint
