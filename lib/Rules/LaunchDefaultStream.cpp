#include "Analysis/CompiledUnits.h"
#include "Fixes/TorchIncludes.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

using namespace syntax;

static constexpr llvm::StringLiteral CurrentStream =
    "at::cuda::getCurrentCUDAStream()";

namespace {

struct DefaultLaunch {
  Span Where;
  std::string Kernel;
  /// Gives it the current stream, if its arguments are spelt at the launch.
  std::optional<Edit> Change;
};

struct Streams {
  std::vector<DefaultLaunch> Launches;
  Span TorchHeader;
  /// Includes the header that declares PyTorch's streams, if that is needed.
  std::optional<Edit> Include;
  /// It hands functions to Python or to PyTorch's dispatcher.
  bool Registers = false;
  bool ChoosesStream = false;
};

} // namespace

static bool isOnDefaultStream(const LaunchSite &Site, const Frame &In) {
  const auto &[Given, Path] = Site.Stream;
  if (!Given)
    return true;
  Source From = Path.empty() ? Source{{Given, In}} : sourceOf(Given, Path, In);
  if (!From.Expression)
    return From.Implied == 0;
  const Node *Stream = originalOf(From).Expression;
  // `getDefaultCUDAStream().stream()`
  while (as<Invocation>(Stream) && as<Member>(as<Invocation>(Stream)->Callee))
    Stream = as<Member>(as<Invocation>(Stream)->Callee)->Object;
  const Name *Named = as<Invocation>(Stream) ? as<Invocation>(Stream)->name()
                                             : as<Name>(Stream);
  return isNull(Stream) ||
         (Named &&
          isOneOf(Named->Spelling, {"getDefaultCUDAStream", "cudaStreamDefault",
                                    "cudaStreamLegacy", "CU_STREAM_LEGACY"}));
}

static std::optional<Edit> changeOfStream(const LaunchSite &Site,
                                          const Code &In) {
  const auto *Call = as<Invocation>(Site.Whole);
  const List &Settings =
      Call ? *Call->Arguments : *Site.chevrons()->Configuration;
  const Node *Given = Site.Stream.Expression;
  Span Last = In.spellingBeside(Call ? Call->name()->At : Site.Whole->At,
                                Given ? *Given : *Settings.Children.back());
  if (!Last || !Site.Stream.Path.empty())
    return std::nullopt;
  if (Given)
    return Edit{Last, CurrentStream.str()};
  return Edit{Last.atEnd(), (Site.SharedBytes.Expression ? ", " : ", 0, ") +
                                CurrentStream.str()};
}

/// Whether the whole device is waited for just before it, and again after it.
static bool runsAlone(const LaunchSite &Site, const Code &In) {
  auto Waits = [&](Range Part) {
    return In.tokens().mentions("cudaDeviceSynchronize", Part) ||
           llvm::any_of(In.tokens().find("synchronize", Part),
                        [&](uint32_t At) {
                          return In.tokens()[At - 1].is("::") &&
                                 In.tokens()[At - 2].is("cuda");
                        });
  };
  const auto *Around = enclosing<syntax::Block>(*Site.Whole);
  if (!Around)
    return false;
  const auto *Own = llvm::find_if(Around->Children, [&](const Node *Each) {
    return Each->contains(*Site.Whole);
  });
  return Own != Around->Children.begin() && Own != Around->Children.end() &&
         as<Evaluation>(Own[-1]) && Waits(Own[-1]->Tokens) &&
         Waits({(*Own)->Tokens.End, Around->Tokens.End});
}

static Streams read(Code &In) {
  Streams Found{{},
                firstTorchHeader(In),
                includeTorchHeader(In, "ATen/cuda/CUDAContext.h")};
  Found.Registers =
      Found.TorchHeader &&
      llvm::any_of(In.tokens().words(), [](StringRef Word) {
        return Word.contains("TORCH_LIBRARY") ||
               isOneOf(Word, {"PYBIND11_MODULE", "NB_MODULE", "PyModule_Create",
                              "RegisterOperators"});
      });
  for (const ForeignInclude &Each : In.directives().Includes)
    Found.Registers |= Each.Where.text() == "torch/extension.h";
  Found.ChoosesStream = llvm::any_of(In.tokens().words(), [](StringRef Word) {
    return Word.ends_with("StreamGuard") || Word == "setCurrentCUDAStream";
  });
  for (const LaunchSite &Site : In.launches())
    if (Site.Block.back().Expression && !isInDeviceCode(*Site.Whole) &&
        isOnDefaultStream(Site, In.frame()) && !runsAlone(Site, In))
      Found.Launches.push_back(
          {Site.Where, Site.kernelName(In.frame()), changeOfStream(Site, In)});
  return Found;
}

