pkg_check_modules(gmp REQUIRED IMPORTED_TARGET gmp)
samovar_add_unit_tests(LIBRARIES PkgConfig::gmp)
