// The fixes whose wording depends on the build language.

#ifndef CUDALINT_BUILD_BUILDEDITOR_H
#define CUDALINT_BUILD_BUILDEDITOR_H

#include "cudalint/Build/BuildModel.h"
#include "cudalint/Cuda/Library.h"

namespace cudalint {

/// Edits one build. Works from the model and the text that its spans point
/// into, and does no I/O. Gives no fix where none is sure to leave a working
/// build.
class BuildEditor {
public:
  virtual ~BuildEditor() = default;

  /// Keeps the literal architectures of \p Step as a default that the user can
  /// override.
  virtual std::optional<Fix> makeOverridable(TargetInBuild In,
                                             const Compile &Step) = 0;

  /// Links \p Library. With \p KeepIfUnused it must survive `--as-needed`,
  /// because the program only looks its functions up at run time.
  virtual std::optional<Fix> link(TargetInBuild In, const CudaLibrary &Library,
                                  bool KeepIfUnused) = 0;

  /// Lets the target's device code call that of \p Definer, which is the target
  /// itself or one of its libraries.
  virtual std::optional<Fix> makeRelocatable(TargetInBuild In,
                                             const Target &Definer) = 0;
  /// Whether this build may spell `all-major` in place of \p Flag, given a
  /// toolkit that knows it.
  virtual bool allowsAllMajor(TargetInBuild In, const ArchFlag &Flag) = 0;

  /// What the user must do for changed architectures to take effect, or "".
  virtual StringRef adviceAfterArchChange() const = 0;
};

std::unique_ptr<BuildEditor> makeEditor(const Build &Project);
std::unique_ptr<BuildEditor> cmakeEditor(const Build &Project);
std::unique_ptr<BuildEditor> pythonEditor();
std::unique_ptr<BuildEditor> scriptEditor();

/// Null for a build that is not to be edited.
std::unique_ptr<BuildEditor> editorFor(const Build &Project);

} // namespace cudalint

#endif
