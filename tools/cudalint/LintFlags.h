// The flags of every command that reads a project.

#ifndef CUDALINT_TOOLS_CUDALINT_LINTFLAGS_H
#define CUDALINT_TOOLS_CUDALINT_LINTFLAGS_H

#include "Command.h"
#include "cudalint/Driver/Lint.h"

namespace cudalint {

class LintFlags {
public:
  /// Reading builds needs no flags for rules, GPUs, workers or the cache.
  enum class Purpose { Linting, ReadingBuilds };

  explicit LintFlags(Command &Owner, Purpose For = Purpose::Linting);

  /// An error names the flag that is wrong.
  Expected<LintRequest> request() const;

private:
  Error readRules(Settings &Flags) const;
  Error readTargets(Settings &Flags) const;

  llvm::cl::list<std::string> Paths;
  llvm::cl::list<std::string> Select, ExtendSelect, Ignore, Exclude;
  llvm::cl::opt<std::string> Config;
  llvm::cl::opt<std::string> CudaVersion, TorchVersion;
  llvm::cl::list<std::string> Gpus;
  llvm::cl::list<std::string> Variables;
  llvm::cl::opt<std::string> BuildDirectory;
  llvm::cl::opt<unsigned> Jobs;
  llvm::cl::opt<bool> NoCache;
  llvm::cl::opt<std::string> CacheDirectory;
};

/// What plain `cudalint` asks for.
Expected<LintRequest> requestForWorkingDirectory();

/// \p Failure, with the name of the flag that caused it.
Error flagError(const llvm::cl::Option &Flag, Error Failure);

} // namespace cudalint

#endif
