# Timed, so they are built on request and are no part of CTest.
add_executable(job_loop_benchmark EXCLUDE_FROM_ALL job_loop.cpp)
target_link_libraries(job_loop_benchmark PRIVATE test_support)
set_target_properties(job_loop_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(job_loop_benchmark plugin_fields plugin_flow plugin_subflows)

samovar_add_plugin(mask SOURCES ${PROJECT_SOURCE_DIR}/examples/step/mask.cpp)
set_target_properties(plugin_mask PROPERTIES EXCLUDE_FROM_ALL ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(host_benchmark EXCLUDE_FROM_ALL host.cpp)
target_link_libraries(host_benchmark PRIVATE Samovar::samovar)
target_compile_definitions(host_benchmark PRIVATE PLUGIN_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}")
set_target_properties(host_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(host_benchmark plugin_fields plugin_flow plugin_mask plugin_subflows)

add_executable(steps_benchmark EXCLUDE_FROM_ALL steps.cpp)
target_link_libraries(steps_benchmark PRIVATE test_support)
set_target_properties(steps_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(steps_benchmark
  plugin_expressions plugin_fields plugin_flow plugin_grouped plugin_sorted plugin_text plugin_transform)
