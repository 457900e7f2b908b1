cmake_minimum_required(VERSION 3.25)
project(Samovar VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "An ETL engine that runs Kettle files")

option(SAMOVAR_TOOLS "Build the programs" ${PROJECT_IS_TOP_LEVEL})
option(SAMOVAR_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

# Contracting a * b + c into one instruction would round differently from Java.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-semantic-interposition)
add_link_options(LINKER:--as-needed)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

include(cmake/SamovarPlugin.cmake)
include(cmake/Folders.cmake)

add_subdirectory(src)
samovar_add_each_subdirectory(plugins)
if(SAMOVAR_TOOLS)
  samovar_add_each_subdirectory(tools)
endif()
if(SAMOVAR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
