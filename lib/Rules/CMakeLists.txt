file(GLOB rules CONFIGURE_DEPENDS *.cpp)
cudalint_add_library(cudalintRules
  ${rules}
  Analysis/CallGraph.cpp
  Analysis/ClassHierarchy.cpp
  Analysis/CompiledUnits.cpp
  Analysis/CudaCompiles.cpp
  Analysis/ErrorFlow.cpp
  Analysis/LaunchVerdicts.cpp
  Analysis/LibraryUses.cpp
  Analysis/Links.cpp
  Analysis/PrebuiltUses.cpp
  Fixes/ApiFixes.cpp
  Fixes/ArchFixes.cpp
  Fixes/LaunchFixer.cpp
  Fixes/StatementInsertion.cpp
  Fixes/TypedArchs.cpp
  DEPENDS cudalintBuild cudalintSource)
target_include_directories(cudalintRules PRIVATE .)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/rules/*.md)
cudalint_embed(cudalintRules rulePages ${pages})
