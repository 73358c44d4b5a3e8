#include "cudalint/Cuda/ApiTables.h"
#include "Tables.h"
#include "cudalint/Cuda/Releases.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

using NameIndex = llvm::DenseMap<StringRef, SmallVector<unsigned, 1>>;

static ArrayRef<unsigned> lookUp(const NameIndex &Index, StringRef Name) {
  auto Found = Index.find(Name);
  return Found == Index.end() ? ArrayRef<unsigned>() : Found->second;
}

std::string RemovedApi::describeRelease() const {
  if (IsOfTorch)
    return "PyTorch " + spellRelease(Since);
  if (!Release.empty())
    return Release.str();
  return llvm::formatv("CUDA {0}.{1}", Since / 1000, Since % 1000 / 10);
}

static void parseReplacement(StringRef Cell, RemovedApi &Row) {
  if (Row.Type == RemovedApi::Kind::Signature) {
    Row.Replacement = Cell;
    return;
  }
  for (StringRef Word : llvm::split(Cell, ' ')) {
    if (Word.consume_front("<"))
      Row.Include = Word.drop_back();
    else if (Word.consume_front("@"))
      Row.Shim = Word;
    else if (Word.consume_front("-"))
      llvm::to_integer(Word, Row.DroppedArgument);
    else
      Row.Replacement = Word;
  }
}

static RemovedApi parseRemoved(ArrayRef<StringRef> Cells, bool IsOfTorch) {
  using Kind = RemovedApi::Kind;
  RemovedApi Row;
  auto [Type, Detail] = Cells[0].split(' ');
  Row.Type = llvm::StringSwitch<Kind>(Type)
                 .Case("base", Kind::Base)
                 .Case("field", Kind::Field)
                 .Case("header", Kind::Header)
                 .Case("sample", Kind::Sample)
                 .Case("library", Kind::Library)
                 .Case("device", Kind::Device)
                 .Case("template", Kind::Template)
                 .Case("signature", Kind::Signature)
                 .Case("warp", Kind::Warp)
                 .Case("ptx", Kind::Ptx)
                 .Case("dispatch", Kind::Dispatch)
                 .Case("method", Kind::Method)
                 .Case("state", Kind::State)
                 .Default(Kind::Name);
  Row.IsOfTorch = IsOfTorch;
  (Row.Type == Kind::Signature ? Row.Arguments : Row.Scope) = Detail;
  llvm::to_integer(Cells[1].split(' ').first, Row.Since);
  Row.Release = Cells[1].split(' ').second;
  Cells[2].split(Row.Names, ' ');
  parseReplacement(Cells[3], Row);
  Row.Advice = Cells[4];
  return Row;
}

namespace {

struct RemovedTables {
  RemovedTables() {
    std::vector<std::pair<RemovedApi, bool>> All;
    for (StringRef Table :
         {"removed.txt", "removed-torch.txt", "cuda-names.txt",
          "cudnn-names.txt", "torch-names.txt"})
      for (const auto &Cells : readCudaTable(Table))
        All.emplace_back(parseRemoved(Cells, Table.contains("torch")),
                         Table.ends_with("-names.txt"));
    size_t Names = 0;
    for (const RemovedApi &Row : llvm::make_first_range(All))
      Names += Row.Names.size();
    Index.reserve(Names);
    for (auto &[Row, IsGenerated] : All)
      add(std::move(Row), IsGenerated);
  }

  /// A row that was written by hand says more than a generated one.
  void add(RemovedApi Row, bool IsGenerated) {
    for (StringRef Name : Row.Names) {
      auto &Listed = Index[Name];
      if (!IsGenerated || llvm::none_of(Listed, [&](unsigned Other) {
            return Other < Rows.size() && Rows[Other].Scope == Row.Scope;
          }))
        Listed.push_back(Rows.size());
    }
    Rows.push_back(std::move(Row));
  }

  std::vector<RemovedApi> Rows;
  NameIndex Index;
};

} // namespace

static const RemovedTables &removedTables() {
  static const RemovedTables Tables;
  return Tables;
}

ArrayRef<RemovedApi> removedApis() { return removedTables().Rows; }

ArrayRef<unsigned> removedApisNamed(StringRef Name) {
  return lookUp(removedTables().Index, Name);
}

ArrayRef<DeviceBuiltin> deviceBuiltins() {
  static const std::vector<DeviceBuiltin> All = [] {
    std::vector<DeviceBuiltin> Result;
    for (const auto &Row : readCudaTable("builtins.txt")) {
      DeviceBuiltin Each{.Header = Row[4],
                         .Test =
                             llvm::join(llvm::split(Row[5], " or "), " || ")};
      llvm::to_integer(Row[3].split('-').first, Each.FirstArch);
      llvm::to_integer(Row[3].split('-').second, Each.LastArch);
      for (StringRef Name : llvm::split(Row[0], ' '))
        for (StringRef Type : llvm::split(Row[2], ", ")) {
          Each.Name = Name;
          Each.Parameters = llvm::join(llvm::split(Row[1], 'T'), Type);
          Result.push_back(Each);
        }
    }
    return Result;
  }();
  return All;
}

ArrayRef<HeaderNames> headerNames() {
  static const std::vector<HeaderNames> All = [] {
    std::vector<HeaderNames> Result;
    for (const auto &Row : readCudaTable("includes.txt"))
      if (Row[0] == "names")
        Result.push_back(
            {Row[1], SmallVector<StringRef>(llvm::split(Row[2], ' '))});
    return Result;
  }();
  return All;
}

std::optional<bool> bringsNames(StringRef Header, size_t Row, unsigned Gcc) {
  static const auto Brought = [] {
    llvm::StringMap<StringRef> Result;
    for (const auto &Cells : readCudaTable("includes.txt"))
      if (Cells[0] == "brings")
        Result[Cells[1]] = Cells[2];
    return Result;
  }();
  auto Found = Brought.find(Header);
  if (Found == Brought.end())
    return std::nullopt;
  return llvm::any_of(llvm::split(Found->second, ' '), [&](StringRef Entry) {
    auto [Number, Until] = Entry.split('<');
    unsigned First = ~0U;
    llvm::to_integer(Until, First);
    return Number == std::to_string(Row) && Gcc < First;
  });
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
  static const NameIndex Index = [] {
    NameIndex Result;
    for (auto [Position, Row] : llvm::enumerate(gpuFeatures()))
      for (StringRef Each : Row.Names)
        if (auto &Listed = Result[Each.split('.').first];
            !llvm::is_contained(Listed, Position))
          Listed.push_back(Position);
    return Result;
  }();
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
