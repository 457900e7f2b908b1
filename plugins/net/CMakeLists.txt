pkg_check_modules(network_libraries REQUIRED IMPORTED_TARGET libcurl>=7.85 libcrypto)
samovar_add_family(PkgConfig::network_libraries)
