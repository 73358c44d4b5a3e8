// Runs a kernel on a witness under compute-sanitizer.

#ifndef CUDALINT_VERIFY_HARNESS_H
#define CUDALINT_VERIFY_HARNESS_H

#include "cudalint/Core/Finding.h"
#include "cudalint/Verify/Machine.h"
#include <chrono>

namespace cudalint {

/// What follows a source to make a program whose argument chooses a witness.
std::string harnessFor(ArrayRef<const Witness *> All);

/// Beside nvcc, or else on PATH.
Expected<std::string> findSanitizer(const InstalledNvcc &Nvcc);

struct KernelRun {
  enum class Kind {
    NotRun,
    Clean,
    /// The tool has reported a fault, or the kernel has hung at a barrier.
    Faulty,
    /// It ended in some other error.
    Failed,
  };

  Kind Was = Kind::NotRun;
  /// The tool's first words on the fault, or why there is no verdict.
  std::string Detail;
  /// Each `file.cu:12` that the tool names. None for a kernel that hangs.
  std::vector<std::string> Places;
};

KernelRun runHarness(StringRef Sanitizer, StringRef Program, size_t Index,
                     const Witness &Proof, std::chrono::seconds TimeLimit);

} // namespace cudalint

#endif
