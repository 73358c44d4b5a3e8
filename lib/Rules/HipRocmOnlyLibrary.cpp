#include "Analysis/CudaCompiles.h"
#include "Analysis/Links.h"
#include "SourceRule.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

namespace {

struct RocmLibrary {
  /// In lower case, it names the library's file and its headers too.
  StringRef Title;
  StringRef Counterparts;
};

} // namespace

static constexpr RocmLibrary RocmLibraries[] = {
    {"MIOpen", "cuDNN"},
    {"rocBLAS", "hipBLAS or cuBLAS"},
    {"rocFFT", "hipFFT or cuFFT"},
    {"rocSOLVER", "hipSOLVER or cuSOLVER"},
    {"rocSPARSE", "hipSPARSE or cuSPARSE"},
    {"rocRAND", "hipRAND or cuRAND"},
    {"rocPRIM", "hipCUB or CUB"},
    {"rocWMMA", "CUDA's <mma.h>"},
    {"rocALUTION", "AmgX"},
    {"RCCL", "NCCL"},
};

static StringRef libraryOf(Span Header) {
  return Header.text().substr(0, Header.text().find_first_of("/."));
}

/// The absent headers of those libraries, unless a macro may guard them.
static std::vector<Span> read(Code &In) {
  std::vector<Span> Headers;
  for (const ForeignInclude &Each : In.directives().Includes)
    for (const RocmLibrary &Library : RocmLibraries)
      if (!Each.NeedsUndefinedMacro &&
          libraryOf(Each.Where).equals_insensitive(Library.Title))
        Headers.push_back(Each.Where);
  return Headers;
}

static bool isForNvidia(const Compile &Step) {
  auto Defines = [&](StringRef Prefix) {
    return llvm::any_of(Step.Defines, [&](StringRef Define) {
      return Define.starts_with(Prefix);
    });
  };
  return llvm::any_of(HipOnNvidiaMacros, Defines) &&
         !Defines("__HIP_PLATFORM_AMD__") && !Defines("__HIP_PLATFORM_HCC__");
}

static void check(RuleContext &Context, const Configuration &Variant,
                  StringRef Name, Span Where, Span NamedAt = {}) {
  for (const RocmLibrary &Library : RocmLibraries) {
    if (!Name.equals_insensitive(Library.Title))
      continue;
    Finding Found{Where,
                  llvm::formatv("{0} runs only on AMD GPUs, but this build is "
                                "for HIP's NVIDIA platform, so it fails with "
                                "\"There is no device can be used\"; use {1}",
                                Library.Title, Library.Counterparts)};
    if (NamedAt && !Where.contains(NamedAt))
      Found.Notes.push_back({NamedAt, "the library is named here"});
    noteConfiguration(Variant, Found);
    Context.report(std::move(Found), Library.Title);
  }
}

static void judge(RuleContext &Context) {
  for (TargetInBuild In : allLinks(Context))
    if (llvm::any_of(In.Output.Compiles, isForNvidia))
      for (const LinkedLibrary &Linked : In.Output.Libraries)
        check(Context, In.Variant, Linked.Name, In.Output.Where, Linked.Where);

  for (const Build &Project : Context.Builds.Builds)
    for (const Configuration &Variant : Project.Configurations)
      for (const auto &Output : Variant.Targets)
        for (const Compile &Step : Output->Compiles)
          for (const Unit *Each : Context.Sources.unitsOf(Step))
            for (Span Header : Context.factsOf<read>(*Each))
              if (isForNvidia(Step))
                check(Context, Variant, libraryOf(Header), Header);
}

const RuleSteps HipRocmOnlyLibrary = {judge, Reading<read>};

} // namespace cudalint
