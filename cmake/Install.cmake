# What `cmake --install` and CPack deliver. `oracle` finds the rest from where it lies, so the tree
# may be moved, but bin and libexec keep their names.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Lockstep)

install(TARGETS lockstep lockstep_shared EXPORT Lockstep INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY lib/include/lockstep TYPE INCLUDE)
install(EXPORT Lockstep NAMESPACE Lockstep:: FILE LockstepTargets.cmake DESTINATION ${package_folder})
configure_package_config_file(cmake/LockstepConfig.cmake.in LockstepConfig.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(LockstepConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/LockstepConfig.cmake ${PROJECT_BINARY_DIR}/LockstepConfigVersion.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lockstep.pc.in lockstep.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lockstep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(doc_folder ${CMAKE_INSTALL_DATADIR}/doc/lockstep)
install(FILES README.md LICENSE DESTINATION ${doc_folder})
if(LOCKSTEP_TOOLS)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/oracle DESTINATION bin)
  # A runtime from the peers' environment goes when the build tree does.
  if(LOCKSTEP_PEERS)
    set(left_out REGEX "/lockstep/plugins/[^/]*[.]so$" EXCLUDE)
  endif()
  install(DIRECTORY ${LOCKSTEP_LIBEXEC}/ DESTINATION libexec/lockstep USE_SOURCE_PERMISSIONS ${left_out})
  install(DIRECTORY corpus/seeds DESTINATION ${CMAKE_INSTALL_DATADIR}/lockstep)
  install(DIRECTORY docs examples DESTINATION ${doc_folder} PATTERN oracle.1 EXCLUDE)
  install(FILES docs/oracle.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_PACKAGE_NAME lockstep)
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Lockstep project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Fuzzing and differential testing of tensor runtimes")
set(CPACK_PACKAGE_DESCRIPTION "Finds bugs in tensor kernels and compilers, and makes them small.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "afl++, llvm")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang, libclang-rt-dev, libdlpack-dev, python3-numpy")
include(CPack)
