samovar_add_unit_tests()
