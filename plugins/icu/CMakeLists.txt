find_package(ICU REQUIRED COMPONENTS uc i18n)
samovar_add_family(ICU::uc ICU::i18n)
