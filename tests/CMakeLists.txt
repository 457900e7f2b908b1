find_package(GTest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC Samovar::samovar GTest::gtest)

samovar_add_each_subdirectory(unit)
add_subdirectory(benchmarks)
add_subdirectory(fuzz)

add_library(fault_shim MODULE faults/fault_shim.cpp)
set_target_properties(fault_shim PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Each family of cases runs three ways, since results depend neither on the batch size nor on spilling.
find_package(Python3 REQUIRED)
file(GLOB families CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cases/*)
foreach(family IN LISTS families)
  foreach(way IN ITEMS "" /one-row-batches /spilling)
    add_test(NAME ${family}${way} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      COMMAND Python3::Interpreter run-cases --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} --jobs 1 --log ${family})
  endforeach()
  set_tests_properties(${family}/one-row-batches PROPERTIES ENVIRONMENT SAMOVAR_BATCH_ROWS=1)
  set_tests_properties(${family}/spilling PROPERTIES ENVIRONMENT SAMOVAR_MEMORY=1)
endforeach()

# Tests of the programs as processes: signals, streams, the environment, the examples and the installed tree.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} programs/test_*.py faults/test_*.py package/test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name ${script})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${script}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SAMOVAR_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 600)
endforeach()

add_test(NAME docs/reference COMMAND step_reference --check ${PROJECT_SOURCE_DIR}/docs)
