find_package(yaml-cpp REQUIRED)
pkg_check_modules(repository_clients REQUIRED IMPORTED_TARGET libpq sqlite3 odbc simdjson)
foreach(part core postgresql sqlite3 odbc)
  find_library(SOCI_${part}_LIBRARY soci_${part} REQUIRED)
  list(APPEND repository_backends ${SOCI_${part}_LIBRARY})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp definitions/*.cpp server/*.cpp)
add_library(samovar_automation STATIC ${sources})
target_include_directories(samovar_automation PUBLIC ..)
target_link_libraries(samovar_automation PUBLIC Samovar::samovar
  PRIVATE ${repository_backends} PkgConfig::repository_clients yaml-cpp Threads::Threads)
# The scheduler's time goes to the database and the kernel, and -O1 compiles much faster.
target_compile_options(samovar_automation PRIVATE -O1)

samovar_add_each_subdirectory(${CMAKE_CURRENT_SOURCE_DIR})
