pkg_check_modules(json_libraries REQUIRED IMPORTED_TARGET simdjson)

samovar_add_family(PkgConfig::json_libraries)
