#include "OutsideLaunches.h"

namespace cudalint {

void wantWithOutsideLaunches(SourcePlan &Plan) {
  // Of several blocks, each may be for other template arguments.
  llvm::StringMap<Unit::OutsideLaunch> ByKernel;
  for (const auto &[Path, File] : Plan.Files)
    for (const Unit &Facts : File.Units)
      for (const Unit::OutsideLaunch &Each : Facts.OutsideLaunches)
        if (std::vector<int64_t> &Block =
                ByKernel.try_emplace(Each.Kernel, Each).first->second.Block;
            Block != Each.Block)
          Block.clear();
  for (auto &[Path, File] : Plan.Files) {
    std::set<StringRef> Kernels;
    for (const Unit &Facts : File.Units)
      Kernels.insert(Facts.UnlaunchedKernels.begin(),
                     Facts.UnlaunchedKernels.end());
    for (StringRef Kernel : Kernels)
      if (Unit::OutsideLaunch Known = ByKernel.lookup(Kernel);
          !Known.Block.empty())
        File.LaunchesElsewhere.push_back(std::move(Known));
    if (!File.LaunchesElsewhere.empty())
      File.forget();
  }
}

} // namespace cudalint
