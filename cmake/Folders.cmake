# A new source file or folder joins the build without an edit to any list.

function(samovar_add_each_subdirectory parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# samovar_add_family([<library>...])
# Builds the current folder as the built-in plugin of that name, where the library looks for it.
function(samovar_add_family)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  samovar_add_plugin(${name} SOURCES ${sources} LIBRARIES ${ARGN})
  set_target_properties(plugin_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/samovar)
  # A family that needs large libraries is a package of its own.
  set(component runtime)
  if(name MATCHES "^(database|excel|json|net|script|xml|yaml)$")
    set(component ${name})
    set_property(GLOBAL APPEND PROPERTY SAMOVAR_SEPARATE_PACKAGES ${name})
  endif()
  install(TARGETS plugin_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/samovar COMPONENT ${component})
endfunction()

# samovar_add_unit_tests([SOURCES <file>...] [LIBRARIES <library>...])
# Builds the current folder's GoogleTest files as the program <folder>_tests.
function(samovar_add_unit_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "SOURCES;LIBRARIES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources} ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gtest_main ${arg_LIBRARIES})
  # The code under test is optimised in the library; unoptimised tests compile in half the time.
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME unit/${name} COMMAND ${name}_tests)
  set_tests_properties(unit/${name} PROPERTIES TIMEOUT 600)
endfunction()
