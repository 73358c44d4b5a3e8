#include "cudalint/Source/Code.h"
#include "Device/DeviceCode.h"
#include "Device/KernelBudget.h"
#include "Lex/HeaderFileSystem.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/MachineNames.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace cudalint {

/// Of the device passes that a unit keeps at once.
static constexpr size_t MaxKeptTokens = 1'500'000;

Code::Code(std::unique_ptr<Preprocessed> Lexed, Setting Shared, Code *Host)
    : Source(std::move(Lexed)), Shared(Shared), Host(Host),
      HasLargeLibrary(Host ? Host->HasLargeLibrary
                           : tokens().find("__device__").size() >
                                 MaxDeviceFunctions) {}

Code::Parsed::Parsed(const Code &In)
    : Syntax(In.tokens()), Empty(Syntax, Spent),
      Instantiated(Empty,
                   [&In](uint32_t At) { return !In.isInLargeLibrary(At); }) {}

Code::~Code() = default;

ArrayRef<LaunchSite> Code::launches() {
  tree().lookups().noteUnrepeatable();
  return Launches ? *Launches
                  : Launches.emplace(findLaunches(frame(), *Source));
}

Span Code::spellingBeside(uint32_t Near, const syntax::Node &Part) const {
  if (Part.Tokens.empty())
    return {};
  Span Anchor = spelling(Near);
  auto SpanOf = [&](uint32_t At) {
    if (Source->isInMacroDefinition(tokens()[Near]))
      return Source->isInMacroDefinition(tokens()[At]) ? spelling(At) : Span();
    return place(At);
  };
  Span First = SpanOf(Part.Tokens.Begin), Last = SpanOf(Part.Tokens.End - 1);
  if (!Anchor || First.File != Anchor.File || Last.File != Anchor.File ||
      First.Begin < Anchor.End || Last.End <= First.Begin)
    return {};
  // A macro with arguments at either end would be cut in two.
  Span Whole{Anchor.File, First.Begin, Last.End};
  StringRef All = Anchor.File->contents(), Blanks = " \t\r\n\\";
  StringRef Before = All.take_front(Whole.Begin).rtrim(Blanks).take_back();
  StringRef After = All.substr(Whole.End).ltrim(Blanks).take_front();
  bool IsWhole = StringRef("(,<").contains(Before) &&
                 StringRef("),>").contains(After) &&
                 Whole.text().count('(') == Whole.text().count(')') &&
                 !Whole.text().contains('#');
  return IsWhole ? Whole : Span();
}

std::string Code::textOf(const syntax::Node &Part) const {
  std::string Text;
  for (const Token &Each : tokens().slice(Part.Tokens))
    Text += Each.Text;
  return Text;
}

SmallVector<const SourceFile *> Code::filesMentioning(StringRef Word) {
  return Shared.Kernels.Words.filesWith(Word, facts().Files);
}

/// Whether the test can only take all kernels and launches from their source,
/// which is there to compile them.
static bool onlyEmptiesSource(const Guard &Each, const SourceFile &Source) {
  auto HasGpuCode = [](StringRef Text) {
    return containsAny(Text, {"__global__", "<<<"});
  };
  StringRef Text = Source.contents();
  return Each.Test.File == &Source && Source.path().ends_with(".cu") &&
         !HasGpuCode(Text.take_front(Each.Test.Begin)) &&
         !HasGpuCode(Text.substr(Each.EndOffset)) && HasGpuCode(Each.block()) &&
         !Each.HasElse;
}

