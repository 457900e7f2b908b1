pkg_check_modules(xml_libraries REQUIRED IMPORTED_TARGET libxml-2.0 libxslt)

samovar_add_family(PkgConfig::xml_libraries)
