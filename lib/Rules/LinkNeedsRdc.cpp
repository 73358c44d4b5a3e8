#include "Analysis/CudaCompiles.h"
#include "SourceRule.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace cudalint {

using namespace syntax;

namespace {

struct Mention {
  std::string Name;
  Span Where;
};

struct DeviceLinkage {
  /// The device functions and variables that other units could use.
  std::vector<std::string> Definitions;
  /// What kernels use of those that the unit only declares.
  std::vector<Mention> Calls, Variables;
};

} // namespace

/// Whether the unit only declares the device variable, and its host code does
/// not fill in a copy of its own.
static bool isExternal(const Variable &Object, Code &In) {
  return Object.Use == Variable::Role::Global &&
         Object.has(Device | Constant) &&
         llvm::all_of(Object.Owner->named(Object.Word),
                      [](const Decl *Each) {
                        return as<Variable>(Each) && Each->has(Extern) &&
                               !as<Variable>(Each)->Initializer;
                      }) &&
         llvm::none_of(mentionsOf(Object, In.frame()), [](const Name *Each) {
           return enclosing<Routine>(*Each) && !isInDeviceCode(*Each);
         });
}

/// Follows calls from the kernels that are sure to get code.
static void findExternalUses(Code &In, DeviceLinkage &Found) {
  llvm::SetVector<const Routine *> Reached;
  for (const Routine *Each : In.tree().functions())
    if (Each->has(Global) && !Each->isTemplated())
      Reached.insert(Each);
  for (const LaunchSite &Site : In.launches())
    for (const Callee &Each : Site.kernels(In.frame()))
      Reached.insert(Each.Function);
  llvm::DenseSet<const Decl *> Seen;
  for (size_t Index = 0; Index < Reached.size(); ++Index)
    walk(Reached[Index]->body(), [&](const Node &Each) {
      const Name *Named = as<Invocation>(&Each) ? as<Invocation>(&Each)->name()
                                                : as<Name>(&Each);
      // What is left out without `__CUDA_ARCH__` may be for the host alone.
      if (!Named || In.tokens()[Named->At].NeedsUndefinedMacro)
        return true;
      if (const auto *Object = as<Variable>(Named->Meant);
          Object && Seen.insert(Object).second && isExternal(*Object, In))
        Found.Variables.push_back({Named->Spelling.str(), In.place(*Named)});
      auto Callees = as<Invocation>(&Each)
                         ? calleesOf(*as<Invocation>(&Each), In.frame())
                         : SmallVector<Callee, 1>();
      if (Callees.size() != 1 || !Seen.insert(Callees.front().Function).second)
        return true;
      if (const Routine *Called = Callees.front().Function;
          !Called->Definition.empty())
        Reached.insert(Called);
      else if (llvm::none_of(In.tree().declared(Called->Spelling),
                             [](const Decl *Other) {
                               return as<Routine>(Other) &&
                                      !as<Routine>(Other)->Definition.empty();
                             }))
        Found.Calls.push_back({Called->Spelling.str(), In.place(*Named)});
      return true;
    });
}

static DeviceLinkage read(Code &In) {
  DeviceLinkage Found;
  bool DeclaresOnly = false;
  for (uint32_t Word = 0; Word < In.tokens().words().size(); ++Word) {
    for (const Decl *Each : In.tree().declared(Word)) {
      const auto *Function = as<Routine>(Each);
      const auto *Object = as<Variable>(Each);
      if (!Each->has(Device | Constant) || (!Function && !Object))
        continue;
      if (Function ? definitionOf(*Function).Definition.empty()
                   : Object->has(Extern) && !Object->Initializer)
        DeclaresOnly = true;
      else if (Function
                   ? !Function->Definition.empty() && !isDiscardable(*Function)
                   : !Object->has(Static))
        Found.Definitions.push_back(Each->Spelling.str());
    }
  }
  if (DeclaresOnly)
    findExternalUses(In, Found);
  return Found;
}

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
definer(const RuleContext &Context, TargetInBuild In, const std::string &Name) {
  for (const Target *Part : In.Variant.linkedParts(In.Output))
    for (const Compile &Step : Part->Compiles)
      for (const Unit *Each : Context.Sources.unitsOf(Step))
        if (llvm::is_contained(Context.factsOf<read>(*Each).Definitions, Name))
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
                      ArrayRef<Mention> Uses, StringRef Consequence) {
  for (const auto &[Name, Where] : Uses)
    if (Context.Wanted.has(Where))
      Context.Wanted.askForMentions(
          StringRef(Name).substr(Name.rfind(':') + 1));
  for (const auto &[Name, Where] : Uses)
    if (auto [Other, Owner] = definer(Context, Each.In, Name); Other)
      report(Context, Each, Where,
             "'" + Name + "' is defined in " +
                 llvm::sys::path::filename(Other->path()) +
                 ", and device code cannot reach across files unless it is "
                 "relocatable, so " +
                 Consequence,
             Owner);
}

static void checkDeviceLink(RuleContext &Context, const CudaCompile &Each) {
  if (!Each.In.Output.LacksDeviceLink || !Each.Step.IsRelocatable ||
      !Each.buildsKernels() || Each.Step.Tool != Compiler::Nvcc ||
      Each.In.Project.StartedAt)
    return;
  bool IsCMake = Each.In.Project.System == BuildSystem::CMake;
  Finding Found{
      Each.In.Output.Where,
      Each.Step.IsByTorch
          ? "the device code is relocatable, and PyTorch runs no device link, "
            "so the import fails with "
            "\"undefined symbol: __cudaRegisterLinkedBinary\"; pass dlink=True"
          : std::string(
                "the device code is relocatable, and nothing links it, so this "
                "link stops with \"undefined reference to "
                "`__cudaRegisterLinkedBinary'\"; ") +
                (IsCMake
                     ? "turn on CUDA_SEPARABLE_COMPILATION"
                     : "link with nvcc, or add an object from nvcc -dlink")};
  noteConfiguration(Each.In.Variant, Found);
  if (Each.Editor)
    Found.Remedy = Each.Editor->linkDeviceCode(Each.In);
  Context.report(std::move(Found));
}

static void judge(RuleContext &Context) {
  for (const CudaCompile &Each : Context.get<CudaCompiles>().all()) {
    checkDeviceLink(Context, Each);
    for (const Unit *User : Context.Sources.unitsOf(Each.Step)) {
      if (User->MissesCode)
        continue;
      checkUses(Context, Each, Context.factsOf<read>(*User).Calls,
                "ptxas stops with \"Unresolved extern function\"");
      checkUses(Context, Each, Context.factsOf<read>(*User).Variables,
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

const RuleSteps LinkNeedsRdc = {judge, Reading<read>, IsCausedAtNote};

} // namespace cudalint
