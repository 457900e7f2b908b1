add_executable(step_reference main.cpp pages.cpp)
target_link_libraries(step_reference PRIVATE samovar_cli)
set_target_properties(step_reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)

# `cmake --build build --target reference` rewrites docs/steps and docs/entries.
add_custom_target(reference COMMAND step_reference ${PROJECT_SOURCE_DIR}/docs)
file(GLOB families CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/*/CMakeLists.txt)
list(TRANSFORM families REPLACE ".*/([^/]+)/CMakeLists.txt" "plugin_\\1")
add_dependencies(reference ${families})
