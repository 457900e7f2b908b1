# A relocatable tree: every path in it is relative to where it lands.

include(CMakePackageConfigHelpers)
set(package_files ${CMAKE_CURRENT_LIST_DIR}/package)
set(cmake_directory ${CMAKE_INSTALL_LIBDIR}/cmake/Samovar)

install(TARGETS samovar EXPORT SamovarTargets
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT dev
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY docs TYPE DOC COMPONENT runtime)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC COMPONENT runtime)

install(DIRECTORY include/samovar TYPE INCLUDE COMPONENT dev)
install(DIRECTORY examples TYPE DOC COMPONENT dev PATTERN __pycache__ EXCLUDE)
install(EXPORT SamovarTargets NAMESPACE Samovar:: DESTINATION ${cmake_directory} COMPONENT dev)
write_basic_package_version_file(SamovarConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${package_files}/SamovarConfig.cmake cmake/SamovarPlugin.cmake ${PROJECT_BINARY_DIR}/SamovarConfigVersion.cmake
  DESTINATION ${cmake_directory} COMPONENT dev)
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${package_files}/samovar.pc.in samovar.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/samovar.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT dev)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# `cpack` in the build folder makes the .deb packages: samovar, samovar-dev, and one for each part with large libraries.
get_property(parts GLOBAL PROPERTY SAMOVAR_SEPARATE_PACKAGES)
set(CPACK_GENERATOR DEB)
set(CPACK_COMPONENTS_ALL runtime dev ${parts})
set(CPACK_PACKAGE_CONTACT "The Samovar project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME samovar)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA ${package_files}/triggers)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The library, the programs and the steps that need no large library.")
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "samovar (= ${PROJECT_VERSION}), libfmt-dev")
set(CPACK_DEBIAN_DEV_DESCRIPTION "Headers, CMake and pkg-config files and examples, for hosts and plugins.")
foreach(part IN LISTS parts)
  string(TOUPPER ${part} key)
  set(CPACK_DEBIAN_${key}_PACKAGE_DEPENDS "samovar (= ${PROJECT_VERSION})")
  set(CPACK_DEBIAN_${key}_DESCRIPTION "Adds ${part} support.")
endforeach()
list(TRANSFORM parts PREPEND samovar-)
list(JOIN parts ", " CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS)
include(CPack)
