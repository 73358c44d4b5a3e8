#include "Analysis/CompiledUnits.h"

namespace cudalint {

static constexpr llvm::StringLiteral CurrentStream =
    "at::cuda::getCurrentCUDAStream()";

static std::optional<Fix> passCurrentStream(const LaunchShape &Shape,
                                            const Usage &Uses) {
  Span Last = Shape.LastArgument;
  if (!Last)
    return std::nullopt;
  Fix Remedy{false,
             "launch in PyTorch's current stream",
             {},
             "Copies and other calls beside those launches must use the "
             "current stream too."};
  if (Shape.ArgumentCount >= 4)
    Remedy.Edits.push_back({Last, CurrentStream.str()});
  else
    Remedy.Edits.push_back(
        {Last.atEnd(),
         (Shape.ArgumentCount == 2 ? ", 0, " : ", ") + CurrentStream.str()});
  if (Uses.TorchStreamHeader)
    return Remedy;
  // Beside another header of PyTorch, it is under the same conditions.
  const SourceFile &File = *Uses.TorchHeader.File;
  uint32_t Line =
      std::max(File.lineStart(Uses.TorchHeader.line()), File.textStart());
  Remedy.Edits.push_back(
      {{&File, Line, Line},
       "#include <ATen/cuda/CUDAContext.h>" + File.newline().str()});
  return Remedy;
}

/// Maps each unit that is known to be built into a library, or a program, to
/// whether that is a library with PyTorch code.
static llvm::DenseMap<const Unit *, bool> findExtensions(RuleContext &Context) {
  ArrayRef<CompiledUnit> Compiled = Context.get<CompiledUnits>().all();
  llvm::DenseSet<const Target *> WithTorch;
  for (const CompiledUnit &Each : Compiled)
    if (Each.Facts.Uses.TorchHeader &&
        Each.In.Output.Type != Target::Kind::Executable)
      WithTorch.insert(&Each.In.Output);
  llvm::DenseMap<const Unit *, bool> IsInExtension;
  for (const CompiledUnit &Each : Compiled)
    IsInExtension[&Each.Facts] |= WithTorch.contains(&Each.In.Output);
  return IsInExtension;
}

void checkLaunchDefaultStream(RuleContext &Context) {
  llvm::DenseMap<const Unit *, bool> IsInExtension = findExtensions(Context);
  for (const Unit *Each : Context.Sources.DefaultUnits) {
    bool HasTorch = bool(Each->Uses.TorchHeader);
    auto IsMain = [](const auto &Body) { return Body->Name == "main"; };
    if (!IsInExtension.lookup_or(Each, HasTorch) ||
        llvm::any_of(Each->Functions, IsMain))
      continue;
    llvm::DenseSet<const SourceFile *> Told;
    for (const LaunchShape &Shape : Each->Uses.Launches) {
      if (!Shape.IsOnDefaultStream ||
          (!HasTorch && !Told.insert(Shape.Where.File).second))
        continue;
      Context.report(
          {Shape.Where,
           "'" + Shape.Kernel +
               "' is launched in the default stream, so under "
               "torch.cuda.stream() it races with PyTorch's own kernels, and "
               "a CUDA graph misses it; " +
               (HasTorch ? "launch it in "
                         : "have this file's launches take a stream, and pass "
                           "them ") +
               CurrentStream.str(),
           {},
           HasTorch ? passCurrentStream(Shape, Each->Uses) : std::nullopt});
    }
  }
}

} // namespace cudalint
