#include "cudalint/Build/BuildEditor.h"

namespace cudalint {

std::unique_ptr<BuildEditor> editorFor(const Build &Project) {
  switch (Project.System) {
  case BuildSystem::Make:
    return makeEditor(Project);
  case BuildSystem::CMake:
    return cmakeEditor(Project);
  case BuildSystem::Python:
    return pythonEditor();
  case BuildSystem::Script:
  case BuildSystem::Dockerfile:
    return scriptEditor();
  default:
    return nullptr;
  }
}

} // namespace cudalint
