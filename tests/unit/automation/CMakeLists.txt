samovar_add_unit_tests(LIBRARIES samovar_automation GTest::gmock)
