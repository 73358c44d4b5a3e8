# Every build compiles the entry point, so that it stays in step with the readers.
cudalint_add_library(cudalintFuzzer Fuzzer.cpp DEPENDS cudalintBinary cudalintBuild)

if(CUDALINT_BUILD_FUZZER)
  add_executable(cudalint-fuzzer ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  target_link_libraries(cudalint-fuzzer PRIVATE cudalintFuzzer)
  target_link_options(cudalint-fuzzer PRIVATE -fsanitize=fuzzer)
endif()
