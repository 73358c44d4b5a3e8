# The wheel. Its program is installed as a script, so no Python starts before it.

cmake_minimum_required(VERSION 3.22)
project(cudalint-wheel LANGUAGES NONE)

set(CUDALINT_PREFIX "" CACHE PATH "An installed cudalint to pack, in place of building one")

if(CUDALINT_PREFIX)
  install(PROGRAMS ${CUDALINT_PREFIX}/bin/cudalint DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(DIRECTORY ${CUDALINT_PREFIX}/share DESTINATION ${SKBUILD_DATA_DIR})
  return()
endif()

# The compiler that the project is tested with, unless the user names another.
find_program(CUDALINT_CLANG clang++-22)
if(CUDALINT_CLANG AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER ${CUDALINT_CLANG} CACHE FILEPATH "The C++ compiler")
endif()
set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
set(CMAKE_INSTALL_DATAROOTDIR ${SKBUILD_DATA_DIR}/share)
set(CUDALINT_BUILD_TESTS OFF)
add_subdirectory(../.. cudalint)
