target_sources(cudalintBuild PRIVATE
  Arithmetic.cpp
  Assembler.cpp
  Awk.cpp
  Builtins.cpp
  CommandFixes.cpp
  Filters.cpp
  Interpreter.cpp
  LinkTracing.cpp
  Queries.cpp
  Script.cpp
  Sed.cpp
  Tests.cpp
  Words.cpp)
