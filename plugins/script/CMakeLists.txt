find_package(PkgConfig REQUIRED)
pkg_check_modules(JavaScriptCore REQUIRED IMPORTED_TARGET javascriptcoregtk-4.1>=2.48)
samovar_add_family(PkgConfig::JavaScriptCore)
# JavaScriptCore keeps threads of its own, so it can never be unloaded.
target_link_options(plugin_script PRIVATE LINKER:-z,nodelete)

# The files of runtime/ become one text, in the order in which they need each other.
set(runtime base natives source wrappers split java_values java_dates java_codecs java_classes rhino helpers date_helpers
  value rows step independence job main)
list(TRANSFORM runtime REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/runtime/\\0.js")
file(CONFIGURE OUTPUT head.txt CONTENT "namespace samovar::script { const char* runtime_source = R\"runtime(")
file(CONFIGURE OUTPUT tail.txt CONTENT ")runtime\"; }\n")
add_custom_command(OUTPUT runtime.cpp DEPENDS ${runtime}
  COMMAND ${CMAKE_COMMAND} -E cat head.txt ${runtime} tail.txt > runtime.cpp)
target_sources(plugin_script PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/runtime.cpp)
