# What `cmake --install` and CPack put in place.

include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/qtrace")
write_basic_package_version_file(qtraceConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS qtrace_shared qtrace_static EXPORT qtrace)
install(EXPORT qtrace NAMESPACE qtrace:: FILE qtraceConfig.cmake DESTINATION "${package_folder}")
install(FILES "${PROJECT_BINARY_DIR}/qtraceConfigVersion.cmake" DESTINATION "${package_folder}")
install(FILES capture/include/qtrace.h TYPE INCLUDE)

# The prefix is known only at install time. Outside /usr, a program that links through pkg-config
# is told where the library is, so that it runs without LD_LIBRARY_PATH.
string(CONFIGURE [[
  set(version "@PROJECT_VERSION@")
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
  get_filename_component(libdir "@CMAKE_INSTALL_LIBDIR@" ABSOLUTE BASE_DIR "${prefix}")
  get_filename_component(includedir "@CMAKE_INSTALL_INCLUDEDIR@" ABSOLUTE BASE_DIR "${prefix}")
  if(NOT prefix STREQUAL "/usr")
    set(rpath "-Wl,-rpath,\${libdir} ")
  endif()
  configure_file("@PROJECT_SOURCE_DIR@/cmake/qtrace.pc.in" "@PROJECT_BINARY_DIR@/qtrace.pc" @ONLY)
]] write_pc @ONLY)
install(CODE "${write_pc}")
install(FILES "${PROJECT_BINARY_DIR}/qtrace.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(QTRACE_TOOLS)
  install(TARGETS qtrace qprof)
  foreach(program qtrace qprof)
    install(FILES "${PROJECT_BINARY_DIR}/cli/${program}.1"
      DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" OPTIONAL)
    install(FILES "${PROJECT_BINARY_DIR}/cli/${program}.bash" RENAME ${program}
      DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" OPTIONAL)
  endforeach()
  install(DIRECTORY docs samples TYPE DOC)
  install(FILES README.md CHANGELOG.md TYPE DOC)
endif()
install(FILES LICENSE RENAME copyright TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The qtrace authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libzstd-dev)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot")
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_PACKAGE_FILE_NAME "qtrace-${PROJECT_VERSION}")
  set(CPACK_VERBATIM_VARIABLES ON)
  string(REGEX REPLACE "([][+.*()^$?])" "\\\\\\1" root "${PROJECT_SOURCE_DIR}")
  set(CPACK_SOURCE_IGNORE_FILES "^${root}/(\\.git(/|$)|build[^/]*(/|$)|[^/]*\\.(qtr|old|deb|gz)$|_CPack)")
  include(CPack)
endif()
