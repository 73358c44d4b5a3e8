// Compares the tables with every nvcc on PATH.

#include "cudalint/Verify/Flags.h"
#include "cudalint/Verify/Prediction.h"
#include "cudalint/Verify/ScratchDirectory.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include <gmock/gmock.h>
#include <set>

namespace cudalint {
namespace {

using Names = std::set<std::string>;

class RealToolkits : public testing::Test {
protected:
  void SetUp() override {
    std::string Folders = llvm::sys::Process::GetEnv("PATH").value_or("");
    for (StringRef Folder : llvm::split(Folders, ':'))
      if (auto Nvcc =
              llvm::expectedToOptional(findNvcc(Folder.str() + "/nvcc")))
        Compilers.try_emplace(Nvcc->Banner, *Nvcc);
    if (Compilers.empty())
      GTEST_SKIP() << "there is no nvcc on PATH";
  }

  /// What nvcc prints, if it succeeds.
  std::optional<std::string> ask(const InstalledNvcc &Nvcc, StringRef Flags) {
    SmallVector<StringRef> Command = {Nvcc.Path};
    llvm::SplitString(Flags, Command);
    std::string Log = Scratch.path() + "/" + std::to_string(++Questions);
    if (llvm::sys::ExecuteAndWait(Nvcc.Path, Command, std::nullopt,
                                  {std::nullopt, Log, Log}) != 0)
      return std::nullopt;
    return (*llvm::MemoryBuffer::getFile(Log))->getBuffer().str();
  }

  /// The images that nvcc would put into the fat binary.
  Names observedImages(const InstalledNvcc &Nvcc, const std::string &Flags) {
    auto Steps = ask(Nvcc, "--dryrun -fatbin -x cu /dev/null " + Flags);
    if (!Steps)
      return {"rejected"};
    Names Images;
    for (StringRef Image :
         llvm::drop_begin(llvm::split(*Steps, "--image3=kind="))) {
      auto [Kind, Rest] = Image.split(",sm=");
      Images.insert((Kind == "ptx" ? "compute_" : "sm_") +
                    Rest.split(',').first.str());
    }
    return Images;
  }

  static Names predictedImages(const InstalledNvcc &Nvcc, StringRef Flags) {
    Expectation Expected =
        expect(llvm::cantFail(parseArchFlags(Flags)), Nvcc.toolkit(), {});
    if (Expected.Failure)
      return {"rejected"};
    Names Images;
    for (const GpuCode &Image : Expected.Images)
      Images.insert(Image.str());
    return Images;
  }

  void compare(const std::string &Flags) {
    for (const InstalledNvcc &Nvcc : llvm::make_second_range(Compilers))
      EXPECT_EQ(predictedImages(Nvcc, Flags), observedImages(Nvcc, Flags))
          << "nvcc " << Nvcc.Version.str() << " " << Flags;
  }

  std::map<std::string, InstalledNvcc> Compilers;
  ScratchDirectory Scratch = llvm::cantFail(ScratchDirectory::create());
  unsigned Questions = 0;
};

TEST_F(RealToolkits, ListTheArchitecturesOfTheTable) {
  for (const InstalledNvcc &Nvcc : llvm::make_second_range(Compilers)) {
    EXPECT_EQ(Nvcc.toolkit().version(), Nvcc.Version.str());
    Names InTable, Listed;
    for (Arch Each : Nvcc.toolkit().Archs)
      InTable.insert("sm_" + Each.plain().str());
    std::string List = ask(Nvcc, "--list-gpu-code").value_or("");
    for (StringRef Name : llvm::split(StringRef(List).trim(), '\n'))
      Listed.insert(Name.rtrim("af").str());
    EXPECT_EQ(InTable, Listed) << "nvcc " << Nvcc.Version.str();
  }
}

TEST_F(RealToolkits, BuildWhatIsPredictedForEachArchitecture) {
  for (Arch Each : knownArchs()) {
    compare("-arch=sm_" + Each.str());
    if (Each.Number < 89)
      continue;
    compare("-arch=sm_" + Each.str() + "a");
    compare("-arch=sm_" + Each.str() + "f");
  }
}

TEST_F(RealToolkits, BuildWhatIsPredictedForEachPairing) {
  for (const char *Virtual : {"80", "90a", "100", "100f"})
    for (const char *Code : {"sm_75", "sm_90", "sm_90a", "sm_100", "sm_100f",
                             "sm_103", "sm_120", "compute_80", "compute_100"})
      compare("-gencode arch=compute_" + std::string(Virtual) +
              ",code=" + Code);
}

TEST_F(RealToolkits, BuildWhatIsPredictedForEachSpelling) {
  for (const char *Flags :
       {"", "-arch=all", "-arch=all-major", "-arch=compute_80",
        "-arch=compute_90a", "-arch=86", "-arch=sm_8.6",
        "-arch=compute_80 -code=sm_80,sm_86,compute_80",
        "-arch=sm_80 -code=sm_80", "-gencode arch=sm_80,code=sm_80",
        "-gencode=arch=compute_75,code=[sm_75,compute_75]",
        "-arch=sm_20 -arch=sm_80", "-arch=sm_80 -arch=sm_20",
        "-arch=sm_75 -gencode arch=compute_90,code=sm_90",
        "-arch=all-major -gencode arch=compute_86,code=sm_86",
        "-arch=sm_100 -gencode arch=compute_100f,code=sm_100f"})
    compare(Flags);
}

} // namespace
} // namespace cudalint
