pkg_check_modules(yaml_libraries REQUIRED IMPORTED_TARGET yaml-cpp)

samovar_add_family(PkgConfig::yaml_libraries)
