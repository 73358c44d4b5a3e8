add_subdirectory(cudalint)
