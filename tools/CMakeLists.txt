add_subdirectory(cudalint)
if(CUDALINT_BUILD_CLANG_TOOLS)
  add_subdirectory(clang-tools)
endif()
