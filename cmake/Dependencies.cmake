# Finds LLVM and Clang. Their archives are named one by one, because the
# imported targets of a distribution's packages pull in the shared libLLVM.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Threads REQUIRED)

# cudalint_import_archives(<target> <library>...)
function(cudalint_import_archives target)
  add_library(${target} INTERFACE)
  foreach(name IN LISTS ARGN)
    find_library(CUDALINT_${name}_ARCHIVE lib${name}.a
                 HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
    target_link_libraries(${target} INTERFACE ${CUDALINT_${name}_ARCHIVE})
  endforeach()
endfunction()

cudalint_import_archives(cudalintLLVMSupport LLVMSupport LLVMDemangle z zstd)
target_link_libraries(cudalintLLVMSupport
                      INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

cudalint_import_archives(cudalintClangLex
  clangLex clangBasic LLVMFrontendOpenMP LLVMCore LLVMBinaryFormat
  LLVMRemarks LLVMBitstreamReader LLVMTargetParser)
target_link_libraries(cudalintClangLex INTERFACE cudalintLLVMSupport)

cudalint_import_archives(cudalintYaml yaml-cpp)
