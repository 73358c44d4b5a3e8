add_subdirectory(Core)
add_subdirectory(Cuda)
add_subdirectory(Build)
