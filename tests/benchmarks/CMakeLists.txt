# Timed, so they are built on request, as the target "benchmarks", and are no part of CTest.
add_custom_target(benchmarks)
foreach(name IN ITEMS host job_loop steps)
  add_executable(${name}_benchmark EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${name}_benchmark PRIVATE test_support)
  set_target_properties(${name}_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(benchmarks ${name}_benchmark)
endforeach()

samovar_add_plugin(mask SOURCES ${PROJECT_SOURCE_DIR}/examples/step/mask.cpp)
set_target_properties(plugin_mask PROPERTIES EXCLUDE_FROM_ALL ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(host_benchmark plugin_mask)
target_compile_definitions(host_benchmark PRIVATE PLUGIN_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}")
