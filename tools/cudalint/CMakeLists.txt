# Each command registers itself, so it is one file here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
cudalint_add_program(cudalint ${sources} DEPENDS cudalintBinary cudalintDriver cudalintVerify
  cudalintLLVMLsp)
cudalint_embed(cudalint manualPages ${PROJECT_SOURCE_DIR}/docs/troubleshooting.md)
target_precompile_headers(cudalint REUSE_FROM cudalintPrecompiled)
# The same flags as the precompiled header, which a program would not get.
set_target_properties(cudalint PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(cudalint PRIVATE -fPIC)
set_source_files_properties(Command.cpp PROPERTIES
  COMPILE_DEFINITIONS CUDALINT_VERSION="${PROJECT_VERSION}")
