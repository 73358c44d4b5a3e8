target_sources(cudalintBuild PRIVATE
  Commands.cpp
  Dockerfile.cpp
  Editor.cpp
  Presets.cpp
  ShellScript.cpp
  StartedBuilds.cpp)
