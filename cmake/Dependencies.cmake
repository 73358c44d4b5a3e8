# Finds LLVM and Clang. Their archives are named one by one, because the
# imported targets of a distribution's packages pull in the shared libLLVM.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Threads REQUIRED)

# cudalint_import_archives(<target> <library>...)
# A program with the property CUDALINT_LINKS_SHARED gets none of the
# archives that follow the keyword UNLESS_SHARED.
function(cudalint_import_archives target)
  add_library(${target} INTERFACE)
  set(is_wanted 1)
  foreach(name IN LISTS ARGN)
    if(name STREQUAL UNLESS_SHARED)
      set(is_wanted $<NOT:$<BOOL:$<TARGET_PROPERTY:CUDALINT_LINKS_SHARED>>>)
      continue()
    endif()
    find_library(CUDALINT_${name}_ARCHIVE lib${name}.a
                 HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
    target_link_libraries(${target} INTERFACE $<${is_wanted}:${CUDALINT_${name}_ARCHIVE}>)
  endforeach()
endfunction()

cudalint_import_archives(cudalintLLVMSupport UNLESS_SHARED LLVMSupport LLVMDemangle z zstd)
target_link_libraries(cudalintLLVMSupport
                      INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# In the order of their dependencies. The linker drops most of what they hold.
cudalint_import_archives(cudalintClang UNLESS_SHARED
  clangFormat clangToolingInclusions clangToolingCore clangRewrite
  clangTooling clangFrontend clangDriver clangOptions clangParse clangSerialization clangSema
  clangAPINotes clangEdit clangAnalysisLifetimeSafety clangAnalysis clangASTMatchers clangAST
  clangSupport clangLex clangBasic
  LLVMWindowsDriver LLVMOption LLVMPlugins LLVMFrontendDriver LLVMFrontendHLSL LLVMFrontendOpenMP
  LLVMFrontendOffloading LLVMFrontendAtomic LLVMFrontendDirective LLVMScalarOpts LLVMTransformUtils
  LLVMAnalysis LLVMProfileData LLVMObject LLVMIRReader LLVMAsmParser LLVMBitReader LLVMMCParser
  LLVMMC LLVMTextAPI LLVMCore LLVMBinaryFormat LLVMRemarks LLVMBitstreamReader LLVMTargetParser)
target_link_libraries(cudalintClang INTERFACE cudalintLLVMSupport)

# Polly's build of isl has big integers of its own, and needs no GMP.
cudalint_import_archives(cudalintIsl PollyISL)
target_include_directories(cudalintIsl SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS}/polly)

cudalint_import_archives(cudalintLLVMLsp LLVMSupportLSP)
target_link_libraries(cudalintLLVMLsp INTERFACE cudalintLLVMSupport)

cudalint_import_archives(cudalintYaml UNLESS_SHARED yaml-cpp)
cudalint_import_archives(cudalintXml UNLESS_SHARED pugixml)
cudalint_import_archives(cudalintLz4 UNLESS_SHARED lz4)
