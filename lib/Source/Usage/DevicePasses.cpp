#include "Usage/DevicePasses.h"
#include "Usage/Finders.h"
#include "Usage/Reachability.h"
#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Cuda/Toolkit.h"

namespace cudalint {

const DevicePasses::Mentions &DevicePasses::mentionsIn(const SourceFile &File) {
  auto [Entry, IsNew] = Known.try_emplace(&File);
  Mentions &Found = Entry->second;
  if (!IsNew)
    return Found;
  StringRef Text = File.contents();
  std::set<unsigned> Named;
  forEachWord(Text, [&](StringRef Word) {
    bool MayBePtx = Word.end() != Text.end() && *Word.end() == '.';
    // In PTX, an opcode may follow `\n` or `\t` directly.
    if (MayBePtx && Word.begin() != Text.begin() && Word.begin()[-1] == '\\')
      Word = Word.drop_front();
    if (Word.size() < 2)
      return;
    StringRef Rest = Text.substr(Word.data() - Text.data());
    for (unsigned Index : gpuFeaturesNamed(Word))
      if (llvm::any_of(gpuFeatures()[Index].Names,
                       [&](StringRef Name) { return Rest.starts_with(Name); }))
        Named.insert(Index);
    for (unsigned Index : removedApisNamed(Word))
      Found.HasWarpOperation |=
          removedApis()[Index].Type == RemovedApi::Kind::Warp ||
          (removedApis()[Index].Type == RemovedApi::Kind::Ptx && MayBePtx &&
           !Rest.drop_front(Word.size()).starts_with(".sync"));
  });
  for (unsigned Index : Named) {
    ArrayRef<StringRef> Qualifiers = gpuFeatures()[Index].Qualifiers;
    if (Qualifiers.empty() || llvm::any_of(Qualifiers, [&](StringRef Each) {
          return Text.contains(Each);
        }))
      Found.Features.insert(Index);
  }
  return Found;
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

/// An architecture that the file is built for and that needs masks. Where the
/// build does not say, the toolkit's default stands in.
static std::optional<Arch> archWithMasks(ArrayRef<Arch> Archs,
                                         unsigned CudaVersion) {
  for (Arch Each : Archs)
    if (Each >= FirstArchWithMasks)
      return Each;
  for (const Toolkit &Nvcc : allToolkits())
    if (Nvcc.versionMacro() == CudaVersion &&
        Nvcc.Default >= FirstArchWithMasks)
      return Nvcc.Default;
  return std::nullopt;
}

/// nvcc wants the same kernels in every pass, but a file that is compiled for
/// the GPU alone may hide them from the host.
static bool mayHideKernels(const Code &Host, const SourceFile *Main) {
  return llvm::any_of(Host.Source.Directives.Guards, [&](const Guard &Each) {
    if (!Each.Test.text().contains("__CUDA_ARCH"))
      return false;
    StringRef Block =
        Span{Each.Test.File, Each.Test.End, Each.EndOffset}.text();
    return Each.Test.File == Main || Block.contains("__global__");
  });
}

void DevicePasses::run(const Code &Host, const SourceJob &Job,
                       const SourceFlags &Flags, Unit &Facts) {
  if (Flags.Lang != Language::Cuda)
    return;
  // Guards let a feature in from some architecture on, so the highest one that
  // lacks it is the one that a wrong guard lets through.
  std::set<Arch> ForFeatures;
  std::optional<Arch> ForWarps;
  for (const SourceFile *File : Facts.Files) {
    const Mentions &Found = mentionsIn(*File);
    if (Found.HasWarpOperation)
      ForWarps = archWithMasks(Job.Archs, Facts.Uses.NewestCuda);
    for (unsigned Index : Found.Features) {
      auto Highest =
          llvm::find_if_not(llvm::reverse(Job.Archs), [&](Arch Each) {
            return gpuFeatures()[Index].isAvailableOn(Each);
          });
      if (Highest != Job.Archs.rend())
        ForFeatures.insert(*Highest);
    }
  }

  if (!ForFeatures.empty() && !mayHideKernels(Host, Facts.Files.front()) &&
      !compilesDeviceCode(Host))
    ForFeatures.clear();

  std::set<Arch> Targets = ForFeatures;
  if (ForWarps)
    Targets.insert(*ForWarps);
  for (Arch Target : Targets) {
    auto Examine = [&](const Code &Device) {
      if (ForFeatures.contains(Target))
        findMissingFeatures(Device, Target, Facts.Uses);
      if (Target == ForWarps)
        findWarpOperations(Device, Target, Facts.Uses);
    };
    if (llvm::none_of(Facts.Files, [](const SourceFile *File) {
          return File->contents().contains("__CUDA_ARCH");
        })) {
      Examine(Host);
      continue;
    }
    std::unique_ptr<Preprocessed> Source =
        Frontend.run(Job.Path, deviceFlags(Flags, Target));
    TokenList Tokens(std::move(Source->Tokens));
    Examine({Tokens, *Source, scanDeclarations(Tokens)});
    for (const SourceFile *File : Source->Facts.Files)
      if (!llvm::is_contained(Facts.Files, File))
        Facts.Uses.OtherFiles.push_back(File);
  }
}

} // namespace cudalint
