# Timed, so they are built on request and are no part of CTest.
add_executable(job_loop_benchmark EXCLUDE_FROM_ALL job_loop.cpp)
target_link_libraries(job_loop_benchmark PRIVATE test_support)
set_target_properties(job_loop_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(job_loop_benchmark plugin_fields plugin_flow plugin_subflows)
