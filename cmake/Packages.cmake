# What `cmake --install` and `cpack` deliver.

include(GNUInstallDirs)

set(generated ${PROJECT_BINARY_DIR}/share)
add_custom_command(OUTPUT ${generated}/cudalint.1 ${generated}/cudalint
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND cudalint generate man > ${generated}/cudalint.1
  COMMAND cudalint generate bash > ${generated}/cudalint
  DEPENDS cudalint VERBATIM)
add_custom_target(cudalint-generated ALL DEPENDS ${generated}/cudalint.1)

install(TARGETS cudalint)
install(FILES ${generated}/cudalint.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/cudalint
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE.txt packaging/NOTICE.txt DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME cudalint)
set(CPACK_PACKAGE_FILE_NAME cudalint-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A linter for CUDA projects")
set(CPACK_PACKAGE_DESCRIPTION
    "Finds what will break in sources and build files, with no build, toolkit or GPU.")
set(CPACK_PACKAGE_CONTACT "The cudalint maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS git)
include(CPack)
