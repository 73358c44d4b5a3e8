#include "cudalint/Cuda/Library.h"
#include "Tables.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {
namespace {

struct LibraryTable {
  std::vector<CudaLibrary> Libraries;
  llvm::DenseMap<StringRef, unsigned> IndexOfName;
};

} // namespace

static const LibraryTable &libraryTable() {
  static const LibraryTable Table = [] {
    LibraryTable Result;
    for (const auto &Row : readCudaTable("libraries.txt")) {
      unsigned Index = Result.Libraries.size();
      Result.Libraries.push_back(
          {Row[0], Row[1], Row[2], Row[3], !Row[4].empty(), {}, Index});
      llvm::SplitString(Row[6], Result.Libraries.back().Loads);
      SmallVector<StringRef> Names = {Row[0]};
      llvm::SplitString(Row[5], Names);
      for (StringRef Name : Names)
        Result.IndexOfName[Name] = Index;
    }
    return Result;
  }();
  return Table;
}

ArrayRef<CudaLibrary> cudaLibraries() { return libraryTable().Libraries; }
const CudaLibrary &driverLibrary() { return cudaLibraries()[0]; }
const CudaLibrary &runtimeLibrary() { return cudaLibraries()[1]; }

const CudaLibrary *libraryNamed(StringRef Name) {
  Name.consume_back("_static");
  const auto &Indices = libraryTable().IndexOfName;
  auto Found = Indices.find(Name);
  return Found == Indices.end() ? nullptr : &cudaLibraries()[Found->second];
}

const CudaLibrary *libraryOfFunction(StringRef Function) {
  static const auto Owners = [] {
    llvm::DenseMap<StringRef, const CudaLibrary *> Result;
    for (const CudaLibrary &Library : cudaLibraries())
      for (const auto &Row : readCudaTable(Library.LinkName.str() + ".txt"))
        for (StringRef Name : llvm::split(Row[0], ' '))
          Result.try_emplace(Name, &Library);
    return Result;
  }();
  // The tables hold each function once, without the suffixes of its versions.
  Function.consume_back("_64");
  StringRef Stem = Function.rtrim("0123456789");
  return Owners.lookup(Stem.consume_back("_v") ? Stem : Function);
}

} // namespace cudalint
