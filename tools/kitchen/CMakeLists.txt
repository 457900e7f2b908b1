add_executable(kitchen export.cpp main.cpp)
target_link_libraries(kitchen PRIVATE samovar_cli)
samovar_install_program(kitchen "run a Kettle job" ALIASES kitchen.sh)