static std::optional<Fix> passCurrentStream(const DefaultLaunch &Launch,
                                            const Streams &Uses) {
  if (!Launch.Change)
    return std::nullopt;
  Fix Remedy{false,
             "launch in PyTorch's current stream",
             {*Launch.Change},
             "Copies and other calls beside those launches must use the "
             "current stream too."};
  if (Uses.Include)
    Remedy.Edits.push_back(*Uses.Include);
  return Remedy;
}

/// Maps each unit that is known to be built into a library, or a program, to
/// whether it works for PyTorch there. A library that only runs models does
/// not.
static llvm::DenseMap<const Unit *, bool> findExtensions(RuleContext &Context) {
  ArrayRef<CompiledUnit> Compiled = Context.get<CompiledUnits>().all();
  llvm::DenseSet<const Target *> Extensions;
  for (const CompiledUnit &Each : Compiled)
    if (const Streams &Own = Context.factsOf<read>(Each.Facts);
        Own.Registers || (Own.TorchHeader && Each.Step.IsByTorch))
      Extensions.insert(&Each.In.Output);
  llvm::DenseMap<const Unit *, bool> IsInExtension;
  for (const CompiledUnit &Each : Compiled)
    IsInExtension[&Each.Facts] |=
        Each.In.Output.Type != Target::Kind::Executable &&
        (Extensions.contains(&Each.In.Output) ||
         Context.factsOf<read>(Each.Facts).TorchHeader);
  return IsInExtension;
}

/// A program that Python never enters, and that chooses no stream, has only the
/// default one.
static bool isProgramWithOneStream(RuleContext &Context) {
  if (!Context.Sources.PythonPackages.empty())
    return false;
  Context.Wanted.askForMentions("main");
  const std::deque<Unit> &Units = Context.Sources.Units;
  if (llvm::none_of(Units, std::mem_fn(&Unit::hasMain)) ||
      llvm::any_of(Units, [&](const Unit &Each) {
        const Streams &Own = Context.factsOf<read>(Each);
        return Own.Registers || Own.ChoosesStream;
      }))
    return false;
  Context.Wanted.Asked.Everything = true;
  return true;
}

static void judge(RuleContext &Context) {
  llvm::DenseMap<const Unit *, bool> IsInExtension = findExtensions(Context);
  std::optional<bool> HasOneStream;
  for (const Unit *Each : Context.Sources.DefaultUnits) {
    const Streams &Uses = Context.factsOf<read>(*Each);
    bool HasTorch = bool(Uses.TorchHeader);
    if (!HasTorch && !Context.Sources.PythonPackages.empty() &&
        llvm::any_of(Uses.Launches, [&](const DefaultLaunch &Launch) {
          return Context.Wanted.has(Launch.Where);
        }))
      for (StringRef Word : {"torch", "ATen"})
        Context.Wanted.askForMentions(Word);
    if (Uses.Launches.empty() || !IsInExtension.lookup_or(Each, HasTorch) ||
        Each->hasMain())
      continue;
    if (!HasOneStream)
      HasOneStream = isProgramWithOneStream(Context);
    if (*HasOneStream)
      return;
    llvm::DenseSet<const SourceFile *> Told;
    for (const DefaultLaunch &Launch : Uses.Launches) {
      if (!HasTorch && !Told.insert(Launch.Where.File).second)
        continue;
      Finding Found{
          Launch.Where,
          "'" + Launch.Kernel +
              "' is launched in the default stream, so under "
              "torch.cuda.stream() it races with PyTorch's own kernels, and "
              "a CUDA graph misses it; " +
              (HasTorch ? "launch it in "
                        : "have this file's launches take a stream, and pass "
                          "them ") +
              CurrentStream.str(),
          {},
          HasTorch ? passCurrentStream(Launch, Uses) : std::nullopt};
      Found.Cause = "Launches are not in PyTorch's stream";
      Context.report(std::move(Found));
    }
  }
}

const RuleSteps LaunchDefaultStream = {judge, Reading<read>, IsPrecaution};

} // namespace cudalint
