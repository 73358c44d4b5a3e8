cudalint_add_library(cudalintSource
  BodyParser.cpp
  Conditions.cpp
  Constants.cpp
  Declarations.cpp
  Declarator.cpp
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
  DEPENDS cudalintCuda cudalintClangLex)

cudalint_embed(cudalintSource sourceTables data/headers.txt data/predefined.txt)
