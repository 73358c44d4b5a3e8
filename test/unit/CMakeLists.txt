find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
cudalint_add_program(cudalint-unit-tests ${sources}
  DEPENDS cudalintDriver cudalintVerify GTest::gmock GTest::gtest_main)
target_include_directories(cudalint-unit-tests PRIVATE .)
target_precompile_headers(cudalint-unit-tests PRIVATE
  <gmock/gmock.h> <llvm/ADT/StringExtras.h> <llvm/Support/VirtualFileSystem.h>)
set_target_properties(cudalint-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# Tests take far longer to optimise than to run.
target_compile_options(cudalint-unit-tests PRIVATE -O0)
