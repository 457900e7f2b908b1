find_package(pugixml REQUIRED)
pkg_check_modules(excel_libraries REQUIRED IMPORTED_TARGET libgsf-1 libisal libzip)

samovar_add_family(PkgConfig::excel_libraries pugixml::pugixml)
target_include_directories(plugin_excel PRIVATE .)
