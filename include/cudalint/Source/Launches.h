// A launch is one thing, whether chevrons or a call of the API spell it.

#ifndef CUDALINT_SOURCE_LAUNCHES_H
#define CUDALINT_SOURCE_LAUNCHES_H

#include "cudalint/Source/Calls.h"
#include "cudalint/Source/Variables.h"

namespace cudalint {

struct LaunchSite {
  /// An argument, or a field within one.
  struct Setting {
    /// Null if it is left out.
    const syntax::Node *Expression = nullptr;
    syntax::FieldPath Path;
  };
  using Size = std::optional<int64_t>;
  using Sizes = std::array<Size, 3>;

  /// Chevrons, or an Invocation.
  const syntax::Node *Whole = nullptr;
  /// Where it is spelt, which may be in a macro's definition.
  Span Where;
  const syntax::Node *Kernel = nullptr;
  /// As it is spelt at the launch, without template arguments.
  std::string KernelText;
  std::array<Setting, 3> Grid, Block;
  Setting SharedBytes, Stream;
  /// The kernel's own arguments, where they are listed and not in an array.
  ArrayRef<const syntax::Node *> Arguments;

  const syntax::Chevrons *chevrons() const {
    return syntax::as<syntax::Chevrons>(Whole);
  }
  /// The kernel's last name, with variables followed.
  std::string kernelName(const syntax::Frame &In) const;
  /// The kernels that it may start.
  SmallVector<syntax::Callee, 1> kernels(const syntax::Frame &In) const;
  /// Without the sizes that cannot be launched, which are another rule's.
  Sizes launchableBlock(const syntax::Frame &In) const;

  static Size valueOf(const Setting &Part, const syntax::Frame &In);
  static Sizes valuesOf(const std::array<Setting, 3> &Parts,
                        const syntax::Frame &In);
};

/// In the order of the text.
std::vector<LaunchSite> findLaunches(const syntax::Frame &Empty,
                                     const Locator &Places);

/// The functions of the runtime and the driver that launch a kernel.
ArrayRef<StringRef> launchFunctions();

} // namespace cudalint

#endif
