samovar_add_family()
