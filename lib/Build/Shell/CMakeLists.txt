target_sources(cudalintBuild PRIVATE
  Assembler.cpp
  BashWords.cpp
  Builtins.cpp
  Filters.cpp
  HandedOn.cpp
  Interpreter.cpp
  LinkTracing.cpp
  Menus.cpp
  Queries.cpp
  Script.cpp
  Sed.cpp
  Tests.cpp
  Words.cpp)
