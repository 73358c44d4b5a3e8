cudalint_add_library(cudalintCuda
  ArchFlags.cpp
  Architecture.cpp
  CompilerArguments.cpp
  Library.cpp
  Toolkit.cpp
  DEPENDS cudalintCore)

file(GLOB tables CONFIGURE_DEPENDS data/*.txt data/functions/*.txt)
cudalint_embed(cudalintCuda cudaTables ${tables})
