cudalint_add_library(cudalintBuild
  Arithmetic.cpp
  BuildEditor.cpp
  BuildModel.cpp
  CommandFixes.cpp
  CompilationDatabase.cpp
  DataLayout.cpp
  DeclaredTarget.cpp
  EditedProject.cpp
  Explorer.cpp
  Layout.cpp
  OutermostBuilds.cpp
  Readers.cpp
  Scenario.cpp
  TypedList.cpp
  VariantRuns.cpp
  DEPENDS cudalintCuda cudalintXml cudalintYaml)

foreach(language Autotools Bazel Cargo CMake Make Meson Python Scripts Shell VisualStudio Xmake)
  add_subdirectory(${language})
endforeach()

# yaml-cpp reports errors by throwing.
set_source_files_properties(Scripts/Yaml.cpp PROPERTIES
  COMPILE_OPTIONS -fexceptions SKIP_PRECOMPILE_HEADERS ON)

cudalint_embed(cudalintBuild autoconfMacros Autotools/data/autoconf.m4)
cudalint_embed(cudalintBuild cmakeTables CMake/data/names.txt)
