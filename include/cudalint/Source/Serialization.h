// Facts as bytes. The format is private to one build of the program.

#ifndef CUDALINT_SOURCE_SERIALIZATION_H
#define CUDALINT_SOURCE_SERIALIZATION_H

#include "cudalint/Source/SourceAnalyzer.h"
#include "llvm/ADT/DenseMap.h"

namespace cudalint {

std::string serialize(const SourceResult &Result);

/// Reads results back, keeping one copy of each function that units share.
class FactsReader {
public:
  explicit FactsReader(FileStore &Files) : Files(Files) {}

  /// Nothing if the bytes are damaged, or do not fit the files.
  std::optional<SourceResult> read(StringRef Bytes);
  /// Reads no more than SourceResult::Inputs.
  std::optional<std::vector<SourceInput>> readInputs(StringRef Bytes);

private:
  friend class FactsDecoder;

  FileStore &Files;
  llvm::DenseMap<uint64_t, const SourceFile *> FileOfHash;
  llvm::DenseMap<uint64_t, std::shared_ptr<const Function>> FunctionOfHash;
};

} // namespace cudalint

#endif