bool Code::isDoubtful(const Guard &Each) const {
  auto IsOpen = [&](const TurningMacro &Macro) {
    return !std::ranges::binary_search(job().BuildMacros, Macro.Name);
  };
  auto IsTested = [&](StringRef Macro) {
    return Each.Test.text().contains(Macro);
  };
  // Every build with CUDA defines a macro such as `HAVE_CUDA`.
  auto IsTestedGuess = [&](StringRef Macro) {
    return IsTested(Macro) && !turnsCudaOn(Macro);
  };
  auto HasUnknownValue = [&](StringRef Define) {
    return Define.contains(Text::UnknownChar) &&
           IsTested(Define.split('=').first);
  };
  return Each.MissesMacro || llvm::any_of(flags().Supposed, IsTestedGuess) ||
         (!Each.Directive.ends_with("def") &&
          llvm::any_of(flags().Defines, HasUnknownValue)) ||
         ((Each.FollowsUnknownHeader || job().HasUnknownFlags) &&
          llvm::any_of(Each.Turners, IsOpen) &&
          !onlyEmptiesSource(Each, *Source->Facts.Files.front()));
}

bool Code::isDoubtful(uint32_t At) const {
  // These macros of libcu++ keep only the argument that is for the GPU.
  for (StringRef Macro :
       {"NV_IF_TARGET", "NV_IF_ELSE_TARGET", "NV_DISPATCH_TARGET"})
    for (uint32_t Use : tokens().find(Macro, {0, At}))
      if (uint32_t End = tokens().skip(Use + 1);
          At < End &&
          llvm::any_of(
              tokens().slice({Use, End}),
              [](const Token &Each) { return Each.Text.contains("_SM_"); }))
        return true;
  return directives().isUnder(
      At, spelling(At), [&](const Guard &Each) { return isDoubtful(Each); });
}

bool Code::isDoubtful(const ForeignInclude &Include) const {
  return directives().isUnder(
      Include.Enclosing, [&](const Guard &Each) { return isDoubtful(Each); });
}

static bool testsArchitecture(const Guard &Each) {
  return Each.Test.text().contains("__CUDA_ARCH");
}

KernelBudget &Code::budget() { return hostPass().get<KernelBudget>(); }

bool Code::hasKernelsToJudge() { return budget().hasWork(); }

bool Code::mayServeKernels(const SourceFile *File) {
  return budget().mayNeed(File);
}

SmallVector<const SourceFile *> Code::kernelFilesMentioning(StringRef Word) {
  if (!budget().mayNeed(Word))
    return {};
  return llvm::filter_to_vector(
      filesMentioning(Word),
      [&](const SourceFile *File) { return mayServeKernels(File); });
}

bool Code::mayHaveKernels() {
  // nvcc wants the same kernels in every pass, but a file that is compiled for
  // the GPU alone may hide them from the host.
  return flags().Lang == Language::Cuda && !facts().SkipsHeaders &&
         job().Lowers != SourceJob::Kernels::None &&
         (tokens().mentions("__global__") ||
          llvm::any_of(directives().Guards, [&](const Guard &Each) {
            return testsArchitecture(Each) &&
                   (Each.Test.File == facts().Files.front() ||
                    Each.block().contains("__global__"));
          }));
}

static SourceFlags deviceFlags(SourceFlags Flags, Arch Target) {
  std::string Number = std::to_string(Target.Number);
  auto Define = [&](StringRef Macro) {
    Flags.Defines.push_back(Macro.str() + "=" + Number + "0");
  };
  Define("__CUDA_ARCH__");
  if (Target.Suffix == 'a')
    Flags.Defines.push_back("__CUDA_ARCH_FEAT_SM" + Number + "_ALL");
  if (Target.Suffix == 'a' && Flags.CudaVersion >= 12090)
    Define("__CUDA_ARCH_SPECIFIC__");
  if (Target.Suffix && Flags.CudaVersion >= 12090)
    Define("__CUDA_ARCH_FAMILY_SPECIFIC__");
  return Flags;
}

