#include "cudalint/Cuda/DeviceArchs.h"

namespace cudalint {

std::set<Arch> devicePassesOf(const ArchSet &Archs,
                              ArrayRef<Toolkit> Toolkits) {
  std::set<Arch> Passes;
  ArchSet Symbolic;
  for (const ArchFlag &Flag : Archs.Flags) {
    if (!Flag.isLiteral()) {
      Symbolic.Flags.push_back(Flag);
      continue;
    }
    // `arch=compute_80,code=sm_90` is compiled for 80.
    if (!Flag.Names.empty() && Flag.Names.front().Value)
      Passes.insert(*Flag.Names.front().Value);
    for (GpuCode Image : Flag.Images)
      if (Image.IsPtx)
        Passes.insert(Image.Target);
  }
  if (Archs.isKnown() && (Archs.Flags.empty() || !Symbolic.Flags.empty()))
    for (const Toolkit *Nvcc : {&Toolkits.front(), &Toolkits.back()})
      for (GpuCode Image : Symbolic.images(*Nvcc))
        Passes.insert(Image.Target);
  return Passes;
}

} // namespace cudalint
