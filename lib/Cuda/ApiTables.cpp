#include "cudalint/Cuda/ApiTables.h"
#include "Tables.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"

namespace cudalint {

using NameIndex = llvm::DenseMap<StringRef, SmallVector<unsigned, 1>>;

/// PTX instructions are indexed by their first part.
template <typename Row> static NameIndex indexByName(ArrayRef<Row> Rows) {
  NameIndex Index;
  for (auto [Position, Each] : llvm::enumerate(Rows))
    for (StringRef Name : Each.Names) {
      auto &Listed =
          Index[Each.Type == Row::Kind::Ptx ? Name.split('.').first : Name];
      if (!llvm::is_contained(Listed, Position))
        Listed.push_back(Position);
    }
  return Index;
}

static ArrayRef<unsigned> lookUp(const NameIndex &Index, StringRef Name) {
  auto Found = Index.find(Name);
  return Found == Index.end() ? ArrayRef<unsigned>() : Found->second;
}

static RemovedApi parseRemoved(ArrayRef<StringRef> Cells) {
  using Kind = RemovedApi::Kind;
  RemovedApi Row;
  auto [Type, Detail] = Cells[0].split(' ');
  Row.Type = llvm::StringSwitch<Kind>(Type)
                 .Case("field", Kind::Field)
                 .Case("header", Kind::Header)
                 .Case("template", Kind::Template)
                 .Case("signature", Kind::Signature)
                 .Case("warp", Kind::Warp)
                 .Case("ptx", Kind::Ptx)
                 .Default(Kind::Name);
  (Row.Type == Kind::Signature ? Row.Arguments : Row.Scope) = Detail;
  llvm::to_integer(Cells[1], Row.Since);
  llvm::SplitString(Cells[2], Row.Names);
  Row.Replacement = Cells[3];
  Row.Advice = Cells[4];
  return Row;
}

ArrayRef<RemovedApi> removedApis() {
  static const auto Rows = llvm::to_vector<0>(
      llvm::map_range(readCudaTable("removed.txt"), parseRemoved));
  return Rows;
}

ArrayRef<unsigned> removedApisNamed(StringRef Name) {
  static const NameIndex Index = indexByName(removedApis());
  return lookUp(Index, Name);
}

static GpuFeature parseFeature(ArrayRef<StringRef> Cells) {
  using Kind = GpuFeature::Kind;
  GpuFeature Row;
  Row.Type = llvm::StringSwitch<Kind>(Cells[0])
                 .Case("fragment", Kind::Fragment)
                 .Case("ptx", Kind::Ptx)
                 .Default(Kind::Call);
  for (StringRef Spelling : llvm::split(Cells[1], ' '))
    Row.Archs.push_back(*Arch::parse(Spelling));
  llvm::SplitString(Cells[2], Row.Names);
  llvm::SplitString(Cells[3], Row.Qualifiers);
  return Row;
}

ArrayRef<GpuFeature> gpuFeatures() {
  static const auto Rows = llvm::to_vector<0>(
      llvm::map_range(readCudaTable("features.txt"), parseFeature));
  return Rows;
}

ArrayRef<unsigned> gpuFeaturesNamed(StringRef Name) {
  static const NameIndex Index = indexByName(gpuFeatures());
  return lookUp(Index, Name);
}

std::optional<StringRef> deviceHeaderFor(StringRef Header) {
  static const auto Counterparts = [] {
    llvm::StringMap<std::string> Result;
    for (const auto &Row : readCudaTable("host-headers.txt"))
      for (StringRef Name : llvm::split(Row[0], ' '))
        Result[Name] = Row[1].ends_with("*") ? (Row[1].drop_back() + Name).str()
                                             : Row[1].str();
    return Result;
  }();
  auto Found = Counterparts.find(Header);
  if (Found == Counterparts.end())
    return std::nullopt;
  return Found->second;
}

} // namespace cudalint