Code &Code::passFor(Arch Target, bool IsNarrow) {
  if (facts().SkipsHeaders)
    return *this;
  SourceFlags ForDevice = deviceFlags(flags(), Target);
  if (llvm::none_of(llvm::drop_begin(ForDevice.Defines, flags().Defines.size()),
                    [&](StringRef Define) {
                      return Source->dependsOn(Define.split('=').first);
                    }))
    return *this;
  if (auto Known = DevicePasses.find({Target, IsNarrow});
      Known != DevicePasses.end())
    return *Known->second;
  size_t Kept = tokens().size();
  for (const auto &[Key, Pass] : DevicePasses)
    Kept += Pass->tokens().size();
  if (Kept > MaxKeptTokens)
    DevicePasses.clear();
  llvm::DenseSet<const SourceFile *> Idle;
  for (const SourceFile *File : facts().Files)
    if (IsNarrow && !mayServeKernels(File))
      Idle.insert(File);
  std::unique_ptr<Preprocessed> Lexed =
      Shared.Frontend.runWithout(job().Path, ForDevice, Idle);
  // A header that only the device includes may lean on any other.
  llvm::DenseSet<const SourceFile *> OnHost(llvm::from_range, facts().Files);
  if (!Idle.empty() && !llvm::set_is_subset(Lexed->Facts.Files, OnHost))
    Lexed = Shared.Frontend.run(job().Path, ForDevice);
  auto Made = std::make_shared<Code>(std::move(Lexed), Shared, this);
  for (const auto &[Other, Pass] : DevicePasses)
    if (Pass->tokens().fingerprint({0, NoIndex}) ==
        Made->tokens().fingerprint({0, NoIndex}))
      Made = Pass;
  return *(DevicePasses[{Target, IsNarrow}] = std::move(Made));
}

SmallVector<Arch> Code::archsShowing(ArrayRef<StringRef> Words,
                                     bool OnlyForKernels) {
  if (flags().Lang != Language::Cuda || facts().SkipsHeaders ||
      job().Lowers == SourceJob::Kernels::None)
    return {};
  ArrayRef<Arch> All = job().Archs;
  // Where the build does not say, it may be for any.
  for (const Toolkit &Nvcc : allToolkits())
    if (job().Archs.empty() && Nvcc.versionMacro() == flags().CudaVersion)
      All = Nvcc.Archs;
  // Two architectures are alike if no number in such a test lies between them.
  std::set<unsigned> Bounds;
  for (const Guard &Each : directives().Guards)
    if (testsArchitecture(Each) &&
        llvm::any_of(
            Words,
            [&](StringRef Word) { return Each.block().contains(Word); }) &&
        (!OnlyForKernels || mayServeKernels(Each.Test.File)))
      forEachWord(Each.Test.text(), [&](StringRef Word) {
        if (unsigned Number = 0; llvm::to_integer(Word, Number))
          Bounds.insert(Number);
      });
  SmallVector<Arch> Chosen;
  for (Arch Each : llvm::reverse(All))
    if (Chosen.empty() || llvm::any_of(Bounds, [&](unsigned Bound) {
          return (Each.Number * 10 <=> Bound) !=
                 (Chosen.back().Number * 10 <=> Bound);
        }))
      Chosen.push_back(Each);
  return Chosen;
}

std::vector<KernelInstance>
Code::kernelsLeadingTo(ArrayRef<uint32_t> Tokens,
                       ArrayRef<uint32_t> EvenInHelpers) {
  if (Tokens.empty() && EvenInHelpers.empty())
    return {};
  return deviceCode().kernelsLeadingTo(Tokens, EvenInHelpers);
}

DeviceCode &Code::deviceCode() {
  if (!OnDevice)
    OnDevice = std::make_unique<DeviceCode>(*this, Shared.Kernels);
  return *OnDevice;
}

std::shared_ptr<const void> &Code::verdictOn(uint64_t Key) {
  return Shared.Kernels.Verdicts[Key];
}

std::unique_ptr<Preprocessed> Code::preprocess(const SourceFile &Text,
                                               const SourceFlags &Other) {
  return Shared.Frontend.run(job().Path, Other, &Text);
}

bool Code::hasFileNamed(StringRef Name) const {
  return Shared.Frontend.headers().hasFileNamed(Name);
}

} // namespace cudalint
