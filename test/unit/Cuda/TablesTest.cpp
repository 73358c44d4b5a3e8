#include "cudalint/Cuda/Library.h"
#include "cudalint/Cuda/Toolkit.h"
#include "gtest/gtest.h"

namespace cudalint {
namespace {

std::string gpuNamed(StringRef Name) {
  Expected<Arch> Gpu = parseGpu(Name);
  return Gpu ? Gpu->dotted() : llvm::toString(Gpu.takeError());
}

TEST(Gpus, AreNamedAsUsersNameThem) {
  for (StringRef Name : {"8.6", "86", "sm_86", "RTX 3090", "rtx3090",
                         "NVIDIA GeForce RTX 3060 Ti"})
    EXPECT_EQ(gpuNamed(Name), "8.6") << Name.str();
  EXPECT_EQ(gpuNamed("NVIDIA A100-SXM4-80GB"), "8.0");
  EXPECT_EQ(gpuNamed("Quadro RTX 6000"), "7.5");
  EXPECT_EQ(gpuNamed("RTX 6000 Ada Generation"), "8.9");
  EXPECT_EQ(gpuNamed("12.0"), "12.0");
}

TEST(Gpus, NoTwoCardsShareAName) {
  for (Arch Gpu : knownArchs())
    for (StringRef Card : cardsOf(Gpu))
      EXPECT_EQ(gpuNamed(Card), Gpu.dotted()) << Card.str();
}

TEST(Toolkits, RangesTakeWholeMajorVersions) {
  EXPECT_EQ(describeToolkits(llvm::cantFail(parseToolkitRange("11-12"))),
            "CUDA 11.0 to 12.9");
  EXPECT_EQ(describeToolkits(llvm::cantFail(parseToolkitRange("12.6.3"))),
            "CUDA 12.6");
}

TEST(Libraries, KnowTheirFunctionsAndNoOthers) {
  auto Owner = [](StringRef Function) {
    const CudaLibrary *Library = libraryOfFunction(Function);
    return Library ? Library->LinkName : "";
  };
  EXPECT_EQ(Owner("cuMemAlloc_v2"), "cuda");
  EXPECT_EQ(Owner("cudaMalloc"), "cudart");
  EXPECT_EQ(Owner("cublasSgemm_v2_64"), "cublas");
  EXPECT_EQ(Owner("cublasLtMatmul"), "cublasLt");
  EXPECT_EQ(Owner("nvJitLinkCreate"), "nvJitLink");
  for (StringRef Name : {"cuCadd", "cudaCheck", "curand_init", "cuDNNCheck"})
    EXPECT_EQ(Owner(Name), "") << Name.str();
}

} // namespace
} // namespace cudalint
