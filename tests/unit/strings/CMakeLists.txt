samovar_add_unit_tests(LIBRARIES GTest::gmock)
