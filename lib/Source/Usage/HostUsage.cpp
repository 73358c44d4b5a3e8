#include "Usage/Finders.h"
#include "Usage/LaunchShapes.h"

namespace cudalint {

static void noteHeaders(const DirectiveLog &Log, Usage &Uses) {
  bool HasNewCublas = false;
  auto KeepFirst = [](Span &Kept, Span Where) { Kept = Kept ? Kept : Where; };
  for (const ForeignInclude &Include : Log.Includes) {
    StringRef Header = Include.Where.text();
    StringRef Folder = Header.take_front(Header.find('/') + 1);
    bool IsCccl = Folder == "thrust/" || Folder == "cub/" ||
                  Header.starts_with("cuda/std/") ||
                  Header == "cooperative_groups.h" ||
                  (Folder == "cuda/" && !Header.contains('.'));
    if (IsCccl && !Log.isUnder(Include, std::mem_fn(&Guard::IsDoubtful)))
      KeepFirst(Uses.CcclHeader, Include.Where);
    if (llvm::is_contained({"torch/", "ATen/", "c10/", "THC/"}, Folder))
      KeepFirst(Uses.TorchHeader, Include.Where);
    if (Header == "ATen/cuda/CUDAContext.h")
      KeepFirst(Uses.TorchStreamHeader, Include.Where);
    Uses.HasLegacyCublas |= Header == "cublas.h";
    HasNewCublas |= Header == "cublas_v2.h";
  }
  Uses.HasLegacyCublas &= !HasNewCublas;
}

void findHostUsage(const Code &Host, const SourceFlags &Flags, Usage &Uses) {
  noteHeaders(Host.Source.Directives, Uses);
  findRemovedApis(Host, Uses);
  findArchTestsInHost(Host, Flags.Lang == Language::Cuda, Uses);
  describeKernels(Host, Uses);
  findSpaceMismatches(Host, Uses);
  for (const Definition &Function : Host.Declared.Definitions)
    if (Function.Body != NoIndex && Function.Head.IsDeviceCode)
      findDivergentBarriers(Host, Function, Uses);
}

} // namespace cudalint
