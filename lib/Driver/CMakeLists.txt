cudalint_add_library(cudalintDriver
  AnalyzeSources.cpp
  Audience.cpp
  Baseline.cpp
  BorrowedCode.cpp
  BuildCoverage.cpp
  BuildInputs.cpp
  CacheFolder.cpp
  CommitFileSystem.cpp
  ConditionalLines.cpp
  CpuBuilds.cpp
  CudaMentions.cpp
  DeadBlocks.cpp
  FindFiles.cpp
  FixCheck/BuildCheck.cpp
  FixCheck/CheckNames.cpp
  FixCheck/CheckStatements.cpp
  FixCheck/FixCheck.cpp
  FixCheck/KnownNames.cpp
  FixCheck/SourceCheck.cpp
  FixCheck/TargetComparison.cpp
  FixCheck/Trial.cpp
  FixCheck/UnitCheck.cpp
  FixLoop.cpp
  Folding.cpp
  Git.cpp
  GitTree.cpp
  History.cpp
  Independence.cpp
  LibraryMacros.cpp
  Lint.cpp
  LooseFiles.cpp
  Outlines.cpp
  OutsideLaunches.cpp
  PlainSources.cpp
  Porting.cpp
  Product.cpp
  ProjectRoot.cpp
  ProjectState.cpp
  Proposal.cpp
  SeenCalls.cpp
  Selection.cpp
  Settings.cpp
  SettingsFile.cpp
  SideBuilds.cpp
  SourceChoice.cpp
  SourcePlan.cpp
  SourceRunner.cpp
  StepCache.cpp
  StrayHeaders.cpp
  Suppressions.cpp
  ThinSources.cpp
  UnusedCode.cpp
  VariantChoice.cpp
  DEPENDS cudalintBinary cudalintRules cudalintReport cudalintYaml)
cudalint_embed(cudalintDriver fixCheckTables FixCheck/known-names.txt)

# yaml-cpp reports errors by throwing.
set_source_files_properties(SettingsFile.cpp PROPERTIES
  COMPILE_OPTIONS -fexceptions SKIP_PRECOMPILE_HEADERS ON)
