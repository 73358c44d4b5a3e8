// Source text in, facts out.

#ifndef CUDALINT_SOURCE_SOURCEANALYZER_H
#define CUDALINT_SOURCE_SOURCEANALYZER_H

#include "cudalint/Core/FileStore.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "cudalint/Source/Facts.h"

namespace cudalint {

/// Of a unit with no large library. Applications have up to a thousand.
inline constexpr size_t MaxDeviceFunctions = 3000;

/// The part of a compile that decides what the preprocessor sees.
struct SourceFlags {
  Language Lang = Language::Cuda;
  /// The value of CUDA_VERSION.
  unsigned CudaVersion = 0;
  /// "17" for C++17; empty for the compiler's default.
  std::string Standard;
  std::vector<std::string> Defines;
  std::vector<std::string> IncludeDirs;
  std::vector<std::string> ForcedIncludes;
  /// Absent headers whose macros are all among Defines.
  std::vector<std::string> MadeHeaders;
  /// The macros among Defines that only an absent header may define.
  std::vector<std::string> Supposed;

  auto operator<=>(const SourceFlags &) const = default;
};

/// A name, a header or `<<<` whose uses the settings ask for.
struct WatchedName {
  std::string Name;
  /// What is to be used instead; may be empty.
  std::string Substitute;
};

/// One file, with every set of flags that a build compiles it with.
struct SourceJob {
  std::string Path;
  std::vector<const SourceFlags *> Variants;
  /// Flags that may be wanted later. They get a unit if one of those fits them.
  std::vector<const SourceFlags *> Spares;
  /// The architectures that its device code is compiled for, ascending.
  std::vector<Arch> Archs;
  /// None for flags that are wanted for their host code alone.
  enum class Kernels : uint8_t {
    None,
    /// As the rules ask, if the file itself may have device code.
    IfOwn,
    AsRulesAsk,
    All
  } Lowers = Kernels::AsRulesAsk;
  /// No finding is wanted in its headers.
  bool SparesHeaders = false;
  /// Clang has failed on it before, so its kernels are left unjudged.
  bool SparesClang = false;
  /// As in Unit, unless the file turns out to have CUDA code of its own.
  bool SkipsHeaders = false;
  /// The macros that some build of it defines, and so is the judge of. Sorted.
  std::vector<std::string> BuildMacros;
  /// Its flags may define more.
  bool HasUnknownFlags = false;
  std::vector<WatchedName> Watched;
  /// For some of its kernels, the one block that other files launch them with.
  std::vector<Unit::OutsideLaunch> LaunchesElsewhere;
};

/// A path that the preprocessor tried, whether or not it found anything.
struct SourceInput {
  std::string Path;
  uint64_t Fingerprint = 0;
};

struct SourceResult {
  /// The result holds for as long as these keep their fingerprints.
  std::vector<SourceInput> Inputs;
  /// Flags that make no difference to the file share a unit.
  std::vector<Unit> Units;
  /// For each of the job's variants and spares, its index in Units or NoIndex.
  std::vector<uint32_t> UnitOfVariant;
};

/// Whether \p Path is a Python file that may hand a kernel to NVRTC. A job may
/// name such a file.
bool mayHoldCupyKernels(FileStore &Files, StringRef Path);

class ArchiveReader;
class ArchiveWriter;
class Code;
class FlowStore;
class KernelStore;
class Preprocessor;

/// A rule's step in the worker, and the means to store the plain data that it
/// gives. All are null for a rule that is off.
struct FactReader {
  std::shared_ptr<const void> (*Read)(Code &) = nullptr;
  void (*Store)(ArchiveWriter &, const void *) = nullptr;
  std::shared_ptr<const void> (*Load)(ArchiveReader &) = nullptr;
};

/// Reads only the project's own files. Toolkit headers are replaced by their
/// version macros, and any other absent header is skipped.
class SourceAnalyzer {
public:
  /// A header that the flags do not lead to is looked for in \p ProjectFiles.
  SourceAnalyzer(FileStore &Files, ArrayRef<std::string> ProjectFiles,
                 ArrayRef<FactReader> Readers);
  ~SourceAnalyzer();

  /// Loads now what most CUDA sources need, so that workers can share it.
  void preload();

  /// The job's file must be readable.
  SourceResult analyze(const SourceJob &Job);
  /// Shows the host pass to \p Visit, and reads no facts.
  void inspect(const SourceJob &Job, const SourceFlags &Flags,
               function_ref<void(Code &)> Visit);

  /// Call it when the store has got another text for some file. What is kept of
  /// the other files still serves.
  void noteEdits();
  /// Whether \p Input is still what it was.
  bool isUnchanged(const SourceInput &Input);

  ArrayRef<FactReader> readers() const { return Readers; }

private:
  FileStore &Files;
  ArrayRef<FactReader> Readers;
  std::unique_ptr<Preprocessor> Frontend;
  std::unique_ptr<KernelStore> Kernels;
  std::unique_ptr<FlowStore> Flows;
};

} // namespace cudalint

#endif
