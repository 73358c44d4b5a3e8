target_sources(cudalintBuild PRIVATE
  Classes.cpp
  Editing.cpp
  Editor.cpp
  Exploration.cpp
  Expressions.cpp
  Extensions.cpp
  Layout.cpp
  Methods.cpp
  ParseExpressions.cpp
  ParseStatements.cpp
  Reader.cpp
  Setup.cpp
  SetupFiles.cpp
  SetupLibrary.cpp
  Statements.cpp
  TokenCursor.cpp
  Value.cpp)
