// Chooses the kernels and instantiations that Clang is to see, and keeps what
// comes of each by its text and its arguments.

#ifndef CUDALINT_LIB_SOURCE_DEVICE_DEVICECODE_H
#define CUDALINT_LIB_SOURCE_DEVICE_DEVICECODE_H

#include "Device/ClangRunner.h"
#include "Device/FileWords.h"
#include "Device/NeededFiles.h"
#include "cudalint/Source/Code.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint {

/// What a worker keeps from one unit to the next.
class KernelStore {
public:
  explicit KernelStore(FileStore &Files) : Files(Files) {}

  Prelude &prelude();
  /// Null for a kernel that Clang had no body for.
  std::optional<std::shared_ptr<const Kernel>> find(uint64_t Key) const;
  void add(uint64_t Key, std::shared_ptr<const Kernel> Form);

  std::map<uint64_t, std::shared_ptr<const void>> Verdicts;
  MacroTexts Macros;
  FileWords Words;

private:
  FileStore &Files;
  std::optional<Prelude> Builtin;
  std::map<uint64_t, std::shared_ptr<const Kernel>> Forms;
  /// The values of all the kept forms together.
  size_t Size = 0;
};

class DeviceCode {
public:
  DeviceCode(Code &In, KernelStore &Store) : In(In), Store(Store) {}

  /// As Code::kernelsLeadingTo.
  std::vector<KernelInstance>
  kernelsLeadingTo(ArrayRef<uint32_t> Tokens, ArrayRef<uint32_t> EvenInHelpers);

  /// What the functions may lean on, in any pass. Lists the
  /// kernels that are too large to be read, and leaves them out.
  Needs needsOf(ArrayRef<const syntax::Routine *> Functions);

private:
  struct Wanted {
    KernelRequest Request;
    KernelInstance Result;
  };

  Pieces &pieces();
  /// Nothing if it is too large.
  std::optional<Slice> sliceOf(const syntax::Routine &Function);
  void addInstances(const syntax::Routine &Function, std::vector<Wanted> &Into);
  uint64_t keyOf(const Slice &Needed);
  /// Gives each its form, from the store or from Clang.
  void lower(std::vector<Wanted> &All);
  void noteOutcome(const Wanted &Done);

  Code &In;
  KernelStore &Store;
  std::optional<Pieces> Declared;
};

/// `::ns::k<float, 4>`, or `::ns::k` for no template; empty if an argument is
/// not known or cannot be named from outside a function.
std::string spellInstantiation(const syntax::Routine &Template,
                               const syntax::Frame &In);

/// What is known of the launch that names the kernel, if it is one.
KernelLaunch launchOf(Code &In, const syntax::FunctionInstance &Use);

} // namespace cudalint

#endif
