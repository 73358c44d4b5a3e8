#include "cudalint/Binary/Inspection.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"
#include <gmock/gmock.h>

namespace cudalint {
namespace {

using namespace llvm::support::endian;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Kind = GpuModule::Kind;

/// A fat binary with one PTX image for compute_80; LZ4 if \p UnpackedSize is
/// given.
std::string fatBinary(StringRef Ptx, uint64_t UnpackedSize = 0) {
  std::string Container(16, '\0'), Image(64, '\0');
  write32le(Container.data(), 0xba55ed50);
  write16le(&Container[6], Container.size());
  write64le(&Container[8], Image.size() + Ptx.size());
  write16le(Image.data(), 1);
  write32le(&Image[4], Image.size());
  write64le(&Image[8], Ptx.size());
  write32le(&Image[16], Ptx.size());
  write32le(&Image[28], 80);
  write64le(&Image[40], UnpackedSize ? 0x2000 : 0);
  write64le(&Image[56], UnpackedSize);
  return Container + Image + Ptx.str();
}

Expected<BinaryFile> read(StringRef Bytes) { return readBinary({Bytes, ""}); }

GpuModule onlyModule(StringRef Bytes) {
  return llvm::cantFail(read(Bytes)).Modules.at(0);
}

GpuModule moduleWith(StringRef Images, Kind Type = Kind::Whole) {
  GpuModule Module{Type};
  Module.HasDeviceCode = true;
  for (StringRef Image : llvm::split(Images, ' '))
    Module.Images.push_back(
        {*Arch::parse(Image.split('_').second), Image.starts_with("compute_")});
  return Module;
}

BinaryFile programOf(std::vector<GpuModule> Modules) {
  return {BinaryFile::Kind::Executable, std::move(Modules)};
}

std::vector<size_t> staleIn(std::vector<GpuModule> Modules) {
  std::vector<size_t> Indices;
  for (const auto &Stale : findStaleModules(programOf(std::move(Modules))))
    llvm::append_range(Indices, Stale.Indices);
  return Indices;
}

TEST(FatBinary, FindsDefinitionsInPtx) {
  EXPECT_THAT(
      onlyModule(fatBinary(".target sm_80\n.visible .entry k(\n")).Kernels,
      ElementsAre("k"));
  EXPECT_TRUE(
      onlyModule(fatBinary(".target sm_80\n.const .u32 c;")).HasDeviceCode);
  EXPECT_FALSE(
      onlyModule(fatBinary(".target sm_80\n.extern .func f;")).HasDeviceCode);
}

TEST(FatBinary, UnpacksLz4WithAnOverlappingMatch) {
  // 15 + 1 literals, then five bytes from one byte back, then one literal.
  std::string Packed =
      std::string("\xf1\x01.target\n.entry k\x01") + '\0' + "\x10(";
  EXPECT_THAT(onlyModule(fatBinary(Packed, 22)).Kernels, ElementsAre("kkkkkk"));
}

TEST(FatBinary, AnUnreadableImageCountsAsCode) {
  for (uint64_t Size : {uint64_t(5), uint64_t(1) << 60})
    EXPECT_TRUE(onlyModule(fatBinary("\x10x\xff\xff", Size)).HasDeviceCode);
}

TEST(FatBinary, EveryTruncationIsAnError) {
  std::string Whole = fatBinary(".target sm_80\n");
  for (size_t Size = 4; Size < Whole.size(); ++Size)
    EXPECT_THAT(llvm::toString(read(Whole.substr(0, Size)).takeError()),
                HasSubstr("truncated"));
}

TEST(UndefinedSymbols, IncludeWhatThisProgramTakesFromLibc) {
  auto Self = llvm::MemoryBuffer::getFile("/proc/self/exe");
  auto Symbols = llvm::cantFail(readObjectSymbols(**Self)).front().Needed;
  EXPECT_THAT(Symbols, testing::Contains("__libc_start_main"));
  EXPECT_THAT(Symbols, testing::Not(testing::Contains("main")));
}

TEST(Inspection, TheDriverRedoesADeviceLinkOnlyFromAllItsInputs) {
  BinaryFile File = programOf({moduleWith("sm_80", Kind::Linked),
                               moduleWith("compute_80", Kind::Relocatable),
                               moduleWith("sm_75", Kind::Relocatable)});
  EXPECT_EQ(judgeGpu(File, {86}).Result, Coverage::Native);
  EXPECT_THAT(judgeGpu(File, {90}).Blockers, ElementsAre(2));
  File.Modules.back().Images.push_back({{90}});
  EXPECT_EQ(judgeGpu(File, {90}).Result, Coverage::ThroughPtx);
}

TEST(Inspection, NamesTheModuleThatDiffers) {
  GpuModule Old = moduleWith("sm_75"), New = moduleWith("sm_90 compute_90");
  GpuModule Wide = moduleWith("sm_75 compute_75");
  EXPECT_THAT(staleIn({New, New}), IsEmpty());
  EXPECT_THAT(staleIn({New, Old}), ElementsAre(1));
  EXPECT_THAT(staleIn({Old, Old, New}), ElementsAre(2));
  EXPECT_THAT(staleIn({Old, Old, Wide}), ElementsAre(0, 1));
  Old.HasDeviceCode = false;
  EXPECT_THAT(staleIn({New, Old}), IsEmpty());
}

TEST(Inspection, DriverNamesMatterOnlyToDlsym) {
  BinaryFile File = programOf({});
  File.DriverFunctionStrings = {"cuInit"};
  EXPECT_THAT(findUnreachableDriverFunctions(File).Strings, IsEmpty());
  File.UndefinedSymbols = {"dlsym"};
  EXPECT_THAT(findUnreachableDriverFunctions(File).Strings,
              ElementsAre("cuInit"));
  File.UndefinedSymbols.emplace_back("cudaGetDriverEntryPoint");
  EXPECT_THAT(findUnreachableDriverFunctions(File).Strings, IsEmpty());
}

} // namespace
} // namespace cudalint
