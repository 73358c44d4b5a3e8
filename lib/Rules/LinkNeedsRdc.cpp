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

/// The file of the same link that defines \p Name for the device, and its
/// target.
static std::pair<const SourceFile *, const Target *>
definer(const SourceModel &Sources, TargetInBuild In, const std::string &Name) {
  for (const Target *Part : In.Variant.linkedParts(In.Output))
    for (const Compile &Step : Part->Compiles)
      for (const Unit *Each : Sources.unitsOf(Step))
        if (llvm::is_contained(Each->DeviceDefinitions, Name))
          return {Each->Files.front(), Part};
  return {};
}

/// \p Owner is the other target that must be relocatable, or null for no fix.
static void report(RuleContext &Context, const CudaCompile &Each, Span Where,
                   const Twine &Problem, const Target *Owner) {
  if (!isWholeProgram(Context.get<CudaCompiles>(), Each))
    return;
  Finding Found{Where, (Problem + (Each.In.Project.System == BuildSystem::CMake
                                       ? "; turn on CUDA_SEPARABLE_COMPILATION"
                                       : "; compile and link with -rdc=true"))
                           .str()};
  Found.Notes.push_back({Each.Step.Where, "the file is compiled here"});
  noteConfiguration(Each.In.Variant, Found);
  if (Each.Editor && Owner)
    Found.Remedy = Each.Editor->makeRelocatable(Each.In, *Owner);
  Context.report(std::move(Found));
}

static void checkUses(RuleContext &Context, const CudaCompile &Each,
                      ArrayRef<Unit::Mention> Uses, StringRef Consequence) {
  for (const auto &[Name, Where] : Uses)
    if (auto [Other, Owner] = definer(Context.Sources, Each.In, Name); Other)
      report(Context, Each, Where,
             "'" + Name + "' is defined in " +
                 llvm::sys::path::filename(Other->path()) +
                 ", and device code cannot reach across files unless it is "
                 "relocatable, so " +
                 Consequence,
             Owner);
}

void checkLinkNeedsRdc(RuleContext &Context) {
  for (const CudaCompile &Each : Context.get<CudaCompiles>().all()) {
    for (const Unit *User : Context.Sources.unitsOf(Each.Step)) {
      if (User->MissesProjectHeader)
        continue;
      checkUses(Context, Each, User->ExternalDeviceCalls,
                "ptxas stops with \"Unresolved extern function\"");
      checkUses(Context, Each, User->ExternalDeviceVariables,
                "this file gets a copy of its own, with only a warning");
      // FindCUDA would not link the device runtime.
      const Target *Owner =
          Each.In.Output.CMake.HasFindCuda ? nullptr : &Each.In.Output;
      for (const auto &Body : User->Functions)
        if (Body->IsDeviceCode && !Body->IsDiscardable &&
            !Body->Launches.empty())
          report(Context, Each, Body->Launches.front().Where,
                 "device code launches a kernel here, so nvcc stops with "
                 "\"requires separate compilation mode\"",
                 Owner);
    }
  }
}

} // namespace cudalint
