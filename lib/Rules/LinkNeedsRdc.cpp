#include "Analysis/CudaCompiles.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace cudalint {

/// Whether the compile is sure to make machine code of the file by itself.
static bool isWholeProgram(const CudaCompiles &Compiles,
                           const CudaCompile &Each) {
  const Compile &Step = Each.Step;
  // In CMake, code that was not read may have set the target's property.
  bool MayBeSetUnseen = Each.In.Project.System == BuildSystem::CMake &&
                        Each.In.Output.HasUnknownInputs;
  return Each.buildsKernels() && !Step.IsRelocatable && !Step.IsDeviceOnly &&
         !Step.HasUnknownFlags && !Step.Archs.MayHaveMore && !MayBeSetUnseen &&
         !Each.In.Project.StartedAt &&
         llvm::none_of(Compiles.alternatives(Each),
                       [](const CudaCompile *Other) {
                         return Other->Step.IsRelocatable;
                       });
}

/// The file of the same link that defines \p Function for the device, and its
/// target.
static std::pair<const SourceFile *, const Target *>
definer(const SourceModel &Sources, TargetInBuild In,
        const std::string &Function) {
  for (const Target *Part : In.Variant.linkedParts(In.Output))
    for (const Compile &Step : Part->Compiles)
      for (const Unit *Each : Sources.unitsOf(Step))
        if (llvm::is_contained(Each->DeviceDefinitions, Function))
          return {Each->Files.front(), Part};
  return {};
}

void checkLinkNeedsRdc(RuleContext &Context) {
  const CudaCompiles &Compiles = Context.get<CudaCompiles>();
  for (const CudaCompile &Each : Compiles.all()) {
    for (const Unit *Caller : Context.Sources.unitsOf(Each.Step)) {
      for (const auto &[Function, Where] : Caller->ExternalDeviceCalls) {
        auto [Other, Owner] = definer(Context.Sources, Each.In, Function);
        if (!Other || Caller->MissesProjectHeader ||
            !isWholeProgram(Compiles, Each))
          continue;
        Finding Found{
            Where,
            llvm::formatv(
                "'{0}' is defined in {1}, and device code cannot call across "
                "files unless it is relocatable, so ptxas stops with "
                "\"Unresolved extern function\"; {2}, or move the function "
                "into a header",
                Function, llvm::sys::path::filename(Other->path()),
                Each.In.Project.System == BuildSystem::CMake
                    ? "turn on CUDA_SEPARABLE_COMPILATION"
                    : "compile and link with -rdc=true")};
        Found.Notes.push_back({Each.Step.Where, "the file is compiled here"});
        noteConfiguration(Each.In.Variant, Found);
        if (Each.Editor)
          Found.Remedy = Each.Editor->makeRelocatable(Each.In, *Owner);
        Context.report(std::move(Found));
      }
    }
  }
}

} // namespace cudalint
