cudalint_add_library(cudalintSource
  BodyParser.cpp
  Conditions.cpp
  Constants.cpp
  Declarations.cpp
  Declarator.cpp
  DirectiveLog.cpp
  Expressions.cpp
  Facts.cpp
  FlowBuilder.cpp
  HeaderFileSystem.cpp
  Launches.cpp
  LinkFacts.cpp
  Preprocessor.cpp
  Serialization.cpp
  SourceAnalyzer.cpp
  Statements.cpp
  Tokens.cpp
  Usage/ArchTests.cpp
  Usage/Barriers.cpp
  Usage/Code.cpp
  Usage/CupyKernels.cpp
  Usage/DeviceFeatures.cpp
  Usage/DevicePasses.cpp
  Usage/HostUsage.cpp
  Usage/InlinePtx.cpp
  Usage/LaunchShapes.cpp
  Usage/MemorySpaces.cpp
  Usage/NvrtcPrograms.cpp
  Usage/PointerOrigins.cpp
  Usage/Reachability.cpp
  Usage/RemovedApis.cpp
  Usage/RuntimeSource.cpp
  DEPENDS cudalintCuda cudalintClangLex)
target_include_directories(cudalintSource PRIVATE .)

cudalint_embed(cudalintSource sourceTables data/headers.txt data/predefined.txt)
