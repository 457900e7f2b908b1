pkg_check_modules(database_clients REQUIRED IMPORTED_TARGET libpq libmariadb sqlite3 odbc)
foreach(part core postgresql mysql sqlite3)
  find_library(SOCI_${part}_LIBRARY soci_${part} REQUIRED)
  list(APPEND soci_libraries ${SOCI_${part}_LIBRARY})
endforeach()

samovar_add_family(${soci_libraries} PkgConfig::database_clients Threads::Threads)
target_include_directories(plugin_database PRIVATE .)
