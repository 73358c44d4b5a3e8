target_sources(cudalintBuild PRIVATE
  Assembler.cpp
  Builtins.cpp
  Filters.cpp
  Interpreter.cpp
  Queries.cpp
  Script.cpp
  Tests.cpp
  Words.cpp)
