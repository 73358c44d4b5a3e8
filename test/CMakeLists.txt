add_subdirectory(fuzz)
add_subdirectory(unit)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(CUDALINT_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
if(CUDALINT_BUILD_CLANG_TOOLS)
  set(has_clang_tools TRUE)
  set(clang_tools cudalint-clangd cudalint-tidy)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check
  COMMAND cudalint-unit-tests --gtest_brief=1
  COMMAND ${CUDALINT_LIT} --succinct --verbose --show-unsupported ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS cudalint cudalint-generated ${clang_tools} cudalint-unit-tests
  USES_TERMINAL)
