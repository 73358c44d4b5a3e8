#include "Analysis/CompiledUnits.h"
#include "Analysis/CudaCompiles.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Cuda/DeviceArchs.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

static std::string explain(const FeatureUse &Use) {
  ArrayRef<Arch> Needed = gpuFeatures()[Use.Row].Archs;
  Arch First = Needed.front();
  std::vector<std::string> Names;
  for (Arch Each : Needed)
    Names.push_back("sm_" + Each.str());
  std::string Guard = First.Suffix ? "defined(__CUDA_ARCH_FEAT_SM" +
                                         First.plain().str() + "_ALL)"
                                   : "__CUDA_ARCH__ >= " + First.str() + "0";
  return llvm::formatv(
      "{0} needs {1}{2}, but this file is compiled for {3}, where the "
      "build stops; put it under '#if {4}', or drop that architecture",
      Use.Name, listOf(Names, "or"), First.Suffix ? "" : " or later",
      "compute_" + Use.Target.str(), Guard);
}

static Note whereTargeted(const Compile &Step, Arch Target) {
  for (const ArchName *Name : Step.Archs.names())
    if (Name->Value && Name->Value->plain() == Target.plain() && Name->where())
      return {Name->where(), "the architecture is chosen here"};
  return {Step.Where, "this compile includes " + Target.dotted()};
}

static void reportFeatures(RuleContext &Context, const CompiledUnit &Compiled) {
  const auto &[In, Step, Facts] = Compiled;
  for (const FeatureUse &Use : Facts.Uses.Features) {
    if (Context.hasReported(Use.Where) ||
        !devicePassesOf(Step.Archs, In.Variant.Toolkits).contains(Use.Target))
      continue;
    Finding Found{Use.Where, explain(Use), {whereTargeted(Step, Use.Target)}};
    noteConfiguration(In.Variant, Found);
    Context.report(std::move(Found));
  }
}

static bool preprocessAlike(const Compile &First, const Compile &Second) {
  return First.Defines == Second.Defines &&
         First.IncludeDirs == Second.IncludeDirs &&
         First.ForcedIncludes == Second.ForcedIncludes;
}

void checkArchFeatureTooNew(RuleContext &Context) {
  llvm::DenseMap<const Unit *, const Compile *> DefaultCompileOf;
  for (const CompiledUnit &Each : Context.get<CompiledUnits>().all()) {
    reportFeatures(Context, Each);
    if (!Each.Facts.Uses.Features.empty())
      DefaultCompileOf.try_emplace(&Each.Facts, &Each.Step);
  }
  if (DefaultCompileOf.empty())
    return;
  // A switch that changes the macros too may guard the use with one of them.
  for (const Build &Project : Context.Builds.Builds)
    for (TargetInBuild In : Project.distinctTargets())
      for (const Compile &Step : In.Output.Compiles)
        for (const Unit *Facts : Context.Sources.unitsOf(Step))
          if (const Compile *Default = DefaultCompileOf.lookup(Facts);
              Default && preprocessAlike(*Default, Step))
            reportFeatures(Context, {In, Step, *Facts});
}

} // namespace cudalint
